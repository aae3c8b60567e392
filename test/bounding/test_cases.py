"""What went wrong for people who fly, and what must happen instead."""

import cmath
import math

import numpy as np
import pytest

from geofence_guard.sim.simulation import simulate
from geofence_guard.wiring import topics
from geofence_guard.world.site import Site
from geofence_guard.world.state import Control
from test.bounding.rig import FIELD, SITE, Bench, Flight, box


def test_a_fast_copter_starts_braking_in_time():
    fast = {"drag": 0, "delay": 0.2, "limits": {"acceleration": 3}}
    flight = Flight((-300, 50, 20), [box(-400, 0, 400, 300)], {"max_speed": 30}, **fast)
    flight.fly(45, velocity=[30, 0, 0])

    east = flight.track[:, 0]
    assert 200 < east[flight.velocities[:, 0] > 29.5].max() <= 242
    assert 397.5 < east[-1] <= east.max() <= 398


def test_the_margin_is_kept_while_sliding_round_a_circle():
    flight = Flight(
        (0, 1, 20),
        [{"kind": "inclusion", "circle": {"center": [0, 0], "radius": 15}}],
        {"margin": 3},
    )
    for _ in range(600):
        push = cmath.rect(5, cmath.phase(complex(*flight.craft.position[:2])) + math.pi / 4)
        flight.fly(0.1, velocity=[push.real, push.imag, 0])

    assert np.hypot(*flight.track[:, :2].T).max() <= 12.1
    assert np.hypot(*flight.velocities[100:, :2].T).min() > 2


@pytest.mark.parametrize("command", [{"velocity": [0, 0, 1]}, {"position": [399, 50, 10]}])
def test_arming_inside_the_margin_moves_nothing_sideways_until_it_is_in_the_air(command):
    flight = Flight((399, 50, 0)).fly(12, **command)

    east, low = flight.track[:, 0], flight.track[:, 2] < 1
    assert np.abs(east[low] - 399).max() < 0.01
    assert np.abs(flight.velocities[:, 0]).max() <= 0.75
    assert east[-1] == pytest.approx(398, abs=0.1)


def test_arming_inside_the_margin_is_warned_of():
    flown = simulate(
        {"duration": 2, "fence": {"zones": [FIELD]}, "vehicle": {"start": [399, 50, 0]}}
    )
    assert flown.events_of("armed_in_margin")


def test_recovery_from_a_change_of_home_is_gentle():
    flight = Flight((100, 50, 90)).fly(2, velocity=[0, 0, 0])
    flight.bus.publish(topics.SITE, Site(home=(100.0, 50.0, -60.0)))
    flight.fly(10)

    assert max(math.hypot(*each.velocity) for each in flight.sent) <= 2.5
    assert flight.craft.velocity == pytest.approx((0, 0, -0.5), abs=0.05)


def test_a_target_on_the_ceiling_is_held_a_margin_below_it():
    flight = Flight((100, 50, 80), [FIELD | {"ceiling": 91.44}]).fly(15, position=[100, 50, 91.44])

    assert flight.sent[-1].position == pytest.approx((100, 50, 89.44))
    assert flight.track[:, 2].max() == pytest.approx(89.44, abs=0.1)


@pytest.mark.parametrize("control", Control)
def test_a_target_outside_is_clipped_whatever_the_mode(control):
    bench = Bench((380.0, 50.0, 20.0)).state(mode="HOLD", control=control)
    assert bench.ask(position=(450.0, 50.0, 20.0)).position == pytest.approx((398, 50, 20))


@pytest.mark.parametrize("hover_thrust", [0.0, 0.39 * 0.7, 0.39 * 1.3])
@pytest.mark.parametrize("thrust", [1.0, 0.39])
def test_a_roll_into_the_wall_keeps_the_climb_and_a_wrong_thrust_map_causes_no_fall(
    hover_thrust, thrust
):
    raw = {"thrust_is_climb_rate": False}
    flight = Flight((2.3, 50, 20), SITE, {"hover_thrust": hover_thrust}, yaw=90, limits=raw)
    flight.fly(8, attitude=[-25, 0, 90], thrust=thrust)

    assert flight.closest > 1.9
    assert flight.track[:, 2].min() > 19.9
    assert flight.craft.velocity[2] == pytest.approx(2.5 if thrust == 1 else 0, abs=0.1)
    assert all(each.thrust is None for each in flight.sent)


@pytest.mark.parametrize(("thrust", "climb"), [(1.0, 2.5), (0.5, 0.0), (0.0, -1.5)])
def test_a_roll_into_the_wall_keeps_a_thrust_that_is_a_climb_rate(thrust, climb):
    flight = Flight((2.3, 50, 20), yaw=90).fly(6, attitude=[-25, 0, 90], thrust=thrust)

    assert flight.closest > 1.9
    assert flight.craft.velocity[2] == pytest.approx(climb, abs=0.1)
    assert flight.sent[-1].yaw == pytest.approx(math.pi / 2)
