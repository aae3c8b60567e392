"""The autopilot's fence and limits, the upload, and the readiness status."""

from math import cos, nan, sin, tau

import pytest

from geofence_guard.autopilot.mavros_topics import READINESS
from geofence_guard.autopilot.modes import PLANE
from geofence_guard.formats.fences import parse_fence
from geofence_guard.wiring import topics
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE, FENCE
from geofence_guard.world.events import Event, Level
from geofence_guard.world.reports import FenceReport, LeakReport
from geofence_guard.world.vehicle import VehicleSettings
from test.mavros.peer import ORIGIN, Peer, item, square
from test.mavros.rig import Rig, connected

ROUND_FIELD = [[100 * cos(n * tau / 200), 100 * sin(n * tau / 200)] for n in range(200)]
OURS = parse_fence({"zones": [{"name": "field", "kind": "inclusion", "polygon": ROUND_FIELD}]})


def fenced(peer=None, **chosen):
    rig = Rig(peer, **chosen)
    rig.publish(FENCE, OURS)
    return rig.run(2)


def width(zones):
    west, _, east, _ = zones.zones[0].shape.bounds
    return round(ORIGIN.to_site(ORIGIN.lat, east)[0] - ORIGIN.to_site(ORIGIN.lat, west)[0])


def test_a_fence_uploaded_by_a_ground_station_is_noticed_and_published_once():
    rig = connected()
    assert not rig.last(AUTOPILOT_FENCE).zones
    rig.peer.lists["geofence"] = square(50)
    assert width(rig.run(5).last(AUTOPILOT_FENCE)) == 100
    assert len(rig.run(12).heard[AUTOPILOT_FENCE]) == 2


def test_an_upload_that_ardupilot_announces_is_fetched_at_once():
    rig = connected()
    rig.peer.lists["geofence"] = square(50)
    rig.peer.set_parameter("FENCE_TOTAL", 6)
    assert width(rig.run(0.2).last(AUTOPILOT_FENCE)) == 100


def test_a_broken_upload_is_named_and_the_old_fence_stays():
    peer = Peer()
    peer.lists["geofence"] = square(50)
    rig = connected(peer)
    peer.lists["geofence"] = square(80)[:3]
    assert width(rig.run(11).last(AUTOPILOT_FENCE)) == 100
    assert rig.said("fence_refused") == [rig.problems["fence_broken"]]


def test_the_circle_and_heights_follow_the_parameters_and_rally_points_come_along():
    peer = Peer()
    peer.lists["rallypoint"] = [item(5100, 10, 10, 30)]
    rig = connected(peer)
    peer.set_parameter("FENCE_TYPE", 3)
    peer.set_parameter("FENCE_RADIUS", 80.0)
    _, fence = rig.run(1).heard[AUTOPILOT_FENCE][-2:]
    assert [(each.shape.radius, each.ceiling.metres) for each in fence.zones] == [(80, 100)]
    assert len(fence.rally_points) == 1
    assert all(each.shape.radius == 80 for f in rig.heard[AUTOPILOT_FENCE] for each in f.zones)


def test_a_mission_is_fetched_afresh_when_it_starts():
    rig = connected()
    rig.peer.lists["mission"] = [item(16, 0, 0), item(16, 100, 0, 30)]
    rig.peer.set_mode("AUTO")
    assert len(rig.run(0.5).last(topics.MISSION)) == 1


def test_limits_are_read_before_mavros_would_fetch_them_and_follow_a_change():
    rig = connected()
    assert rig.last(topics.LIMITS)["acceleration"] == 2.5
    rig.peer.set_parameter("WPNAV_ACCEL", 120.0)
    assert rig.run(0.5).bridge.parameters[VehicleSettings].acceleration == 1.2
    assert not rig.said("limits_refused")


def test_nothing_is_written_to_the_autopilot_unasked():
    calls = {call[0].rpartition("/")[2] for call in fenced().run(10).peer.calls}
    assert calls == {"stream", "pull", "list_parameters", "get_parameters"}


def test_the_upload_fits_the_vertex_limit_and_lies_inside_ours():
    rig = fenced()
    assert rig.ask("upload_fence")[0]
    corners = [ORIGIN.to_site(each["x_lat"], each["y_long"]) for each in rig.peer.lists["geofence"]]
    assert 20 < len(corners) <= 70
    assert all(95 < abs(complex(*each)) <= 100.001 for each in corners)


def test_a_fence_on_the_autopilot_is_overwritten_only_by_replace_fence():
    rig = fenced()
    rig.peer.lists["geofence"] = theirs = square(50)
    success, answer = rig.ask("upload_fence")
    assert (success, rig.peer.lists["geofence"]) == (False, theirs)
    assert "replace_fence" in answer
    assert rig.ask("replace_fence")[0]
    assert rig.peer.lists["geofence"] != theirs


def test_an_upload_that_cannot_be_made_says_why():
    assert "no fence of its own" in connected().ask("replace_fence")[1]
    rig = fenced()
    rig.mavros_running = False
    assert "left alone" in rig.ask("upload_fence")[1]
    assert "did not take" in rig.ask("replace_fence")[1]
    rig.peer.silent = True
    assert "not connected" in rig.run(1).ask("replace_fence")[1]


def test_an_upload_that_waits_its_turn_dies_with_the_link():
    rig, replies = fenced(), []
    answer_at_once, rig.request = rig.request, lambda _call, _answered: True
    rig.run(12).services["replace_fence"](rig.now, lambda *reply: replies.append(reply))
    rig.run(0.1).peer.silent = True
    rig.run(5)
    assert [success for success, _ in replies] == [False]
    rig.peer.silent, rig.request = False, answer_at_once
    assert rig.run(10).state.connected
    assert rig.peer.lists["geofence"] == []


def test_a_fence_that_cannot_be_put_on_the_globe_is_not_uploaded():
    peer = Peer()
    peer.names_origin = peer.gps = False
    assert not fenced(peer).ask("replace_fence")[0]
    assert not peer.lists["geofence"]


def test_a_fence_that_the_checker_cannot_place_is_not_ready():
    rig = fenced()
    rig.run(1, lambda: rig.publish(topics.FENCE_STATUS, FenceReport("unknown")))
    assert "cannot be checked" in rig.problems["fence_broken"]


def test_a_sound_set_up_is_ready_and_says_nothing_to_the_pilot():
    rig = fenced().run(8)
    assert rig.last(READINESS) == (True, ())
    assert rig.last(topics.HEALTH)[1:] == (Level.OK, "ready")
    assert not rig.sent["send"]


BYPASS = {"/mavros/setpoint_velocity/cmd_vel": ["/teleop"]}
FAULTS = {
    "no fence": (lambda rig: rig.publish(FENCE, parse_fence({"zones": []})), "no_fence", "fence:="),
    "a bypass": (lambda rig: rig.publishers.update(BYPASS), "bypass", "/teleop"),
    "a companion": (lambda rig: rig.peer.senders.append((255, 191, 18)), "masked_link", "255.191"),
    "MAVROS as 255": (lambda rig: rig.peer.own.update(system_id=255), "masked_link", "MAVROS"),
    "cmd_vel's frame": (
        lambda rig: rig.peer.own.update(mav_frame="BODY_NED"),
        "body_frame",
        "east",
    ),
    "a blimp": (lambda rig: setattr(rig.peer, "vehicle_type", 7), "unknown_vehicle", "modes"),
    "no plugin": (lambda rig: setattr(rig, "plugin_loaded", False), "no_plugin", "setpoint_raw"),
    "dead nodes": (lambda rig: setattr(rig, "others_alive", False), "node_silent", "not running"),
    "no position": (lambda rig: setattr(rig.peer, "located", False), "no_position", "position"),
    "no parameters": (lambda rig: rig.peer.parameters.clear(), "no_parameters", "limits"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_readiness_names_what_leaves_the_vehicle_unprotected(fault):
    spoil, kind, named = FAULTS[fault]
    rig = Rig()
    rig.publish(FENCE, OURS)
    spoil(rig)
    assert list(rig.run(4).problems) == [kind]
    assert named in rig.problems[kind]
    assert not rig.last(READINESS).ready
    assert rig.last(topics.HEALTH).level is Level.ERROR


@pytest.mark.parametrize(
    ("name", "kind"), [("FS_GCS_ENABLE", "failsafe_off"), ("FENCE_ENABLE", "no_backstop")]
)
def test_a_failsafe_that_is_off_is_a_warning_told_to_the_pilot_once(name, kind):
    rig = fenced()
    rig.peer.set_parameter(name, 0)
    assert rig.run(15).said(kind) == [rig.problems[kind]]
    assert rig.last(READINESS).ready


def test_a_thrust_scaling_that_would_drop_attitude_setpoints_is_named():
    peer = Peer()
    peer.own["thrust_scaling"] = nan
    assert "thrust_scaling" in fenced(peer).problems["thrust_scaling"]


def test_a_mavros_in_another_namespace_is_pointed_out_and_not_taken_over():
    rig = Rig()
    rig.peer.silent, rig.mavros_running = True, False
    rig.publishers["/drone2/mavros/state"] = ["/drone2/mavros/sys"]
    assert "mavros:=/drone2/mavros" in rig.run(1).problems["no_mavros"]


def test_a_fixed_wing_is_told_that_it_is_only_supervised():
    problems = fenced(Peer(PLANE, 1)).problems
    assert "supervising only" in problems["fixed_wing"]
    assert "autopilot_speed" in problems["limits_unread"]


def test_a_wrong_system_id_is_named_since_no_ground_station_could_be_heard():
    rig = Rig(autopilot_system=2)
    rig.deliver = lambda name, deliver=rig.deliver, **f: name[0] == "/" or deliver(name, **f)
    assert "autopilot_system" in rig.run(2).problems["no_frames"]


@pytest.mark.parametrize(("running", "cure"), [(False, "sim:=true"), (True, "fcu_url")])
def test_while_waiting_it_says_for_what(running, cure):
    rig = Rig(mavros="drone1/mavros/")
    rig.peer.silent, rig.mavros_running = True, running
    assert cure in rig.run(1).last(topics.HEALTH).message
    assert rig.bridge.mavros.state.name == "/drone1/mavros/state"
    assert not rig.state.connected


def test_events_above_ok_reach_the_pilot_once_and_short_with_errors_first():
    rig = fenced()
    for text, level in (
        ("all is well", Level.OK),
        ("a warning", Level.WARN),
        ("a warning", Level.WARN),
        ("breach of " + "Zürich-Höngg " * 20, Level.ERROR),
    ):
        rig.publish(topics.EVENTS, Event(rig.now, "node", "kind", text, level))
    sent = rig.run(1).sent["send"]
    assert [each.severity for each in sent] == [2, 2, 4]
    assert sent[0].text.startswith("Guard: breach of Zürich")
    assert max(len(each.text.encode()) for each in sent) <= 49


def test_a_flood_of_events_does_not_flood_the_link():
    rig = fenced()
    rig.run(2, lambda: rig.publish(topics.EVENTS, Event(0, "", "", f"at {rig.now}", Level.WARN)))
    assert len(rig.run(10).sent["send"]) <= 20


def test_a_bridge_that_restarts_in_flight_does_not_withdraw_the_circle_or_the_limits():
    peer = Peer()
    peer.parameters |= {"FENCE_ENABLE": 1, "FENCE_TYPE": 7, "FENCE_RADIUS": 80.0}
    rig = Rig(peer)
    rig.deliver("geofence/fences", waypoints=[])
    rig.run(2)
    assert {len(fence.zones) for fence in rig.heard[AUTOPILOT_FENCE]} == {1}
    assert all("acceleration" in limits for limits in rig.heard[topics.LIMITS])


@pytest.mark.parametrize(("armed", "seconds"), [(False, 0.2), (True, 3.2)])
def test_uploaded_zones_are_used_even_if_the_parameters_never_come(armed, seconds):
    rig = Rig()
    rig.peer.armed, rig.mavros_running = armed, False
    rig.deliver("geofence/fences", waypoints=square(50))
    assert width(rig.run(seconds).last(AUTOPILOT_FENCE)) == 100


@pytest.mark.parametrize(
    ("state", "kind", "ready"),
    [("leaking", "leak", False), ("silent", "probe_fault", False), ("noisy", "probe_noisy", True)],
)
def test_readiness_counts_the_leak_probes(state, kind, ready):
    rig = fenced()
    rig.publish(topics.LEAK_STATUS, LeakReport(**{state: ("bow",)}))
    assert "bow" in rig.run(2).problems[kind]
    assert rig.last(READINESS).ready == ready
