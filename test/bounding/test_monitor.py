"""What the monitor answers, and when, for odometry that the test makes up."""

import math

import numpy as np
import pytest

from geofence_guard.bounding import steering
from geofence_guard.bounding.thrust import ThrustMap
from geofence_guard.errors import InputError
from geofence_guard.formats.fences import parse_fence
from geofence_guard.guard.parameters import parameters
from geofence_guard.wiring import topics
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.wiring.sensor_topics import OBSTACLES, SENSOR_STATUS
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.events import Level
from geofence_guard.world.obstacles import SensorReport
from geofence_guard.world.reports import Commander
from geofence_guard.world.setpoints import STOP, Frame, Setpoint
from geofence_guard.world.state import Control, Link, Motion, Phase
from geofence_guard.world.vectors import LEVEL, ZERO, from_euler
from geofence_guard.world.vehicle import VehicleSettings
from geofence_guard.world.zones import ZoneSet
from test.bounding.rig import BUILDING, FIELD, Bench, box

EAST, NAN = (5.0, 0.0, 0.0), math.nan
ON_THE_MARGIN = (398.0, 50.0, 20.0)
FACING_NORTH = {"attitude": from_euler(0.0, 0.0, math.pi / 2)}


def test_a_safe_command_is_answered_at_once_and_unchanged():
    bench = Bench()
    assert bench.ask(EAST, topics.CMD_VEL, yaw_rate=0.3) == Setpoint(EAST, yaw_rate=0.3)
    assert bench.reports[-1].commander is Commander.STACK
    assert bench.health == (Level.OK, "ready")


def test_limiting_one_axis_keeps_the_others_and_the_yaw():
    safe = Bench(ON_THE_MARGIN).ask((5.0, 3.0, 1.0), yaw_rate=0.3)
    assert safe.velocity == pytest.approx((0, 3, 1))
    assert safe.yaw_rate == 0.3


def test_each_axis_and_the_overall_speed_have_bounds():
    bench = Bench(max_speed=5.0, velocity_min=[-1, -9, -9], velocity_max=[9, 9, 2])
    assert bench.ask((-4.0, 1.0, 3.0)).velocity == (-1, 1, 2)
    assert bench.ask((6.0, 8.0, 0.0)).velocity == pytest.approx((3, 4, 0))
    assert bench.ask((3.0, 0.0, 0.0)).velocity == (3, 0, 0)
    assert bench.said() == ["held to the speed limits"]


def test_sliding_does_not_break_an_axis_bound():
    slanted = {"kind": "inclusion", "polygon": [[0, 0], [100, 0], [0, 100]]}
    safe = Bench((48.5, 48.5, 20.0), [slanted], velocity_min=[-9, -1, -9]).ask(EAST)
    assert safe.velocity == pytest.approx((1, -1, 0), abs=0.05)


@pytest.mark.parametrize(
    "chosen",
    [
        {"velocity_max": [1, 2]},
        {"box_min": [0, 0, 0]},
        {"box_min": [0, 0, 0], "box_max": [9, 0, 9]},
    ],
)
def test_bounds_that_make_no_sense_are_refused(chosen):
    with pytest.raises(InputError):
        parameters(chosen)


def test_a_box_needs_no_fence():
    bench = Bench((8.0, 5.0, 8.0), None, box_min=[0, 0, 0], box_max=[10, 10, 10])
    assert bench.ask((1.0, 0.5, 1.0)).velocity == pytest.approx((0, 0.5, 0))
    assert bench.said() == ["held back from the edge of the box"]


def test_a_body_velocity_is_judged_by_the_heading():
    bench = Bench(ON_THE_MARGIN)
    bench.sample = FACING_NORTH
    bench.wait(0.1)
    assert bench.ask(EAST, frame=Frame.BODY) == Setpoint(EAST, frame=Frame.BODY)
    safe = bench.ask((1.0, -5.0, 0.0), frame=Frame.BODY, yaw=0.1)
    assert (*safe.velocity, safe.yaw) == pytest.approx((0, 1, 0, math.pi / 2 + 0.1))
    assert safe.frame is Frame.SITE


def test_a_body_offset_becomes_one_fixed_target():
    bench = Bench()
    bench.sample = FACING_NORTH
    bench.wait(0.1).ask(position=EAST, frame=Frame.BODY)
    bench.at = (100.0, 51.0, 20.0)
    assert bench.wait(2).sent[-1].position == pytest.approx((100, 55, 20))


def test_a_local_position_is_judged_in_the_site_frame():
    bench = Bench((380.0, 50.0, 20.0)).state(local_offset=(3.0, 0.0, 0.0))
    safe = bench.ask(position=(397.0, 50.0, 20.0), frame=Frame.LOCAL)
    assert safe.position == pytest.approx((395, 50, 20))


@pytest.mark.parametrize("far", [50.0, 1e300])
def test_a_target_beyond_a_curved_fence_ends_inside_it(far):
    circle = {"kind": "inclusion", "circle": {"center": [0, 0], "radius": 30}}
    safe = Bench((0.0, 20.0, 20.0), [circle]).ask(position=(far, far / 3, 20.0))
    assert 27 < math.hypot(*safe.position[:2]) < 28.05


def test_a_slow_command_is_repeated_then_expires_into_a_stop_and_then_silence():
    bench = Bench(moving=(1.0, 0.0, 0.0))
    bench.ask(EAST)
    assert bench.wait(0.95).sent.count(Setpoint(EAST)) >= 17
    assert bench.wait(2).sent[-30:] == [STOP] * 30
    assert bench.reports[-1].commander_silent
    bench.moving = ZERO
    bench.wait(0.2).sent.clear()
    assert not bench.wait(2).sent
    assert bench.state(control=Control.HOLD).reports[-1].commander_silent
    assert not bench.state(control=Control.PILOT).reports[-1].commander_silent


def test_backing_off_keeps_the_command_along_the_edge():
    assert Bench((399.0, 50.0, 20.0)).ask((5.0, 4.0, 0.0)).velocity == pytest.approx((-0.5, 4, 0))


def test_a_commander_that_ends_with_a_stop_is_not_called_silent():
    bench = Bench()
    bench.ask(ZERO)
    assert not any(each.commander_silent for each in bench.wait(3).reports)


def test_a_position_target_stays_but_not_its_motion():
    bench = Bench()
    bench.ask(EAST, position=(101.0, 50.0, 20.0))
    assert bench.wait(5).sent[-1] == Setpoint(position=(101, 50, 20))


@pytest.mark.parametrize(
    "change", [{"control": Control.PILOT}, {"armed": False}, {"phase": Phase.TAKEOFF}]
)
def test_a_target_is_dropped_when_the_vehicle_goes_on_to_something_else(change):
    bench = Bench()
    bench.ask(position=(101.0, 50.0, 20.0))
    bench.state(**change).wait(0.1).state().sent.clear()
    assert not bench.wait(1).sent


def test_nothing_is_sent_while_nobody_commands_even_inside_the_margin():
    assert not Bench((399.5, 50.0, 20.0)).wait(2).sent


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"unchecked": "body rates"}, "body rates cannot be checked"),
        ({"velocity": (NAN, 0.0, 0.0)}, "NaN"),
        ({"velocity": EAST, "yaw_rate": math.inf}, "infinity"),
        ({"yaw": 1.0}, "commands no motion"),
        ({"attitude": LEVEL}, "a thrust"),
        ({"attitude": (0.0, 0.0, 0.0, 0.0), "thrust": 0.5}, "unit quaternion"),
    ],
)
def test_what_cannot_be_checked_is_refused_by_name(fields, reason):
    bench = Bench()
    bench.ask(EAST)
    assert bench.ask(**fields) == STOP
    assert reason in bench.health.message
    assert reason in bench.said()[0]
    assert set(bench.wait(0.3).sent) == {STOP}


def test_a_lean_beyond_the_tilt_limit_becomes_a_velocity():
    bench = Bench()
    assert bench.ask(attitude=from_euler(0.0, 2.0, 0.0), thrust=0.5).velocity
    assert bench.said() == ["held to the tilt limit"]


@pytest.mark.parametrize(
    ("sample", "reason"),
    [
        ({"stamp": 0.1}, "stale"),
        ({"stamp": -5.0}, "stale"),
        ({"stamp": 99.0}, "future"),
        ({"position": (NAN, 0.0, 0.0)}, "NaN"),
        ({"uncertainty": NAN}, "NaN"),
    ],
)
def test_bad_odometry_means_a_named_stop_until_it_is_good_again(sample, reason):
    bench = Bench()
    bench.sample = sample
    assert bench.wait(1.5).ask(EAST) == STOP
    assert bench.health.level is Level.ERROR
    assert reason in bench.said()[0]
    bench.sample = {}
    assert bench.wait(0.05).ask(EAST).velocity == EAST


def test_without_odometry_even_an_offset_is_a_stop():
    bench = Bench(None)
    assert bench.ask(position=EAST, frame=Frame.BODY) == STOP
    assert bench.said() == ["stop: no odometry yet"]


def test_a_position_that_jumps_is_doubted_until_it_settles():
    bench = Bench()
    bench.at = (180.0, 50.0, 20.0)
    assert bench.wait(0.05).ask(EAST) == STOP
    assert bench.said() == ["stop: the position jumped"]
    assert bench.wait(0.4).ask(EAST).velocity == EAST


def test_an_old_or_uncertain_position_leaves_less_room():
    def allowed(age=0.0, **sample):
        bench = Bench((375.0, 50.0, 20.0), moving=(8.0, 0.0, 0.0))
        bench.tell(topics.ODOM, Motion(bench.bus.now + 0.01, bench.at, bench.moving, **sample))
        bench.at = None
        return bench.wait(age).ask((10.0, 0.0, 0.0)).velocity[0]

    assert max(allowed(age=0.4), allowed(uncertainty=2.0)) < allowed() - 0.5


@pytest.mark.parametrize(("half_width", "east"), [(1e6, 1), (100, 0)])
def test_a_sub_with_only_depth_keeps_it_and_drives_if_there_are_no_walls(half_width, east):
    corners = {"box_min": [-half_width, -half_width, -12], "box_max": [half_width, half_width, 5]}
    bench = Bench((0.0, 0.0, -10.0), None, vehicle="sub", **corners)
    bench.sample = {"uncertainty": math.inf}
    assert bench.wait(0.1).ask((1.0, 0.0, -1.0)).velocity == pytest.approx((east, 0, 0))
    assert ("stop: no horizontal position" in bench.said()) == (not east)


def test_a_plane_is_told_that_it_is_not_protected():
    assert "cannot stop" in Bench(vehicle="plane").health.message


def test_when_no_clear_velocity_is_found_in_time_the_answer_is_a_stop(monkeypatch):
    monkeypatch.setattr(steering, "ROUNDS", 1)
    bench = Bench((390.0, 290.0, 20.0), moving=(6.0, 6.0, 0.0))
    assert bench.ask((9.0, 9.0, 0.0)).velocity == ZERO


def test_an_obstacle_right_on_the_stopping_path_means_full_braking():
    bench = Bench(moving=(10.0, 0.0, 0.0))
    bench.tell(OBSTACLES, np.array([(116.0, 50.0, 20.0)]))
    assert bench.ask((10.0, 0.0, 0.0)).velocity[0] <= 0


def test_idling_in_mid_air_teaches_no_thrust_map():
    thrust, vehicle = ThrustMap(), VehicleSettings()
    for now in range(5):
        thrust.passed(now, 0.05, 0.0, 0.2)
    assert thrust.climb(0.4, vehicle) == 0


def test_a_rover_has_no_height_to_keep():
    bench = Bench((398.0, 50.0, 0.0), [FIELD | {"floor": -1, "ceiling": 1}], vehicle="rover")
    assert bench.ask((1.0, 1.0, 0.0)).velocity == pytest.approx((0, 1, 0))
    assert bench.wait(2).ask(position=(398.0, 60.0, 5.0)).position == (398, 60, 5)


@pytest.mark.parametrize(("wanted", "sent"), [(0.0, -0.5), (-0.2, -0.2), (-3.0, -3.0), (2.0, -0.5)])
def test_inside_the_margin_a_command_that_helps_passes_and_any_other_backs_off(wanted, sent):
    across = Bench((399.0, 50.0, 20.0)).ask((wanted, 0.0, 0.0))
    up = Bench((100.0, 50.0, 99.0)).ask((0.0, 0.0, wanted))
    assert (across.velocity[0], up.velocity[2]) == pytest.approx((sent, sent))


def test_a_space_narrower_than_its_margins_is_flown_along_and_not_across():
    bench = Bench((50.0, 1.5, 21.5), [box(0, 0, 100, 3, floor=20, ceiling=23)], (2.0, 0.0, 0.0))
    assert bench.ask((2.0, -2.0, -1.0)).velocity == pytest.approx((2, 0, 0))
    assert bench.ask(position=(70.0, 1.5, 30.0)).position[2] == 21.5


def test_the_way_out_of_a_zone_is_over_the_roof_if_that_is_nearer_but_never_underground():
    zones = (FIELD, BUILDING | {"floor": 0, "ceiling": 30})
    assert Bench((285.0, 160.0, 25.0), zones).ask(ZERO).velocity == pytest.approx((0, 0, 0.5))
    assert Bench((260.0, 160.0, 3.0), zones).ask(ZERO).velocity == pytest.approx((-0.5, 0, 0))


def test_above_the_ceiling_and_outside_it_comes_down_and_in():
    zones = (FIELD, BUILDING | {"ceiling": 95})
    safe = Bench((405.0, 50.0, 103.0), zones).ask((0.0, 0.0, -3.0))
    assert safe.velocity == pytest.approx((-0.5, 0, -3))


def test_a_height_that_cannot_be_known_means_stop():
    bench = Bench(zones=[FIELD | {"datum": "amsl"}])
    assert bench.ask((1.0, 0.0, 1.0)).velocity == ZERO
    assert bench.health.level is not Level.OK


def test_with_no_fence_it_waits_for_one_and_then_flies_with_a_warning():
    bench = Bench(zones=None)
    assert bench.ask(EAST) == STOP
    assert bench.wait(3).ask(EAST).velocity == EAST
    assert bench.health.level is Level.WARN
    assert bench.said("unfenced")


def test_word_that_there_is_no_fence_ends_the_wait():
    bench = Bench(zones=None)
    bench.tell(FENCE, ZoneSet())
    assert bench.ask(EAST).velocity == EAST


def test_a_fence_that_is_named_but_has_not_come_means_stop():
    assert Bench(zones=None, fence="site.yaml").wait(10).ask(EAST) == STOP


def test_a_new_fence_binds_at_once():
    bench = Bench()
    assert bench.ask(EAST).velocity == EAST
    bench.tell(FENCE, parse_fence({"zones": [box(0, 0, 102, 100)]}))
    assert bench.wait(0.1).sent[-1].velocity[0] <= 0


def test_a_stack_takes_over_from_the_planner_and_a_failsafe_route_from_both():
    bench = Bench()
    assert bench.ask(EAST, topics.PLANNED)
    assert bench.ask(position=bench.at)
    assert not bench.ask(EAST, topics.PLANNED)
    assert bench.wait(0.3).ask(EAST, topics.PLANNED)
    assert bench.ask(EAST)
    bench.tell(topics.ORDER, Order(1, Action.RETURN, "test", route=(ZERO,)))
    assert bench.wait(0.15).sent.count(Setpoint(EAST)) == 1
    assert not bench.ask(EAST)
    assert bench.ask(EAST, topics.PLANNED)


def test_the_switch_hands_control_back_loudly():
    bench = Bench(ON_THE_MARGIN)
    assert "OFF" in bench.bus.services["enable"](bench.bus.now, False)
    assert bench.ask(EAST).velocity == EAST
    assert bench.ask((NAN, 0.0, 0.0)) == STOP
    assert bench.health.level is Level.WARN
    assert not bench.reports[-1].enabled
    assert len(bench.wait(40).said("protection_off")) == 2
    for _ in range(2):
        bench.bus.services["enable"](bench.bus.now, True)
    assert bench.ask(EAST).velocity[0] == 0
    assert len(bench.said("protection_on")) == 1


def test_the_rc_switch_counts_only_while_the_link_is_up():
    bench, high = Bench(ON_THE_MARGIN, override_channel=2), (1500, 2000)
    assert bench.state(rc=Link.UP, rc_channels=high).ask(EAST).velocity == EAST
    assert bench.state(rc=Link.LOST, rc_channels=high).ask(EAST).velocity[0] == 0


def test_a_changed_margin_binds_at_once():
    bench = Bench((390.0, 50.0, 20.0))
    assert bench.ask((1.0, 0.0, 0.0)).velocity[0] == 1
    bench.guard.configure(parameters({"margin": 10}))
    assert bench.ask((1.0, 0.0, 0.0)).velocity[0] == 0


def test_a_sensed_wall_is_slid_along_like_a_fence():
    bench = Bench()
    bench.tell(OBSTACLES, np.array([(102.0, north, 20.0) for north in np.arange(30, 70, 0.2)]))
    assert bench.ask((3.0, 2.0, 1.0)).velocity == pytest.approx((0, 2, 1), abs=0.25)
    assert bench.said() == ["held back from the edge of an obstacle"]
    bench.tell(OBSTACLES, np.empty((0, 3)))
    assert bench.ask(EAST).velocity == EAST


@pytest.mark.parametrize("side", [1, -1])
def test_an_obstacle_above_or_below_ends_the_climb_but_not_level_flight(side):
    bench = Bench()
    bench.tell(OBSTACLES, np.array([(100.5, 50.0, 20.0 + 2 * side)]))
    assert bench.ask((5.0, 0.0, side)).velocity == pytest.approx(EAST)


def test_it_flies_no_faster_than_it_can_see_and_not_at_all_when_blind():
    bench = Bench()
    bench.tell(SENSOR_STATUS, SensorReport(sight=8.0))
    assert 2 < bench.ask(EAST).velocity[0] < 4
    bench.tell(SENSOR_STATUS, SensorReport(("scan",)))
    assert bench.ask((5.0, 0.0, -1.0)).velocity == (0, 0, -1)
    assert bench.said()[-1] == "stop: silent sensor: scan"
    bench.tell(SENSOR_STATUS, SensorReport())
    assert bench.wait(2.1).ask(EAST).velocity == ZERO
