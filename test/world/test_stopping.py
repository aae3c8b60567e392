"""The stopping model, against what ArduCopter did in SITL."""

import pytest

from geofence_guard.world import stopping
from geofence_guard.world.vehicle import VehicleSettings

NO_DELAY = VehicleSettings(delay=0.0)


def stop(response, speed, braking):
    return speed * response.dead_time + abs(response.stop(speed, 0, 0, braking))


@pytest.mark.parametrize(("speed", "measured"), [(2, 1.64), (5, 6.83), (10, 23.5)])
def test_a_guided_stop_is_foreseen_a_little_long(speed, measured):
    response = stopping.horizontal(NO_DELAY)
    assert (
        measured < stop(response, speed, 2.5) < measured + 0.4 < response.stopping.distance(speed)
    )


@pytest.mark.parametrize(("speed", "measured"), [(2, 3.38), (5, 9.34), (10, 21.3)])
def test_a_stop_in_brake_mode_is_foreseen_a_little_long(speed, measured):
    assert measured < stop(stopping.hold(NO_DELAY), speed, NO_DELAY.full_lean) < 1.15 * measured


def test_speed_and_distance_are_inverses():
    model = stopping.vertical(NO_DELAY).stopping
    assert model.speed(model.distance(3.0)) == pytest.approx(3.0)
    assert model.speed(-1.0) == 0


def test_a_copter_brakes_no_harder_than_it_can_lean():
    assert stopping.horizontal(VehicleSettings(max_tilt=10.0)).acceleration < 1.8
