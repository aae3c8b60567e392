"""The monitor flying the built-in vehicle."""

import numpy as np
import pytest

from benchmarks import hostile_flights
from geofence_guard.world.events import Level
from test.bounding.rig import BUILDING, FIELD, SITE, Flight, box

ROOFED = (FIELD, BUILDING | {"ceiling": 30})
FLOORED = (FIELD | {"floor": 10},)


@pytest.mark.parametrize("seed", [*range(9), 25, 49, 141, 228, 247, 294, 295, 433, 914, 1621])
def test_a_hostile_flight_stays_within_half_a_metre_of_the_margin(seed):
    assert hostile_flights.fly(seed).closest >= 1.5


def test_head_on_it_slows_late_and_rests_on_the_margin_with_one_event():
    flight = Flight((300, 50, 20)).fly(25, velocity=[10, 0, 0])

    assert 400 - flight.track[flight.velocities[:, 0] > 9.8, 0].max() <= 34
    assert 397.5 < flight.craft.position[0] <= flight.track[:, 0].max() <= 398
    assert flight.said() == ["held back from the edge of field"]
    assert flight.events[0].level is Level.OK


def test_it_slides_along_an_edge_without_chatter_or_creep():
    flight = Flight((390, 20, 20), noise=0.1).fly(15, velocity=[4, 4, 0])
    flight.sent.clear()
    flight.fly(30)

    across, along = np.array([each.velocity[:2] for each in flight.sent]).T
    assert np.abs(across).max() < 0.15
    assert along == pytest.approx(4)
    assert flight.track[-300:, 0] == pytest.approx(397.9, abs=0.15)


@pytest.mark.parametrize("speed", [1, 3])
def test_safe_flight_in_a_small_field_is_untouched(speed):
    flight = Flight((7, 7, 5), [box(0, 0, 26, 26, ceiling=12)])
    for east, north in ((1, 0), (0, 1), (-1, 0), (0, -1)) * 2:
        flight.fly(12 / speed, velocity=[east * speed, north * speed, 0])
    assert not flight.events


@pytest.mark.parametrize(
    ("start", "command"),
    [
        ((200, 117, 20), {"velocity": [10, 0, 0]}),
        ((200, 160, 33), {"velocity": [8, 0, 0]}),
        ((370, 50, 20), {"position": [395, 60, 30]}),
        ((100, 50, 20), {"position": [110, 50, 20], "velocity": [1, 0, 0]}),
        ((100, 50, 20), {"velocity": [3, 0, 0], "acceleration": [0.1, 0, 0]}),
        ((100, 50, 20), {"acceleration": [0.5, 0, 0.1]}),
        ((100, 50, 20), {"attitude": [0, 15, 0], "thrust": 0.6}),
    ],
)
def test_a_safe_command_passes_in_its_own_form(start, command):
    flight = Flight(start, ROOFED).fly(12, **command)
    assert not flight.events
    assert len(set(flight.sent)) == 1


def test_a_safe_thrust_passes_and_teaches_the_map_that_reads_later_ones():
    flight = Flight((380, 50, 30), limits={"thrust_is_climb_rate": False})
    flight.fly(3, attitude=[0, 0, 0], thrust=0.39)
    assert not flight.events
    flight.fly(10, attitude=[0, 20, 0], thrust=0.39).fly(4, attitude=[0, 20, 0], thrust=0.5)
    assert flight.craft.velocity[2] > 2


def test_a_form_comes_back_once_it_has_been_safe_and_steady_for_a_while():
    flight = Flight((390, 50, 20)).fly(8, attitude=[0, 15, 0], thrust=0.5)
    assert flight.sent[-1].velocity
    flight.fly(10, attitude=[0, -15, 0], thrust=0.5)
    assert flight.sent[-1].attitude


def test_a_target_behind_a_zone_is_not_flown_to_through_it():
    flight = Flight((220, 160, 20)).fly(20, position=[380, 160, 20])
    assert flight.closest > 1.7
    assert flight.craft.position == pytest.approx((248, 160, 20), abs=0.1)


def test_a_roof_is_a_floor_from_above_and_a_wall_from_beside():
    flight = Flight((260, 160, 40), ROOFED).fly(10, velocity=[0, 0, -3])
    assert flight.craft.position[2] == pytest.approx(32.15, abs=0.1)
    flight.fly(15, velocity=[-3, 0, -3]).fly(20, velocity=[5, 0, 0])
    assert flight.craft.position[0] == pytest.approx(247.85, abs=0.1)
    assert flight.closest > 1.7


def test_the_hidden_edge_of_a_union_causes_no_braking():
    zones = [box(0, 0, 100, 100), box(80, 0, 200, 100)]
    flight = Flight((50, 50, 20), zones, {"union": True}, wind=[0, 0])
    assert not flight.fly(12, velocity=[8, 0, 0]).events


def test_it_takes_off_through_a_floor_is_then_held_above_it_and_can_land():
    flight = Flight((100, 50, 0), FLOORED).fly(10, velocity=[0, 0, 2])
    assert flight.track[:, 2].max() > 15
    assert flight.fly(12, velocity=[0, 0, -2]).craft.position[2] == pytest.approx(12.15, abs=0.1)
    assert flight.fly(26, pilot_mode="LAND").craft.landed


def test_from_outside_it_comes_in_gently_and_not_through_another_zone():
    zones = (FIELD, box(402, 40, 406, 60, "exclusion"))
    blocked = Flight((412, 50, 20), zones).fly(15, velocity=[0, 0, 0])
    free = Flight((404, 80, 20), zones).fly(20, velocity=[3, 0, 0])

    assert blocked.track[:, 0].min() > 407.8
    assert np.abs(free.velocities).max() < 0.75
    assert free.craft.position == pytest.approx((398, 80, 20), abs=0.2)


def test_a_command_from_outside_cannot_carry_through_the_field():
    flight = Flight((-40, 50, 20), [box(0, 0, 20, 100)]).fly(20, velocity=[10, 0, 0])
    assert 17.5 < flight.track[:, 0].max() <= 18


@pytest.mark.parametrize("real", [0.8, 1.7])
def test_weak_brakes_are_announced_and_allowed_for(real):
    flight = Flight((250, 50, 20), SITE, {"acceleration": 2.5}, limits={"acceleration": real})
    flight.fly(40, velocity=[10, 0, 0])

    assert len(flight.said("weak_braking")) == 1
    assert flight.health.level is Level.WARN
    assert flight.closest > 1.5


def test_brakes_that_prove_sound_are_trusted_again():
    flight = Flight((100, 50, 20))
    flight.guard.monitor.tracker.brakes.strength = 0.5
    flight.fly(5, velocity=[8, 0, 0]).fly(5, velocity=[0, 0, 0])
    assert flight.health.level is Level.OK


@pytest.mark.parametrize(("wind", "watch"), [([-8, 0], True), ([0, 0], False)])
def test_a_headwind_is_not_taken_for_weak_brakes_and_the_watch_can_be_off(wind, watch):
    told = {"watch_braking": watch, "acceleration": 2.5 if watch else 6}
    flight = Flight((100, 50, 20), SITE, told, wind=wind).fly(4).fly(8, velocity=[5, 0, 0])
    assert not flight.said("weak_braking")


def test_an_acceleration_is_held_to_the_speed_limit():
    flight = Flight((20, 50, 20), SITE, {"max_speed": 5}).fly(12, acceleration=[2, 0, 0])
    assert 4.8 < flight.velocities[-1, 0] <= flight.velocities[:, 0].max() < 5.3


def test_a_sub_keeps_its_depth_and_its_walls():
    flight = Flight((10, 10, -5), [box(0, 0, 20, 20, floor=-12)], type="sub")
    flight.fly(25, velocity=[1, 0, -1])
    assert flight.closest > 1.8
    assert flight.craft.position == pytest.approx((17.85, 10, -9.85), abs=0.2)
