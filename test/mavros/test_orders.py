"""An order is carried out once, confirmed by the state, and never forced on a pilot."""

import pytest

from geofence_guard.autopilot import modes
from geofence_guard.wiring import topics
from geofence_guard.world.actions import Action
from geofence_guard.world.setpoints import STOP, Setpoint
from geofence_guard.world.state import Control
from test.mavros.peer import Peer
from test.mavros.rig import Rig, connected

ROUTE = ((0.0, 0.0, 20.0),)
VEHICLES = {
    "copter": (modes.COPTER, 2, "BRAKE RTL LAND"),
    "helicopter": (modes.COPTER, 4, "BRAKE RTL LAND"),
    "sub": (modes.SUB, 12, "POSHOLD SURFACE SURFACE"),
    "rover": (modes.ROVER, 10, "HOLD RTL HOLD"),
    "boat": (modes.BOAT, 11, "LOITER RTL LOITER"),
    "plane": (modes.PLANE, 1, "LOITER RTL QLAND"),
    "px4": (modes.PX4, 2, "AUTO.LOITER AUTO.RTL AUTO.LAND"),
}


def copter(**attributes):
    peer = Peer()
    vars(peer).update(attributes)
    return connected(peer)


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_every_vehicle_holds_returns_and_ends_in_a_mode_that_it_has(vehicle):
    table, vehicle_type, expected = VEHICLES[vehicle]
    rig = connected(Peer(table, vehicle_type))
    reached = []
    for action in (Action.HOLD, Action.RETURN, Action.LAND):
        reached.append(rig.command(action).run(0.5).state.mode)
        assert rig.state.obeying is action
    assert reached == expected.split()


def test_an_order_is_asked_once_and_obeying_comes_with_the_first_sight_of_the_mode():
    rig = copter().command(Action.RETURN).run(5)
    assert rig.modes_asked == ["RTL"]
    assert {each.obeying for each in rig.heard[topics.VEHICLE] if each.mode == "RTL"} == {
        Action.RETURN
    }


def test_what_the_autopilot_does_already_is_left_as_it_is():
    rig = copter(mode="SMART_RTL").command(Action.RETURN).run(2)
    assert (rig.modes_asked, rig.state.obeying) == ([], Action.RETURN)


def test_a_pilots_change_of_mode_ends_obeying_and_is_not_undone():
    rig = copter().command(Action.RETURN).run(1)
    for mode in ("LOITER", "RTL"):
        rig.peer.set_mode(mode)
        assert rig.run(1).state.obeying is None
    assert rig.modes_asked == ["RTL"]


def test_a_refused_mode_is_retried_and_then_gives_way_to_the_next_safest():
    rig = copter(refuses=["RTL"]).command(Action.RETURN).run(0.5)
    assert rig.modes_asked == ["RTL", "RTL", "RTL", "LAND"]
    assert (rig.state.mode, rig.state.obeying) == ("LAND", Action.RETURN)
    assert rig.run(0.5).sent["send"][-1].text == "Guard: RTL refused, trying LAND"


def test_a_mode_that_was_sent_but_never_shows_does_not_count_and_blocks_no_other():
    rig = copter(ignores=["RTL"]).command(Action.RETURN).run(1.4)
    assert rig.state.obeying is None
    assert rig.run(0.3).state.mode == "LAND", "the command still awaits its answer"
    assert rig.peer.calls[-1] == ("set_mode", "LAND")
    assert rig.said("action_fallback") == ["RTL not confirmed, trying LAND"]


def test_a_timeout_whose_result_reads_accepted_is_no_acceptance():
    rig = copter(ignores=["BRAKE", "LOITER", "LAND"]).command(Action.HOLD).run(12)
    assert rig.state.obeying is None
    assert rig.said("action_failed") == ["LAND not confirmed, cannot hold"]


def test_when_every_mode_is_refused_it_says_so_once_and_keeps_trying():
    rig = copter(refuses=["BRAKE", "LOITER", "LAND"]).command(Action.HOLD).run(8)
    assert rig.said("action_failed") == [rig.problems["action_failed"]]
    rig.peer.refuses = []
    assert rig.run(6).state.mode == "BRAKE"
    assert "action_failed" not in rig.problems


@pytest.mark.parametrize("how", ["withdrawn", "overruled", "disarmed"])
def test_retries_end_when_the_order_is(how):
    rig = copter(ignores=["RTL"]).command(Action.RETURN).run(0.2)
    if how == "withdrawn":
        rig.command(None)
    else:
        rig.peer.armed = how != "disarmed"
        rig.peer.set_mode("LOITER" if how == "overruled" else "GUIDED")
    assert rig.run(10).modes_asked == ["RTL"]


def test_the_late_answer_to_one_order_is_not_taken_for_a_pilot_overruling_the_next():
    rig = copter(ignores=["BRAKE", "LAND"]).command(Action.HOLD).run(0.1)
    rig.command(Action.LAND).run(0.1).peer.set_mode("BRAKE")
    rig.peer.ignores = []
    assert rig.run(1).state.mode == "LAND"


def test_with_no_rc_it_never_falls_to_a_mode_that_needs_sticks():
    rig = copter(refuses=["BRAKE"], rc=False).command(Action.HOLD).run(1)
    assert "LOITER" not in rig.modes_asked
    assert rig.state.mode == "LAND"


def test_it_never_returns_on_a_position_in_doubt():
    rig = copter()
    rig.peer.gps = False
    assert rig.run(0.5).command(Action.RETURN).run(1).modes_asked == ["LAND"]


def test_a_route_is_flown_in_the_setpoint_mode_and_never_falls_to_the_straight_return():
    assert copter(mode="RTL").command(Action.RETURN, route=ROUTE).run(1).state.mode == "GUIDED"
    rig = copter(mode="RTL", refuses=["GUIDED"]).command(Action.RETURN, route=ROUTE)
    assert rig.run(1.4).state.mode == "RTL", "PX4 needs a second of setpoints first"
    assert rig.run(1).state.mode == "BRAKE"


def test_an_order_waits_for_the_link_and_then_for_the_supervisor_to_think_again():
    rig = copter()
    rig.peer.silent = True
    rig.run(1).command(Action.RETURN).run(5)
    rig.peer.silent = False
    assert not rig.run(0.4).modes_asked
    assert rig.run(0.5).modes_asked == ["RTL"]


def test_an_order_in_force_is_carried_out_by_a_bridge_that_starts_late():
    assert Rig().command(Action.LAND).run(2).modes_asked == ["LAND"]


def test_resume_hands_back_the_mode_that_the_hold_interrupted():
    rig = copter(mode="LOITER").command(Action.HOLD).run(1).command(Action.HOLD).run(1)
    state = rig.command(None, resume=True).run(1).state
    assert (state.mode, state.control, state.obeying) == ("LOITER", Control.PILOT, None)
    assert rig.modes_asked == ["BRAKE", "LOITER"]


@pytest.mark.parametrize(
    ("before", "after", "ends_in"),
    [
        ({}, {"mode": "POSHOLD"}, "POSHOLD"),
        ({}, {"rc": False}, "BRAKE"),
        ({"refuses": ["BRAKE", "LOITER"]}, {}, "LAND"),
        ({}, {"refuses": ["ALT_HOLD"]}, "BRAKE"),
    ],
    ids=["a pilot's choice", "sticks with no pilot", "a landing", "a refusal"],
)
def test_resume_gives_way_to(before, after, ends_in):
    rig = copter(mode="ALT_HOLD", **before).command(Action.HOLD).run(1)
    vars(rig.peer).update(after)
    assert rig.run(1).command(None, resume=True).run(2).state.mode == ends_in


def sub(mode, **attributes):
    peer = Peer(modes.SUB, 12)
    vars(peer).update(mode=mode, **attributes)
    return connected(peer).run(1.5)


def test_a_sub_holds_in_a_mode_that_ignores_whoever_was_steering():
    rig = sub("POSHOLD").command(Action.HOLD).run(0.5)
    rig.run(1, lambda: rig.publish(topics.SAFE_VEL, Setpoint(velocity=(1, 0, 0), yaw_rate=0)))
    assert rig.state.mode == "GUIDED"
    assert set(rig.heard[rig.bridge.mavros.send_target]) <= {STOP}


def test_a_sub_with_no_position_holds_its_depth_and_surfaces():
    rig = sub("MANUAL", located=False).command(Action.HOLD).run(1).command(Action.SURFACE).run(1)
    assert rig.modes_asked == ["ALT_HOLD", "SURFACE"]


def test_a_hovering_quadplane_is_not_sent_into_forward_flight():
    peer = Peer(modes.PLANE, 20)
    peer.mode, peer.knows_modes = "QHOVER", False
    assert connected(peer).command(Action.RETURN).run(1).modes_asked == ["QRTL"]


def test_an_autopilot_that_is_not_known_is_asked_by_name_since_numbers_differ():
    rig = connected(Peer(modes.ROVER, 7)).command(Action.RETURN).run(1)
    assert rig.peer.calls[-1] == ("set_mode", "RTL")


def test_a_plane_that_cannot_land_returns():
    peer = Peer(modes.PLANE, 1)
    peer.refuses = ["QLAND"]
    assert connected(peer).command(Action.LAND).run(1).state.mode == "RTL"


def test_disarming_is_never_forced_so_an_aircraft_lands_instead():
    assert not sub("MANUAL").command(Action.DISARM).run(1).state.armed
    rig = copter().command(Action.DISARM).run(1)
    assert {call for call in rig.peer.calls if call[0] == "disarm"} == {("disarm", 0)}
    assert rig.state.mode == "LAND"


def test_resume_waits_for_px4_to_see_setpoints_flow_again():
    rig = connected(Peer(modes.PX4)).command(Action.HOLD).run(1)
    rig.peer.refuses = ["OFFBOARD"]
    rig.command(None, resume=True).run(0.8)
    rig.peer.refuses = []
    assert rig.run(1).state.mode == "OFFBOARD"


def test_a_sub_that_has_surfaced_still_obeys_and_is_sent_up_again_if_it_sinks():
    rig = sub("GUIDED", position=(0.0, 0.0, -5.0), home=(0.0, 0.0, 0.0))
    rig.command(Action.SURFACE).run(8)
    rig.peer.position = (0.0, 0.0, -0.1)
    rig.run(0.5).peer.set_mode("ALT_HOLD")
    assert (rig.run(8).state.obeying, rig.modes_asked) == (Action.SURFACE, ["SURFACE"])
    rig.peer.position = (0.0, 0.0, -2.0)
    assert (rig.run(1).state.mode, rig.state.obeying) == ("SURFACE", Action.SURFACE)
    rig.peer.set_mode("ALT_HOLD")  # At this depth, that is a pilot.
    assert (rig.run(3).state.obeying, rig.modes_asked) == (None, ["SURFACE"] * 2)


@pytest.mark.parametrize("mode", ["GUIDED", "ALT_HOLD"])
def test_a_sub_at_the_surface_obeys_without_ever_showing_the_mode(mode):
    rig = sub(mode, position=(0.0, 0.0, 0.0), home=(0.0, 0.0, 0.0))
    change = rig.peer.set_mode
    rig.peer.set_mode = lambda _surface: change("ALT_HOLD")
    rig.command(Action.SURFACE).run(10)
    assert (rig.state.obeying, rig.modes_asked) == (Action.SURFACE, ["SURFACE"])


def test_a_surfacing_that_is_refused_in_the_shallows_is_reported():
    rig = sub("ALT_HOLD", position=(0.0, 0.0, -1.3), home=(0.0, 0.0, 0.0), refuses=["SURFACE"])
    assert "SURFACE refused" in rig.command(Action.SURFACE).run(3).said("action_fallback")[0]
