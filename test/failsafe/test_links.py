"""The ground link, RC, the autopilot link and the guard's own nodes."""

import pytest

from geofence_guard.world.events import Level
from geofence_guard.world.reports import MonitorReport
from geofence_guard.world.state import Heartbeat, Link, Phase, VehicleKind, VehicleState
from test.failsafe.rig import Rig


def lose_link_at_ten(rig, others=()):
    rig.until(10)
    rig.senders = list(others)


def test_a_healthy_flight_is_left_alone():
    rig = Rig()
    assert "waiting" in rig.health.message
    rig.until(60)
    assert (rig.actions, rig.said, rig.health.level) == ([], "", Level.OK)


@pytest.mark.parametrize("mode", ["GUIDED", "AUTO", "LOITER", "STABILIZE", "BRAKE"])
@pytest.mark.parametrize("phase", [Phase.UNDER_WAY, Phase.TAKEOFF, Phase.UNKNOWN])
def test_a_lost_link_returns_once_and_on_time_in_every_airborne_mode(mode, phase):
    rig = Rig(rc=Link.NEVER_HEARD, phase=phase)
    rig.mode(mode)
    lose_link_at_ten(rig)
    rig.until(30)
    assert rig.actions == ["return"]
    assert 15.0 <= rig.times[0] <= 15.1
    assert "return for gcs_loss" in rig.health.message


def test_a_gap_shorter_than_the_timeout_does_nothing():
    rig = Rig()
    lose_link_at_ten(rig)
    rig.until(14.8)
    rig.senders = [Heartbeat()]
    rig.until(30)
    assert rig.actions == []


@pytest.mark.parametrize(
    ("station", "companion"),
    [
        (Heartbeat(255, 190, 6), Heartbeat(255, 191, 18)),
        (Heartbeat(255, 190, 6), Heartbeat(255, 190, 18)),
        (Heartbeat(255, 190, 6), Heartbeat(255, 0, 6)),
        (Heartbeat(255, 230, 6), Heartbeat(255, 191, 6)),
        (Heartbeat(255, 230, 6), Heartbeat(255, 1, 6)),
        (Heartbeat(255, 190, 6), Heartbeat(1, 190, 6)),
    ],
)
def test_a_companion_cannot_hide_a_lost_ground_station(station, companion):
    rig = Rig()
    rig.senders = [station, companion]
    lose_link_at_ten(rig, [companion])
    rig.until(20)
    assert rig.times == [pytest.approx(15, abs=0.1)]
    assert f"hearing only {companion.system}.{companion.component}" in rig.said


def test_the_ground_station_can_be_named_by_component():
    rig = Rig({"gcs_component": 25})
    rig.senders = [Heartbeat(255, 25), Heartbeat()]
    lose_link_at_ten(rig, [Heartbeat()])
    rig.until(20)
    assert rig.actions == ["return"]


def test_a_station_with_another_id_is_never_heard_rather_than_healthy():
    rig = Rig()
    rig.senders = [Heartbeat(254)]
    rig.until(20)
    assert rig.actions == []
    assert rig.health == (Level.WARN, "gcs never heard (hearing only 254.190)")


def silence(rig, source):
    match source:
        case "gcs":
            rig.senders = []
        case "rc":
            rig.set(rc=Link.NEVER_HEARD)
        case "battery":
            rig.battery = float("nan")
        case "position":
            rig.motion = None
        case node:
            rig.nodes.remove(node)


@pytest.mark.parametrize(
    ("source", "action"),
    [("gcs", "return"), ("battery", "return"), ("position", "hold"), ("leak_debounce", "hold")],
)
def test_a_source_never_heard_only_warns_unless_it_is_required(source, action):
    optional, required = Rig(), Rig({"required": [source]})
    for rig in (optional, required):
        silence(rig, source)
        rig.until(8)
        assert f"{source} never heard" in rig.said
    assert (optional.actions, required.actions) == ([], [action])


def test_what_was_heard_only_before_arming_was_never_heard():
    rig = Rig(armed=False)
    lose_link_at_ten(rig)
    rig.until(11)
    rig.set(armed=True)
    rig.until(30)
    assert rig.actions == []
    assert "gcs never heard" in rig.said


def test_a_pilot_with_live_rc_is_only_warned_until_the_rc_goes_too():
    rig = Rig()
    rig.mode("LOITER")
    lose_link_at_ten(rig)
    rig.until(20)
    rig.mode("STABILIZE")
    rig.until(30)
    assert rig.actions == []
    assert "ground link lost" in rig.said
    rig.set(rc=Link.LOST)
    rig.until(31)
    assert rig.actions == ["return"]


def test_lost_rc_is_left_to_the_autopilot_unless_a_row_says_otherwise():
    plain, changed = Rig(), Rig({"failsafe.rc_loss": {"action": "land", "timeout": 2}})
    for rig in (plain, changed):
        rig.until(5)
        rig.set(rc=Link.LOST)
        rig.until(10)
        assert "RC lost" in rig.said
    assert (plain.actions, changed.actions) == ([], ["land"])
    assert changed.times == [pytest.approx(7.1, abs=0.1)]


def test_a_sub_surfaces_where_a_copter_returns_even_with_no_position():
    rig = Rig(kind=VehicleKind.SUB, position_ok=False, rc=Link.NEVER_HEARD)
    rig.motion = rig.motion._replace(uncertainty=float("inf"))
    lose_link_at_ten(rig)
    rig.until(20)
    assert rig.actions == ["surface"]


@pytest.mark.parametrize("what", ["bridge", "mavros"])
def test_a_lost_autopilot_link_is_a_fault_and_not_a_disarm_or_any_other_loss(what):
    rig = Rig()
    rig.until(5)
    flying = rig.vehicle
    if what == "bridge":
        rig.bridge_alive = False
    else:
        rig.vehicle = VehicleState(connected=False, armed=False, mode="")
    rig.until(6)
    assert rig.health.message == {"bridge": "the bridge is silent", "mavros": "no autopilot"}[what]
    rig.until(20)
    rig.vehicle, rig.bridge_alive, motion, rig.motion = flying, True, rig.motion, None
    rig.until(23)
    rig.motion = motion
    rig.until(30)
    assert rig.actions == []
    # The ground station was heard in this flight, and that is not forgotten.
    rig.senders = []
    rig.until(40)
    assert rig.actions == ["return"]


def test_a_hold_for_a_silence_that_proves_to_be_the_links_is_withdrawn():
    rig = Rig()
    rig.until(5)
    rig.motion, rig.obedient = None, False
    rig.until(7)
    assert rig.order.cause == "position_loss"
    rig.set(connected=False)
    rig.until(8)
    assert rig.order.action is None


def test_nothing_is_judged_before_an_autopilot_has_been_seen():
    rig = Rig(connected=False)
    rig.until(10)
    assert (rig.said, rig.health.message) == ("", "waiting for a vehicle")


def test_a_guard_started_in_the_air_gives_the_position_time_to_settle():
    rig = Rig(connected=False)
    for fields in ({}, {"connected": True}, {"position_ok": False}, {"position_ok": True}):
        rig.set(**fields)
        rig.wait(2)
    assert rig.actions == []


def test_a_dead_node_holds_then_lands():
    rig = Rig()
    rig.until(5)
    rig.nodes.remove("fence_checker")
    rig.until(30)
    assert rig.actions == ["hold", "land"]
    assert rig.times == pytest.approx([6.55, 16.55], abs=0.1)
    assert "fence_checker is silent" in rig.said


def test_a_node_that_is_only_late_is_named_and_no_more():
    rig = Rig()
    rig.until(5)
    rig.nodes.remove("bendy_ruler")
    rig.until(6)
    rig.nodes.add("bendy_ruler")
    rig.until(10)
    assert (rig.actions, rig.flight.events[0].message) == ([], "bendy_ruler is silent")


def test_a_node_that_comes_back_is_not_landed_for():
    rig = Rig()
    rig.until(5)
    rig.nodes.remove("bounding_monitor")
    rig.until(8)
    rig.nodes.add("bounding_monitor")
    rig.until(30)
    assert (rig.actions, rig.vehicle.mode) == (["hold"], "BRAKE")


def test_a_supervisor_that_stalled_does_not_blame_the_others():
    rig = Rig()
    rig.until(5)
    tick, rig.supervisor.tick = rig.supervisor.tick, lambda _now: None
    rig.bus.advance(20)
    rig.supervisor.tick = tick
    rig.until(30)
    assert rig.said == ""


def test_a_silent_commander_with_no_rc_holds_until_it_speaks_again():
    rig = Rig(rc=Link.NEVER_HEARD)
    rig.until(5)
    rig.monitor = MonitorReport(commander_silent=True)
    rig.until(15)
    assert (rig.actions, rig.vehicle.mode) == (["hold"], "BRAKE")
    rig.monitor = MonitorReport()
    rig.until(20)
    assert (rig.actions, rig.vehicle.mode) == (["hold"], "GUIDED")


def test_a_silent_commander_only_warns_a_pilot_with_rc():
    rig = Rig()
    rig.monitor = MonitorReport(commander_silent=True)
    rig.until(5)
    assert (rig.actions, rig.said) == ([], "setpoints stopped")
