"""Modes that take no setpoints, under the whole guard."""

import numpy as np
import pytest

from geofence_guard.sim.simulation import Simulation
from geofence_guard.wiring import topics
from geofence_guard.world.actions import Action
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.state import Control
from test.bounding.rig import FIELD, SITE, Bench


def flown(start, seconds, zones=SITE, events=(), **first):
    events = [{"t": 0, **first}, *events]
    scenario = {"fence": {"zones": list(zones)}, "vehicle": {"start": start}, "events": events}
    simulation = Simulation({"duration": seconds, **scenario})
    flight = simulation.finish()
    closest = flight.fence.distances(np.array(flight.track)[:, 1:]).min()
    return closest, [action for _, action, _ in flight.actions], simulation.vehicle.craft


@pytest.mark.parametrize(
    ("start", "sticks"),
    [([330, 50, 20], [1, 0, 0]), ([390, 50, 20], [1, 0, 0]), ([100, 50, 85], [0, 0, 1])],
)
def test_full_stick_that_is_never_let_go_stays_inside(start, sticks):
    closest, actions, _ = flown(start, 40, pilot_mode="LOITER", sticks=sticks)
    assert closest > 0.5
    assert set(actions) == {Action.HOLD}


def test_the_pilot_gets_the_mode_back_and_can_fly_away():
    away = [{"t": 20, "sticks": [-1, 0, 0]}]
    *_, craft = flown([380, 50, 20], 35, events=away, pilot_mode="LOITER", sticks=[1, 0, 0])
    assert craft.mode == "LOITER"
    assert craft.position[0] < 380


@pytest.mark.parametrize("sticks", [[-1, 0, 0], [0, 1, 0], [0, 0, 0]])
def test_flying_away_or_along_or_hovering_in_the_margin_triggers_nothing(sticks):
    assert not flown([399, 50, 20], 8, pilot_mode="LOITER", sticks=sticks)[1]


def test_a_take_off_inside_the_margin_triggers_nothing():
    assert not flown([399, 50, 0], 8, pilot_mode="LOITER", sticks=[0, 0, 1])[1]


def test_a_mission_that_keeps_the_margin_flies_uninterrupted():
    mission = [[397, 10, 20], [397, 60, 20], [340, 3, 20], [340, 60, 20]]
    _, actions, craft = flown([330, 10, 20], 55, [FIELD], mission=mission, pilot_mode="AUTO")
    assert not actions
    assert craft.position == pytest.approx(mission[-1], abs=1)


@pytest.mark.parametrize(
    "mission", [[[450, 50, 20]], [[380, 50, 20], [450, 50, 20]], [[330, 50, 150]]]
)
def test_a_mission_that_leaves_the_fence_is_held_inside(mission):
    closest, actions, _ = flown([330, 50, 80], 45, mission=mission, pilot_mode="AUTO")
    assert closest > 0.5
    assert actions[0] is Action.HOLD


def test_only_a_mission_excuses_a_fast_approach_and_a_lost_position_predicts_nothing():
    bench = Bench((392.0, 50.0, 20.0), moving=(4.0, 0.0, 0.0))
    bench.tell(topics.MISSION, ((397.0, 50.0, 20.0),))
    assert not bench.state(control=Control.MISSION).reports[-1].predicted_breach
    assert bench.state(control=Control.PILOT).reports[-1].predicted_breach == "field"
    assert not bench.state(control=Control.PILOT, position_ok=False).reports[-1].predicted_breach


@pytest.mark.parametrize("vehicle", ["copter", "rover"])
def test_the_zone_is_named_and_an_unknown_mission_excuses_nothing(vehicle):
    bench = Bench((245.0, 160.0, 20.0), moving=(5.0, 0.0, 0.0), vehicle=vehicle)
    assert not bench.state(control=Control.RETURN).reports[-1].predicted_breach
    assert bench.state(control=Control.MISSION).reports[-1].predicted_breach == "building"


@pytest.mark.parametrize(("east", "held"), [(450.0, True), (396.0, False)])
def test_a_target_sent_straight_to_the_autopilot_is_held_only_if_it_is_outside(east, held):
    scenario = {"fence": {"zones": [FIELD]}, "vehicle": {"start": [330, 50, 20]}}
    simulation = Simulation({"duration": 20, **scenario})
    simulation.vehicle.craft.command(Setpoint(position=(east, 50.0, 20.0)))
    flight = simulation.finish()
    assert bool(flight.actions) == held
    assert 385 < max(each.east for each in flight.track) < 398.5


@pytest.mark.parametrize("stick", [0.04, 0.2, 0.3])
def test_a_light_stick_does_not_ratchet_through_the_fence_and_letting_go_ends_the_hold(stick):
    let_go = [{"t": 60, "sticks": [-0.1, 0, 0]}]
    closest, actions, craft = flown(
        [394, 50, 20], 66, events=let_go, pilot_mode="LOITER", sticks=[stick, 0, 0]
    )
    assert closest > 0.5
    assert (set(actions), craft.mode) == ({Action.HOLD}, "LOITER")


@pytest.mark.parametrize("seen", [True, False])
@pytest.mark.parametrize(
    ("kind", "up", "mode", "sticks"),
    [
        ("sub", -5, "POSHOLD", [1, 0, 0]),
        ("sub", -11, "POSHOLD", [0, 0, -1]),
        ("copter", 20, "LOITER", [1, 0, 0]),
    ],
)
def test_a_held_stick_stays_inside_whether_it_is_seen_or_not(kind, up, mode, sticks, seen):
    push = [{"pilot_mode": mode, "sticks": sticks}, *[{"rc_channels": []}] * (not seen)]
    vehicle = {"type": kind, "start": [390, 50, up]}
    scenario = {"fence": {"zones": [FIELD | {"floor": -15}]}, "vehicle": vehicle, "events": push}
    flight = Simulation({"duration": 70, **scenario}).finish()
    assert flight.distances().min() > 0.3
    assert {taken.action for taken in flight.actions} == {Action.HOLD}


def test_a_stick_mode_is_not_handed_back_without_rc():
    lost = [{"t": 3, "rc_link": False}]
    closest, _, craft = flown([350, 50, 20], 40, events=lost, pilot_mode="LOITER", sticks=[1, 0, 0])
    assert (closest > 1, craft.mode) == (True, "BRAKE")


def test_working_the_throttle_does_not_end_a_hold_against_full_stick():
    events = [{"t": t, "sticks": [1, 0, 0.1 if t % 12 else -0.1]} for t in range(6, 60, 6)]
    closest, _, _ = flown(
        [385, 50, 20], 60, events=events, pilot_mode="LOITER", sticks=[1, 0, -0.1]
    )
    assert closest > 2
