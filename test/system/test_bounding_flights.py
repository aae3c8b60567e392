"""The monitor against a real MAVROS and ArduCopter. Run with -s to see the figures."""

import cmath
import math
import random
import statistics

import pytest

from geofence_guard.wiring import topics
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.vectors import from_euler
from test.system.sites import box

WEST, SOUTH, EAST, NORTH = -10, -60, 190, 60
FIELD = [box(WEST, SOUTH, EAST, NORTH, ceiling=60)]
TURNING_TIME = 240


@pytest.fixture
def copter(fly):
    """The supervisor is told to bear with a busy machine, since only the monitor is on trial."""

    def start(at, autopilot=None, **parameters):
        patient = {f"failsafe.{cause}.timeout": 20.0 for cause in ("node_loss", "position_loss")}
        flight = fly("copter", FIELD, at=at, autopilot=autopilot, parameters=patient | parameters)
        flight.wait(2)
        assert flight.gcs.mode == "GUIDED"
        return flight

    return start


def inside(point):
    return min(point.east - WEST, EAST - point.east, point.north - SOUTH, NORTH - point.north)


def wind(speed):
    """Toward the east."""
    return {"SIM_WIND_SPD": speed, "SIM_WIND_DIR": 270, "SIM_WIND_T": 1}


def lean_east(degrees, thrust):
    return Setpoint(attitude=from_euler(0.0, math.radians(degrees), 0.0), thrust=thrust)


def until_at_rest_by_the_fence(flight):
    flight.until(lambda: flight.truth.east > EAST - 6 and flight.truth.speed < 0.2, 90, "a stop")
    flight.wait(4)
    return min(map(inside, flight.track))


def test_head_on_it_slows_late_and_rests_on_the_margin(copter):
    flight = copter(at=(70, 0, 20))
    flight.push(east=10.0)
    closest = until_at_rest_by_the_fence(flight)

    slows = EAST - max(each.east for each in flight.track if each.speed > 9.8)
    rests = inside(flight.truth)
    print(f"FIGURE head-on: slows at {slows:.1f} m, closest {closest:.2f}, rests at {rests:.2f}")
    assert slows <= 34
    assert closest >= 1.5
    assert abs(rests - 2) <= 0.5
    assert not flight.actions


@pytest.mark.parametrize("mode", ["BRAKE", "RTL", "LAND"])
def test_a_change_of_mode_late_in_a_stop_stays_inside(copter, mode):
    flight = copter(at=(110, 0, 40))
    flight.push(east=10.0)
    flight.until(lambda: flight.truth.east > EAST - 6, 60, "the end of the stop")
    flight.gcs.set_mode(mode)
    flight.wait(7)
    closest = min(map(inside, flight.track))
    print(f"FIGURE {mode} 6 m from the fence: closest {closest:.2f}")
    assert closest > 1


@pytest.mark.parametrize("blowing", [0, 8])
@pytest.mark.parametrize("speed", [8, 15])
def test_turning_commands_stay_inside(copter, speed, blowing):
    # SITL's stock pack runs low in about this time, and the guard would rightly return.
    flight = copter(at=(0, 0, 20), autopilot=wind(blowing) | {"BATT_CAPACITY": 10_000})
    rng, course = random.Random(1), 0.0
    while flight.truth.t - flight.track[0].t < TURNING_TIME:
        flight.push(speed * math.cos(course), speed * math.sin(course))
        flight.wait(rng.uniform(1, 7))
        before, now = flight.track[-5], flight.truth
        course = cmath.phase(complex(now.east - before.east, now.north - before.north))
        course += math.radians(rng.choice((0, 46, -46, 90, -90, rng.uniform(0, 360))))

    closest = min(map(inside, flight.track))
    mean = statistics.mean(each.speed for each in flight.track)
    print(f"FIGURE turning {speed} m/s, wind {blowing}: closest {closest:.2f} m, mean {mean:.2f}")
    assert closest > 0
    assert not flight.actions
    if mean < 5.4:
        pytest.xfail(f"inside, but at a mean of {mean:.2f} m/s where the aim is 5.4")


@pytest.mark.parametrize("blowing", [0, 8])
@pytest.mark.parametrize(
    "setpoint",
    [Setpoint(acceleration=(1.0, 0.0, 0.0)), lean_east(20, 0.5)],
    ids=["acceleration", "attitude"],
)
def test_forms_that_ardupilot_does_not_limit_stay_inside(copter, setpoint, blowing, request):
    flight = copter(at=(78, 0, 20), autopilot=wind(blowing))
    flight.stream(topics.CMD_OTHER, setpoint)
    closest = until_at_rest_by_the_fence(flight)

    fastest = max(each.speed for each in flight.track)
    print(f"FIGURE {request.node.callspec.id}: from {fastest:.1f} m/s, closest {closest:.2f} m")
    assert fastest > 6
    assert closest > 1
    assert abs(flight.truth.up - 20) < 2
    assert not flight.actions


def test_full_throttle_against_the_fence_climbs_when_thrust_is_thrust(copter):
    flight = copter((EAST - 5, 0, 20), {"GUID_OPTIONS": 8}, hover_thrust=0.27)
    flight.stream(topics.CMD_OTHER, lean_east(25, 1.0))
    flight.wait(25)

    heights, closest = [each.up for each in flight.track], min(map(inside, flight.track))
    print(
        f"FIGURE full throttle: {min(heights):.1f} to {max(heights):.1f} m, closest {closest:.2f}"
    )
    assert min(heights) > 19
    assert 57 < max(heights) < 58.5
    assert closest > 1.5


def test_a_position_beyond_the_fence_is_flown_to_the_margin(copter):
    flight = copter(at=(130, 0, 20))
    flight.stream(topics.CMD_OTHER, Setpoint(position=(EAST + 50.0, 0.0, 20.0)))
    closest = until_at_rest_by_the_fence(flight)

    print(f"FIGURE position: closest {closest:.2f} m, rests at {inside(flight.truth):.2f}")
    assert closest > 1.5
    assert abs(inside(flight.truth) - 2) < 0.5
