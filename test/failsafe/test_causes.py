"""The battery, the position, the fence, leaks and the way home."""

import math

import pytest

from geofence_guard.errors import InputError
from geofence_guard.guard.parameters import parameters
from geofence_guard.wiring import topics
from geofence_guard.world.reports import Commander, FenceReport, LeakReport, MonitorReport
from geofence_guard.world.site import Site
from geofence_guard.world.state import Battery, Phase, VehicleKind
from test.failsafe.rig import Rig

BREACH = FenceReport("breach", -3.0, "field")
DETOUR = ((330.0, 110.0, 20.0), (100.0, 160.0, 20.0))
DIVERT = ((390.0, 20.0, 20.0),)


def flying(chosen=None, **vehicle):
    rig = Rig(chosen, **vehicle)
    rig.until(5)
    return rig


def move(rig, position, velocity=(0.0, 0.0, 0.0)):
    rig.motion = rig.motion._replace(position=position, velocity=velocity)


def test_a_low_battery_returns_and_a_critical_one_lands():
    rig = flying()
    for level in (0.26, 0.25, 0.4, 0.2, 0.1, 0.3):
        rig.battery = level
        rig.wait(5)
    assert rig.actions == ["return", "land"]
    assert rig.times == pytest.approx([10.1, 25.1], abs=0.1)


def test_the_emptiest_pack_counts():
    rig = flying()
    rig.bus.publish(topics.BATTERY, Battery(0.05, pack="id1"))
    rig.wait(1)
    assert rig.actions == ["land"]


@pytest.mark.parametrize(
    ("kind", "action"), [("sub", "surface"), ("copter", "land"), ("rover", "return")]
)
def test_a_leak_gets_the_vehicle_out_of_the_water(kind, action):
    rig = flying(kind=VehicleKind(kind))
    rig.leak = LeakReport(leaking=("bow",))
    rig.wait(10)
    assert rig.actions == [action]


def test_a_silent_probe_warns():
    rig = flying(kind=VehicleKind.SUB)
    rig.leak = LeakReport(silent=("mid",))
    rig.wait(10)
    assert (rig.actions, rig.said) == ([], "no leak detection at mid")


@pytest.mark.parametrize("how", ["silent", "nan", "disowned", "vague", "future"])
def test_a_lost_position_holds_then_lands(how):
    rig = flying()
    match how:
        case "silent":
            rig.motion = None
        case "nan":
            move(rig, (math.nan, 0.0, 0.0))
        case "disowned":
            rig.set(position_ok=False)
        case "vague":
            rig.motion = rig.motion._replace(uncertainty=100.0)
        case "future":
            rig.stamp_error = 60.0
    rig.wait(20)
    assert rig.actions == ["hold", "land"]
    assert rig.times == pytest.approx([6, 16], abs=0.11)


def test_one_bad_fix_is_a_position_fault_and_not_a_return():
    rig = flying()
    move(rig, (460.0, 50.0, 20.0))
    rig.fence = BREACH
    rig.wait(0.1)
    move(rig, (380.0, 50.0, 20.0))
    rig.fence = FenceReport("ok")
    rig.wait(20)
    assert rig.actions == []
    assert "the position jumped" in rig.said


def test_a_jump_that_stays_is_held_for_and_believed_only_later():
    rig = flying()
    move(rig, (460.0, 50.0, 20.0))
    rig.fence = BREACH
    rig.wait(7.5)
    assert rig.actions == ["hold"]
    rig.wait(5)
    assert rig.actions == ["hold", "return"]


def test_fast_flight_is_no_jump():
    rig = Rig()
    for step in range(100):
        move(rig, (8.0 * step, 0.0, 20.0), (80.0, 0.0, 0.0))
        rig.wait(0.1)
    assert rig.said == ""


def test_a_return_stops_when_the_position_is_lost():
    rig = flying()
    rig.battery = 0.2
    rig.wait(2)
    rig.set(position_ok=False)
    rig.wait(20)
    assert rig.actions == ["return", "hold", "land"]


def test_with_no_position_at_all_a_return_is_a_landing():
    rig = Rig()
    rig.motion, rig.battery = None, 0.2
    rig.wait(20)
    assert rig.actions == ["land"]


def test_a_breach_returns():
    rig = flying()
    rig.fence = BREACH
    rig.wait(10)
    assert rig.actions == ["return"]
    assert rig.times[0] < 5.5


def test_a_take_off_through_a_floor_is_no_breach_but_a_later_dip_is():
    rig = Rig(phase=Phase.GROUND)
    rig.fence = BREACH
    for phase in (Phase.GROUND, Phase.TAKEOFF, Phase.UNDER_WAY):
        rig.set(phase=phase)
        rig.wait(5)
    assert rig.actions == []
    for rig.fence in (FenceReport("margin"), BREACH):
        rig.wait(5)
    assert rig.actions == ["return"]


@pytest.mark.parametrize(("commander", "actions"), [("planner", []), ("nobody", ["return"])])
def test_a_start_outside_returns_unless_the_planner_is_bringing_it_in(commander, actions):
    rig = Rig()
    rig.fence, rig.monitor = BREACH, MonitorReport(Commander(commander))
    rig.wait(5)
    assert rig.actions == actions


def test_the_pilots_switch_turns_off_fence_actions_only():
    rig = flying()
    rig.fence, rig.monitor = BREACH, MonitorReport(predicted_breach="field", enabled=False)
    rig.wait(5)
    assert rig.actions == []
    rig.battery = 0.05
    rig.wait(1)
    assert rig.actions == ["land"]


@pytest.mark.parametrize(("mode", "afterwards"), [("LOITER", "LOITER"), ("AUTO", "BRAKE")])
def test_a_predicted_breach_holds_and_a_pilot_gets_the_mode_back_at_rest(mode, afterwards):
    rig = Rig()
    rig.mode(mode)
    rig.wait(5)
    for _ in range(2):
        rig.monitor = MonitorReport(predicted_breach="field")
        move(rig, rig.motion.position, (2.0, 0.0, 0.0))
        rig.wait(1)
        rig.monitor = MonitorReport()
        rig.wait(5)
        assert rig.vehicle.mode == "BRAKE"
        move(rig, rig.motion.position)
        rig.wait(0.3)
        assert rig.vehicle.mode == afterwards
    assert rig.actions == ["hold"] * (2 if mode == "LOITER" else 1)


@pytest.mark.parametrize(
    ("ways", "action", "route"),
    [
        ({"direct_open": True}, "return", ()),
        ({"detour": DETOUR, "divert": DIVERT}, "return", DETOUR),
        ({"divert": DIVERT}, "divert", DIVERT),
        ({}, "land", ()),
    ],
)
def test_a_return_takes_the_best_way_that_is_open(ways, action, route):
    rig = flying()
    rig.ways(**ways)
    rig.battery = 0.2
    rig.wait(5)
    assert (rig.actions, rig.order.route) == ([action], route)
    assert ("divert to the meadow" in rig.said) == (action == "divert")


def on_a_detour():
    rig = flying()
    rig.ways(detour=DETOUR)
    rig.battery = 0.2
    rig.wait(1)
    return rig


def test_a_route_is_kept_to_its_end_and_ends_in_a_landing():
    rig = on_a_detour()
    rig.ways(direct_open=True)
    (east, north, up), (to_east, to_north, _) = rig.motion.position, DETOUR[-1]
    for share in range(1, 301):
        where = east + (to_east - east) * share / 300, north + (to_north - north) * share / 300, up
        move(rig, where, (-9.0, 4.0, 0.0))
        rig.wait(0.1)
    assert rig.actions == ["return"]
    move(rig, DETOUR[-1])
    rig.wait(1)
    assert rig.actions == ["return", "land"]


def test_a_route_that_gets_nowhere_is_given_up():
    rig = on_a_detour()
    rig.wait(25)
    assert rig.actions == ["return", "land"]


def test_a_route_waits_for_a_planner_that_died():
    rig = on_a_detour()
    rig.nodes.remove("bendy_ruler")
    rig.wait(3)
    rig.nodes.add("bendy_ruler")
    rig.wait(5)
    assert (rig.actions, rig.order.route) == (["return", "hold", "return"], DETOUR)


def test_with_no_planner_a_blocked_return_is_a_landing():
    rig = Rig()
    rig.nodes.remove("bendy_ruler")
    rig.ways(detour=DETOUR)
    rig.battery = 0.2
    rig.wait(5)
    assert rig.actions == ["land"]


def test_a_closing_way_home_warns_then_returns():
    rig = flying()
    rig.ways(direct_open=True, closing_in=50)
    rig.wait(5)
    assert (rig.actions, rig.said) == ([], "the way home closes in 50 s")
    rig.ways(direct_open=True, closing_in=10)
    rig.wait(1)
    assert rig.actions == ["return"]


def test_a_way_home_that_was_never_open_only_warns():
    rig = Rig({"autopilot_returns_straight": True})
    rig.ways(closing_in=0)
    rig.wait(5)
    assert rig.actions == []
    assert "would fly a blocked line" in rig.health.message


def test_the_autopilots_blocked_return_is_taken_round_unless_the_pilot_insists():
    rig = flying()
    rig.ways(detour=DETOUR)
    rig.mode("RTL", own_failsafe=True)
    rig.wait(2)
    assert (rig.actions, rig.order.route) == (["return"], DETOUR)
    rig.mode("RTL")
    rig.wait(10)
    assert (rig.actions, rig.vehicle.mode) == (["return"], "RTL")


def test_with_no_landed_state_the_height_above_home_tells_whether_it_flies():
    rig = Rig(phase=Phase.UNKNOWN)
    rig.bus.publish(topics.SITE, Site(home=(0.0, 0.0, 19.5)))
    rig.battery = 0.2
    rig.wait(5)
    assert rig.actions == []


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ({"failsafe.gcs_los.action": "land"}, "did you mean 'failsafe.gcs_loss.action'"),
        ({"failsafe.gcs_loss.action": "retrun"}, "did you mean 'return'"),
        ({"vehicle": "sub", "failsafe.gcs_loss.action": "return"}, "a sub cannot return"),
        ({"vehicle": "copter", "failsafe.leak.action": "surface"}, "a copter cannot surface"),
        ({"failsafe.battery_critical.level": 0.5}, "is above"),
    ],
)
def test_a_bad_policy_is_refused_at_the_start(chosen, words):
    with pytest.raises(InputError, match=words):
        Rig(chosen)


def test_a_row_can_change_in_flight():
    rig = flying()
    chosen = {"vehicle": "copter", "failsafe.gcs_loss.action": "disarm", "link_timeout": 1}
    rig.supervisor.configure(parameters(chosen))
    rig.senders = []
    rig.wait(2)
    assert rig.actions == ["disarm"]
