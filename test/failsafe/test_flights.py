"""The supervisor with the whole guard, on the built-in vehicle."""

import math

import pytest

from geofence_guard.sim.simulation import Simulation, simulate

FENCE = {
    "zones": [
        {"name": "field", "kind": "inclusion", "polygon": [[0, 0], [400, 0], [400, 300], [0, 300]]},
        {
            "name": "building",
            "kind": "exclusion",
            "polygon": [[250, 120], [320, 120], [320, 200], [250, 200]],
        },
    ]
}
HOME = (100, 160)


def fly(duration, start, *events, **vehicle):
    vehicle = {"start": start, "home": list(HOME), **vehicle}
    flight = simulate(
        {"duration": duration, "fence": FENCE, "vehicle": vehicle, "events": list(events)}
    )
    return flight, [each.action.value for each in flight.actions]


def test_a_lost_link_brings_the_vehicle_home_whatever_the_stack_commands():
    flight, actions = fly(
        90, [150, 100, 20], {"velocity": [0, -1, 0]}, {"t": 10.5, "gcs_link": False}
    )
    assert actions == ["return"]
    assert 14.5 <= flight.actions[0].t <= 15.6
    assert math.dist(flight.track[-1][1:], (*HOME, 0)) < 1


def test_a_start_outside_comes_in_first_and_then_goes_home():
    flight, actions = fly(120, [410, 50, 20])
    assert actions[0] == "return"
    assert next(each.t for each in flight.track if each.east < 400) < 20
    assert math.dist(flight.track[-1][1:3], HOME) < 3


def test_one_bad_fix_causes_no_action():
    flight, actions = fly(20, [380, 50, 20], {"t": 5, "glitch": [80, 0, 0]})
    assert actions == []
    assert any("jumped" in event.message for event in flight.events)


def test_a_sub_ignores_a_pulse_and_surfaces_on_a_leak():
    steps = [(2, True), (2.9, False), (10, True)]
    events = [{"t": t, "leak": {"bow": wet}} for t, wet in steps]
    flight, actions = fly(60, [100, 160, -10], *events, type="sub")
    assert actions == ["surface"]
    assert flight.actions[0].t == pytest.approx(15.15, abs=0.15)
    assert flight.track[-1].up > -1


@pytest.mark.parametrize("dies_at", [372, 378, 384])
def test_a_hold_for_a_dead_node_does_not_spoil_a_stop_at_the_fence(dies_at):
    vehicle = {"start": [330, 50, 20]}
    flying = Simulation(
        {"duration": 25, "fence": FENCE, "vehicle": vehicle, "events": [{"velocity": [8, 0, 0]}]}
    )
    while flying.vehicle.craft.position[0] < dies_at:
        flying.run(flying.bus.now + 0.1)
    flying.guard["leak_debounce"].step = lambda _now: None
    flight = flying.finish()
    assert flight.actions[0].action.value == "hold"
    assert max(each.east for each in flight.track) < 398.5


def test_a_zone_that_will_close_over_home_is_not_blamed_on_the_battery():
    over_home = {"kind": "exclusion", "circle": {"center": [100, 160], "radius": 20}}
    over_home["active_from"] = "2030-06-01T09:00:40Z"
    flight = simulate(
        {
            "duration": 10,
            "start_time": "2030-06-01T09:00:00Z",
            "fence": {"zones": [*FENCE["zones"], over_home]},
            "vehicle": {"start": [100, 160, 10]},
        }
    )
    assert flight.actions[0].cause == "way_home"
    assert flight.events_of("fault")[-1].message == "the way home is closing: no way will be clear"


def test_a_return_goes_round_what_the_lidar_has_seen():
    events = [{"goal": [160, 50, 20]}, {"t": 25, "gcs_link": False}]
    tower = {"circle": {"center": [130, 50], "radius": 8}}
    scenario = {"fence": FENCE, "vehicle": {"start": [100, 50, 20]}, "obstacles": [tower]}
    flight = simulate({"duration": 70, "events": events, **scenario})
    assert min(math.dist(each[1:3], (130, 50)) for each in flight.track) > 10
    assert math.dist(flight.track[-1][1:3], (100, 50)) < 3


def test_it_is_down_before_a_zone_opens_over_home():
    zones = [FENCE["zones"][0], FENCE["zones"][1] | {"active_from": "2030-06-01T09:02:00Z"}]
    scenario = {"fence": {"zones": zones}, "vehicle": {"start": [380, 160, 20], "home": [285, 160]}}
    flight = simulate({"duration": 120, "start_time": "2030-06-01T09:00:00Z", **scenario})
    assert flight.actions[0].cause == "way_home"
    assert next(each.t for each in flight.track if each.up < 0.1) < 120
