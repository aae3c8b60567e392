"""The bridge against a real MAVROS and ArduPilot. Run with -s to see the figures."""

import math
import signal
import time

import pytest

from geofence_guard.wiring import topics
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE
from geofence_guard.world.actions import Action
from geofence_guard.world.reports import LeakReport
from geofence_guard.world.state import Link
from test.system.ground_station import HOME
from test.system.sites import box

TARGET = 85
"""POSITION_TARGET_LOCAL_NED, in which the autopilot echoes the setpoint that it follows."""
REBOOT = 246
FIELD = [box(-300, -300, 300, 300)]


def test_full_stick_stops_inside_a_fence_a_kilometre_north_of_home(fly):
    flight = fly("copter", [box(-200, -200, 200, 1000)], at=(0, 860, 20))
    flight.push(north=15)
    flight.until(lambda: flight.truth.north > 990 and flight.truth.speed < 0.1, 60, "a stop")
    flight.wait(3)

    farthest, fastest = (max(getattr(p, name) for p in flight.track) for name in ("north", "speed"))
    offset = flight.states[-1].local_offset[1]
    print(f"from {fastest:.1f} m/s, {1000 - farthest:.2f} m short; local north is {-offset:+.2f} m")
    assert fastest > 9
    assert 996 < farthest < 998.3
    assert not flight.actions


def test_the_autopilot_gets_a_stop_within_half_a_second_of_the_monitor_dying(fly):
    flight = fly("copter", FIELD, at=(-200, 0, 20))
    targets = []
    flight.gcs.stream(TARGET, 50)
    flight.gcs.watch = lambda t, each: each.id == TARGET and targets.append((t, each.vy))
    flight.push(east=10)
    flight.until(lambda: flight.truth.speed > 9.8, 30, "10 m/s")

    killed, where = time.monotonic(), flight.truth.east
    flight.signal("bounding_monitor")
    flight.stream()
    flight.until(lambda: flight.truth.speed < 0.2, 15, "a stop")

    stopped = next(t for t, east in targets if t > killed and east == 0)
    print(f"stop after {stopped - killed:.2f} s, at rest in {flight.truth.east - where:.1f} m")
    assert stopped - killed < 0.5
    assert "Guard: setpoints stopped: braking" in flight.gcs.texts


def test_a_whole_flight_from_inside_the_margin_raises_no_failsafe(fly):
    flight = fly("copter", [box(-100, -100, 1, 100, ceiling=50)])
    flight.take_off(8)
    assert max(math.hypot(p.east, p.north) for p in flight.track) < 0.5
    flight.push(east=-3)
    flight.wait(5)
    flight.push()
    flight.until(lambda: flight.truth.speed < 0.2, 15, "a hover")
    flight.stream()
    flight.gcs.set_mode("LAND")
    flight.gcs.sticks(up=-1)
    flight.until(lambda: not flight.gcs.armed, 60, "the landing")

    assert flight.truth.east < -10
    assert not flight.actions
    assert [mode for _, mode in flight.gcs.modes] == ["STABILIZE", "GUIDED", "LAND"]
    assert not any(state.own_failsafe for state in flight.states)


def test_a_refused_mode_is_noticed_and_the_next_safest_is_taken(fly):
    no_brake_or_loiter = {"FLTMODE_GCSBLOCK": 1 << 12 | 1 << 5}
    hold = {"failsafe.gcs_loss.action": "hold"}
    flight = fly("copter", FIELD, at=(0, 0, 20), autopilot=no_brake_or_loiter, parameters=hold)
    flight.wait(2)
    flight.gcs.beating = False
    flight.until(lambda: flight.gcs.mode == "LAND", 15, "LAND")
    flight.wait(1)

    ((ordered, *order),) = flight.actions
    print(f"landing {flight.gcs.modes[-1][0] - ordered:.2f} s after the order to hold")
    assert order == ["hold", "gcs_loss"]
    assert "Guard: BRAKE refused, trying LOITER" in flight.gcs.texts
    assert "Guard: LOITER refused, trying LAND" in flight.gcs.texts
    assert flight.states[-1].obeying is Action.HOLD


def test_a_mavros_restart_in_flight_is_a_fault_and_the_fence_holds_after_it(fly):
    flight = fly("copter", [box(-100, -100, 100, 100)], at=(0, 0, 20))
    flight.push(east=5)
    flight.wait(4)
    flight.states.clear()
    flight.signal("mavros_node")
    killed = time.monotonic()
    flight.until(lambda: flight.states and not flight.states[-1].connected, 5, "the fault")
    noticed = time.monotonic()
    flight.until(lambda: flight.states[-1].connected, 30, "the link")
    back = time.monotonic()
    flight.until(lambda: flight.truth.east > 96 and flight.truth.speed < 0.1, 60, "the fence")

    print(f"noticed after {noticed - killed:.2f} s, connected again after {back - killed:.1f} s")
    assert all(state.armed for state in flight.states)
    assert max(p.east for p in flight.track) < 98.3
    assert flight.gcs.mode == "GUIDED"
    assert flight.readiness[-1].ready


def test_a_bridge_restart_in_flight_picks_up_without_an_action(fly):
    flight = fly("copter", [box(-200, -200, 200, 500)], at=(0, 400, 20))
    flight.wait(1)
    flight.signal("mavros_bridge")
    flight.wait(0.3)
    flight.states.clear()
    flight.until(lambda: flight.states and flight.states[-1].connected, 30, "the new bridge")
    flight.push(north=3)
    flight.until(lambda: flight.truth.north > 410, 15, "the setpoints to be followed")
    assert not flight.actions


def test_raw_setpoints_fly_as_they_would_through_mavros(fly):
    from mavros_msgs.msg import GlobalPositionTarget, PositionTarget

    flight = fly("copter", FIELD, at=(0, 0, 20), autopilot={"WP_YAW_BEHAVIOR": 0})
    lat, lon = HOME.to_globe(15.0, 0.0)
    there = GlobalPositionTarget(
        coordinate_frame=5, type_mask=0b110111111000, latitude=lat, longitude=lon, altitude=609.0
    )
    flight.stream_message("setpoint_raw/global", there)
    flight.until(lambda: flight.near((15, 0, 25), 0.5), 30, "609 m above sea level")

    leftward = PositionTarget(coordinate_frame=8, type_mask=0b010111000111)
    leftward.velocity.y = 3.0
    flight.stream_message("setpoint_raw/local", leftward)
    flight.until(lambda: flight.near((0, 0, 25), 1.5), 15, "west, with the nose to the north")


def test_streams_are_asked_for_again_after_a_reboot(fly):
    flight = fly("copter", FIELD)
    flight.gcs.mav.command_long_send(1, 1, REBOOT, 0, 1, *[0] * 6)
    flight.until(lambda: not flight.states[-1].position_ok, 10, "the reboot")
    flight.until(lambda: flight.states[-1].position_ok, 90, "a position")
    odom = flight.ros.collect(topics.ODOM)
    flight.wait(8)
    assert len(odom) > 60


def test_with_no_file_the_autopilots_fence_is_used_and_a_new_upload_noticed(fly):
    flight = fly("copter", at=(0, 0, 20), autopilot={"AVOID_ENABLE": 0, "FENCE_ACTION": 0})
    assert "no_fence" in flight.problems
    fences = flight.ros.collect(AUTOPILOT_FENCE)
    flight.gcs.upload_fence((-50, -50), (40, -50), (40, 50), (-50, 50))
    uploaded = time.monotonic()
    flight.until(lambda: fences and fences[-1].zones, 15, "the upload")
    print(f"upload noticed after {time.monotonic() - uploaded:.1f} s")
    flight.gcs.set(FENCE_ALT_MAX=30, FENCE_TYPE=5, FENCE_ENABLE=1)
    flight.until(lambda: flight.readiness[-1].ready and fences[-1].zones[0].ceiling, 15, "a fence")
    flight.push(east=10, up=2)
    flight.wait(18)

    assert 36 < max(p.east for p in flight.track) < 38.3
    assert 26 < max(p.up for p in flight.track) < 28.5


def test_the_guards_fence_is_uploaded_only_when_asked_and_overwrites_only_when_asked(fly):
    flight = fly("copter", FIELD)
    fences = flight.ros.collect(AUTOPILOT_FENCE)
    flight.until(lambda: fences, 15, "the empty fence")
    assert not fences[-1].zones

    assert flight.ros.request("upload_fence").success
    flight.until(lambda: fences[-1].zones, 15, "the upload")
    assert "replace_fence" in flight.ros.request("upload_fence").message
    assert flight.ros.request("replace_fence").success


def test_the_autopilots_real_limits_and_sea_level_are_read(fly):
    flight = fly("copter", FIELD, autopilot={"WPNAV_ACCEL": 120, "RTL_ALT": 4000})
    limits, sites = flight.ros.collect(topics.LIMITS), flight.ros.collect(topics.SITE)
    flight.gcs.set(PSC_JERK_XY=3)
    flight.until(lambda: limits and limits[-1].get("jerk") == 3, 10, "the changed jerk")

    assert (limits[-1]["acceleration"], limits[-1]["return_altitude"]) == (1.2, 40)
    assert sites[-1].amsl == pytest.approx(584, abs=0.3)
    assert sites[-1].geoid == pytest.approx(19.45, abs=0.05)


def test_lost_rc_and_lost_gps_are_seen_though_their_topics_run_on(fly):
    flight = fly("copter", FIELD, at=(0, 0, 20), autopilot={"FS_OPTIONS": 4})
    assert flight.states[-1].rc is Link.UP
    flight.gcs.set(SIM_RC_FAIL=1)
    flight.until(lambda: flight.states[-1].rc is Link.LOST, 4, "the loss of RC")
    flight.gcs.set(SIM_GPS1_ENABLE=0)
    flight.until(lambda: not flight.states[-1].position_ok, 3, "the loss of GPS")
    assert flight.states[-1].connected


def test_a_frozen_autopilot_is_a_fault_and_not_a_disarm(fly):
    flight = fly("copter", FIELD, at=(0, 0, 20))
    flight.states.clear()
    flight.programs["sitl"].signal(signal.SIGSTOP)
    flight.wait(12)
    assert not flight.states[-1].connected
    flight.programs["sitl"].signal(signal.SIGCONT)
    flight.until(lambda: flight.states[-1].connected, 10, "the link")
    assert all(state.armed for state in flight.states)


def test_a_sub_with_no_position_has_its_depth_and_surfaces_when_the_link_is_lost(fly):
    flight = fly("sub", located=False, autopilot={"GPS1_TYPE": 0, "SIM_GPS1_ENABLE": 0})
    odom = flight.ros.collect(topics.ODOM)
    flight.gcs.set_mode("ALT_HOLD")
    flight.gcs.arm()
    flight.gcs.sticks(up=-0.8)
    flight.until(lambda: flight.truth.up < -3, 30, "3 m of depth")
    assert odom[-1].velocity[2] < -0.1
    flight.gcs.sticks()
    flight.wait(3)
    assert not odom[-1].located
    assert odom[-1].position[2] == pytest.approx(flight.truth.up, abs=0.4)
    assert not flight.actions

    flight.gcs.beating = False
    flight.until(lambda: flight.gcs.mode == "SURFACE", 8, "SURFACE")


def test_the_debounced_leak_verdict_trips_ardusubs_own_alarm(fly):
    flight = fly("sub", FIELD, at=(0, 0, -5))
    flight.wait(1)
    assert not flight.actions
    flight.stream(topics.LEAK_STATUS, LeakReport(leaking=("bow",)))
    flight.until(lambda: flight.states[-1].own_leak_alarm, 5, "ArduSub's alarm")
    assert "Leak Detected" in flight.gcs.texts
    flight.stream()
    flight.until(lambda: not flight.states[-1].own_leak_alarm, 10, "the alarm to clear")
