"""Who wins: causes against each other, the pilot, the autopilot and a restart."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from geofence_guard.failsafe.arbiter import SEVERITY
from geofence_guard.guard.deputy import SILENT, FenceCheckerWithDeputy
from geofence_guard.wiring import topics
from geofence_guard.wiring.sensor_topics import SENSOR_STATUS
from geofence_guard.world.actions import Action
from geofence_guard.world.obstacles import SensorReport
from geofence_guard.world.reports import FenceReport, LeakReport, MonitorReport
from geofence_guard.world.state import Control, Heartbeat, Link, Phase, VehicleKind
from test.failsafe.rig import Rig
from test.failsafe.test_causes import BREACH, DETOUR, flying, on_a_detour


def test_the_fence_fights_neither_the_pilot_nor_the_battery():
    rig = flying()
    rig.fence = BREACH
    rig.wait(3)
    rig.mode("LOITER")
    rig.wait(17)
    assert (rig.actions, rig.vehicle.mode) == (["return"], "LOITER")
    assert "the pilot chose LOITER" in rig.said
    rig.battery = 0.05
    rig.wait(30)
    assert (rig.actions, rig.vehicle.mode) == (["return", "land"], "LAND")


def test_a_new_breach_acts_again_after_a_takeover():
    rig = flying()
    rig.fence = BREACH
    rig.wait(1)
    rig.mode("LOITER")
    for rig.fence in (FenceReport("ok"), BREACH):
        rig.wait(5)
    assert rig.actions == ["return", "return"]


def test_sticks_do_not_end_a_return_but_a_mode_switch_does():
    rig = flying(rc_channels=(2000, 1500))
    rig.fence = BREACH
    rig.wait(0.9)
    rig.set(rc_channels=(1500, 1500))
    rig.wait(3)
    assert rig.order.action is Action.RETURN
    rig.mode("LOITER")
    rig.wait(0.2)
    assert rig.order.action is None


def test_a_row_can_deny_a_takeover():
    rig = flying({"failsafe.battery_critical.takeover": False})
    rig.battery = 0.05
    rig.wait(1)
    rig.mode("LOITER")
    rig.wait(1)
    assert rig.vehicle.mode == "LAND"


def test_a_flapping_cause_asks_once_even_after_a_takeover():
    rig = flying()
    for count in range(40):
        rig.fence = FenceReport("margin") if count % 2 else BREACH
        rig.wait(1)
        if count == 20:
            rig.mode("LOITER")
    assert rig.actions == ["return"]


@pytest.mark.parametrize(("mode", "phase"), [("LAND", Phase.UNDER_WAY), ("AUTO", Phase.LANDING)])
def test_a_low_battery_during_a_landing_is_logged_and_asks_for_no_climb(mode, phase):
    rig = flying(phase=phase)
    rig.mode(mode)
    rig.wait(1)
    rig.battery = 0.2
    rig.wait(10)
    assert (rig.actions, rig.said) == ([], "battery low: 20%")


@pytest.mark.parametrize("vehicle", [{"phase": Phase.GROUND}, {"armed": False}])
def test_no_flight_starts_from_the_ground(vehicle):
    rig = flying(**vehicle)
    rig.senders, rig.battery, rig.fence = [], 0.2, BREACH
    rig.wait(20)
    assert rig.actions == []


def test_a_disarm_ends_the_order_and_the_next_flight_starts_afresh():
    rig = flying()
    rig.battery = 0.2
    rig.wait(1)
    rig.battery = 0.9
    for armed in (False, True):
        rig.set(armed=armed)
        rig.wait(5)
        assert rig.order.action is None


@pytest.mark.parametrize("mode", ["LAND", "BRAKE"])
def test_the_autopilots_own_failsafe_stands_and_what_was_due_is_told(mode):
    rig = flying()
    rig.senders = []
    rig.wait(4)
    rig.mode(mode, own_failsafe=True)
    rig.wait(10)
    assert (rig.vehicle.mode, rig.order.action, rig.order.withheld) == (mode, None, Action.RETURN)


def test_the_autopilots_return_gives_way_to_a_landing_but_not_to_a_hold():
    rig = flying()
    rig.mode("RTL", own_failsafe=True)
    rig.nodes.remove("bendy_ruler")
    rig.wait(5)
    assert rig.vehicle.mode == "RTL"
    rig.battery = 0.05
    rig.wait(1)
    assert rig.vehicle.mode == "LAND"


@pytest.mark.parametrize(("mode", "left"), [("RTL", Action.RETURN), ("LAND", None)])
def test_an_autopilot_that_acts_just_after_the_guard_causes_no_second_order(mode, left):
    rig = flying()
    rig.senders, rig.obedient = [], False
    rig.wait(5.2)
    rig.mode(mode, own_failsafe=True)
    rig.wait(10)
    assert (rig.flight.actions[0].action, rig.order.action) == (Action.RETURN, left)
    assert len([each for each in rig.flight.events if each.kind == "action"]) == 1


def test_a_restart_does_not_undo_a_takeover():
    rig = flying()
    rig.battery, rig.fence = 0.2, BREACH
    rig.wait(1)
    rig.mode("LOITER")
    rig.wait(1)
    rig.restart()
    rig.wait(20)
    assert (rig.actions, rig.vehicle.mode) == (["return"], "LOITER")


def test_a_restart_carries_on_along_a_route():
    rig = on_a_detour()
    before = rig.order
    rig.restart()
    rig.wait(5)
    assert rig.order == before
    assert before.route == DETOUR


def test_a_restart_still_knows_that_there_was_a_ground_station():
    rig = flying()
    rig.senders = []
    rig.wait(2)
    rig.restart()
    rig.wait(6)
    assert rig.actions == ["return"]


class Flights(RuleBasedStateMachine):
    """Random causes, takeovers and restarts. Each new order is judged as it is given."""

    @initialize(kind=st.sampled_from([VehicleKind.COPTER, VehicleKind.SUB]))
    def start(self, kind):
        self.rig = Rig(kind=kind)
        self.standing = self.rig.order
        self.quiet = False
        self.rig.bus.tap(self.judge)
        self.rig.wait(1)

    def judge(self, _now, topic, order):
        if topic is not topics.ORDER or order.serial == self.standing.serial:
            return
        before, self.standing, vehicle = self.standing, order, self.rig.vehicle
        if order.action is None:
            return
        assert not self.quiet, "fought the pilot"
        assert order.action is not before.action, "asked twice"
        assert vehicle.armed
        assert vehicle.phase is not Phase.GROUND, "started a flight"
        assert vehicle.control is not Control.LAND, "undid a landing"
        if order.action is Action.RETURN:
            assert vehicle.position_ok, "returned on a bad position"
            assert vehicle.kind is not VehicleKind.SUB
            assert not (vehicle.own_failsafe and vehicle.control is Control.HOLD)
        if before.action and order.cause != "position_loss":
            assert SEVERITY[order.action] > SEVERITY[before.action], "a lesser cause won"

    def settle(self):
        self.rig.wait(0.2)

    @rule(
        change=st.sampled_from(
            [
                *(("senders", each) for each in ([], [Heartbeat()])),
                *(("battery", each) for each in (0.9, 0.2, 0.05)),
                *(("fence", each) for each in (BREACH, FenceReport("ok"))),
                *(("leak", LeakReport(each)) for each in ((), ("bow",))),
                *(("monitor", MonitorReport(predicted_breach=each)) for each in ("", "field")),
            ]
        ),
        seconds=st.sampled_from([0.2, 1, 6]),
    )
    def cause(self, change, seconds):
        setattr(self.rig, *change)
        self.rig.wait(seconds)

    @rule(
        fields=st.sampled_from(
            [
                *({"position_ok": each} for each in (True, False)),
                *({"rc": each} for each in (Link.UP, Link.LOST)),
                *({"phase": each} for each in (Phase.GROUND, Phase.UNDER_WAY)),
                *({"armed": each} for each in (True, False)),
            ]
        )
    )
    def vehicle(self, fields):
        self.announce(lambda: self.rig.set(**fields))

    @rule()
    def a_node_dies_or_comes_back(self):
        self.rig.nodes ^= {"fence_checker"}
        self.rig.wait(2)

    @rule(mode=st.sampled_from(["RTL", "LAND", "BRAKE"]))
    def autopilot_failsafe(self, mode):
        # That ends what the guard had set, so asking again is a new request.
        self.standing = self.standing._replace(action=None)
        self.announce(lambda: self.rig.mode(mode, own_failsafe=True))

    @rule(mode=st.sampled_from(["LOITER", "STABILIZE"]), restart=st.booleans())
    def pilot_takes_over(self, mode, restart):
        rig = self.rig
        rig.wait(12)  # Every present cause has begun by now.
        if mode == rig.vehicle.mode or rig.vehicle.phase is Phase.GROUND:
            return
        self.announce(lambda: rig.mode(mode))
        self.quiet = True
        if restart:
            rig.restart()
        rig.wait(12)
        self.quiet = False
        assert rig.vehicle.mode == mode

    @rule()
    def restart(self):
        self.rig.restart()
        self.rig.wait(1)

    def announce(self, change):
        """Tell the supervisor at once, as the bridge does."""
        change()
        self.rig.bus.publish(topics.VEHICLE, self.rig.vehicle)
        self.settle()

    @invariant()
    def nothing_is_ordered_while_disarmed(self):
        assert self.rig.vehicle.armed or self.rig.order.action is None


TestFlights = Flights.TestCase
TestFlights.settings = settings(max_examples=40, stateful_step_count=25)


def unattended_return():
    rig = flying(rc=Link.NEVER_HEARD)
    rig.senders = []
    rig.wait(6)
    return rig


def test_software_cannot_cancel_a_failsafe_while_nobody_is_there():
    rig = unattended_return()
    rig.mode("GUIDED")
    rig.wait(1)
    assert (rig.vehicle.mode, "the software chose GUIDED" in rig.said) == ("RTL", True)


def test_a_pilot_is_not_taken_for_the_autopilot_while_its_failsafe_flag_stays_up():
    rig = flying(own_failsafe=True)
    rig.battery = 0.05
    rig.wait(1)
    rig.set(own_failsafe=True)
    rig.wait(1)
    rig.mode("RTL", own_failsafe=True)
    rig.wait(10)
    assert rig.vehicle.mode == "RTL"


def test_a_takeover_does_not_silence_what_was_only_a_warning():
    rig = Rig()
    rig.nodes.remove("leak_debounce")
    rig.wait(5)
    rig.mode("LOITER")
    rig.wait(1)
    rig.nodes.remove("bounding_monitor")
    rig.wait(3)
    assert rig.actions == ["hold"]


def test_braking_a_pilot_who_has_no_ground_link_does_not_send_the_vehicle_home():
    rig = Rig()
    rig.mode("LOITER")
    rig.wait(2)
    rig.senders = []
    rig.wait(8)
    for rig.monitor in (MonitorReport(predicted_breach="field"), MonitorReport()):
        rig.wait(5)
    assert (rig.actions, rig.vehicle.mode) == (["hold"], "LOITER")


@pytest.mark.parametrize("upset", ["restart", "link drop"])
def test_a_takeover_from_a_lost_link_outlasts_an_upset(upset):
    rig = flying()
    rig.senders = []
    rig.wait(6)
    rig.mode("AUTO")
    rig.wait(1)
    if upset == "restart":
        rig.restart()
    else:
        for connected in (False, True):
            rig.set(connected=connected)
            rig.wait(4)
    rig.wait(20)
    assert (rig.actions, rig.vehicle.mode) == (["return"], "AUTO")


def test_a_flapping_position_toggles_nothing_and_ends_in_a_landing():
    rig = unattended_return()
    for _ in range(8):
        for ok, seconds in ((False, 1.5), (True, 0.3)):
            rig.set(position_ok=ok)
            rig.wait(seconds)
    assert rig.actions == ["return", "hold", "land"]


def test_a_mode_change_on_the_ground_ends_the_order():
    rig = flying()
    rig.fence = BREACH
    rig.wait(1)
    rig.fence = FenceReport("ok")
    rig.set(phase=Phase.GROUND)
    rig.mode("LOITER")
    rig.wait(1)
    assert rig.order.action is None


def test_a_fixed_wing_is_given_no_route_and_its_return_is_left_alone():
    rig = flying(kind=VehicleKind.PLANE)
    rig.ways(detour=DETOUR)
    rig.mode("RTL")
    rig.wait(5)
    assert (rig.actions, "return is blocked" in rig.said) == ([], True)


def test_a_blocked_line_is_not_flown_because_the_answer_went_stale():
    rig = flying()
    rig.ways(detour=DETOUR)
    rig.wait(1)
    rig._way_home.answer, rig.battery = None, 0.2
    rig.wait(1)
    assert rig.order.route == DETOUR


def test_a_wet_test_on_the_bench_leaves_no_fault_behind():
    rig = flying(armed=False, kind=VehicleKind.SUB)
    for rig.leak in (LeakReport(("bow",)), LeakReport()):
        rig.wait(5)
    assert rig.health.message == "no fault"


def test_a_deputy_holds_then_lands_for_a_supervisor_that_stays_silent():
    rig = flying()
    deputy = rig.bus.add(FenceCheckerWithDeputy(rig.bus, rig.parameters))
    rig.wait(5)
    rig.supervisor.tick = lambda _now: None
    rig.wait(1)
    assert (deputy.health(rig.bus.now).message, rig.actions) == (SILENT, [])
    rig.wait(15)
    assert rig.actions == ["hold", "land"]


@pytest.mark.parametrize(("leaking", "standing"), [(("bow",), Action.SURFACE), ((), None)])
def test_a_leak_outlasts_the_surfacing_and_a_lost_link_does_not(leaking, standing):
    rig = flying(kind=VehicleKind.SUB)
    rig.leak, senders, rig.senders = LeakReport(leaking), rig.senders, []
    rig.wait(6)
    rig.set(mode="ALT_HOLD", control=Control.PILOT)
    rig.leak, rig.senders = LeakReport(), senders
    rig.wait(5)
    assert (rig.actions, rig.order.action) == (["surface"], standing)
    assert "the pilot chose" not in rig.said


def test_the_fence_still_holds_a_sub_that_is_driven_home_on_the_surface():
    rig = flying(kind=VehicleKind.SUB)
    rig.leak = LeakReport(("bow",))
    rig.wait(1)
    rig.set(mode="ALT_HOLD", control=Control.PILOT)
    rig.monitor = MonitorReport(predicted_breach="pond")
    rig.wait(5)
    assert rig.actions == ["surface", "hold"]
    rig.monitor = MonitorReport()
    rig.wait(5)
    assert rig.actions == ["surface", "hold", "surface"]


@pytest.mark.parametrize(("probe", "times"), [("bow", 1), ("stern", 2)])
def test_a_leak_that_was_overruled_acts_again_only_at_another_probe(probe, times):
    rig = flying(kind=VehicleKind.SUB)
    rig.leak = LeakReport(("bow",))
    rig.wait(1)
    rig.mode("GUIDED")
    rig.leak = LeakReport()
    rig.wait(5)
    rig.restart()
    rig.wait(2)
    rig.leak = LeakReport((probe,))
    rig.wait(1)
    assert rig.actions == ["surface"] * times


@pytest.mark.parametrize(("seconds", "action"), [(2, "land"), (20, "return")])
def test_what_a_dead_planner_saw_blocks_the_return_only_for_a_while(seconds, action):
    rig = Rig({"failsafe.node_loss.action": "warn"})
    rig.ways(direct_open=True)
    rig.bus.publish(SENSOR_STATUS, SensorReport(block_return=True))
    rig.wait(2)
    rig.nodes.remove("bendy_ruler")
    rig.wait(seconds)
    rig.battery = 0.2
    rig.wait(1)
    assert rig.actions == [action]
