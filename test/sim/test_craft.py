"""The built-in vehicle, held to what ArduCopter SITL was measured to do."""

import math

import numpy as np
import pytest

from geofence_guard.guard.sim_settings import Build, Tuning
from geofence_guard.sim.craft import Craft
from geofence_guard.sim.guidance import STEP
from geofence_guard.world.setpoints import STOP, Frame, Setpoint
from geofence_guard.world.state import Phase, VehicleKind
from geofence_guard.world.vectors import LEVEL, from_euler, rotate
from test.conftest import ROOT


def copter(start=(0, 0, 50), **build):
    return Craft(Build(start=start, **build))


def sub(**build):
    return Craft(Build(start=(0, 0, -10), **build), VehicleKind.SUB)


def fly(craft, seconds, setpoint=None):
    """The position after each step."""
    track = []
    for _ in range(round(seconds / STEP)):
        if setpoint:
            craft.command(setpoint)
        craft.step()
        track.append(craft.position)
    return np.array(track)


@pytest.mark.parametrize(
    ("name", "wind", "allowed"), [("8mps", 0, 0.2), ("15mps", 0, 0.8), ("15mps_wind8", 8, 0.8)]
)
def test_turns_match_ardupilot(name, wind, allowed):
    log = np.loadtxt(ROOT / f"test/data/turns/turns_{name}.csv", delimiter=",", skiprows=1)
    craft = copter(wind=(wind, 0), yaw=90)
    times, flown = np.arange(log[0, 0], log[-1, 0], STEP), []
    for _, east, north, _, _ in log[np.searchsorted(log[:, 0], times + 1e-6) - 1].tolist():
        flown.append(craft.body.velocity)
        fly(craft, STEP, Setpoint((east, north, 0)))
    error = np.interp(log[:, 0], times, flown) - log[:, 3:] @ [1, 1j]
    assert np.sqrt(np.mean(abs(error) ** 2)) < allowed


@pytest.mark.parametrize(
    ("velocity", "measured"),
    [
        ((10, 0, 0), 23.5),
        ((5, 0, 0), 6.83),
        ((2, 0, 0), 1.64),
        ((15, 0, 0), 34.45),
        ((0, 0, 2.5), 3.55),
        ((0, 0, -1.5), 1.33),
    ],
)
def test_stops_are_within_a_tenth_of_ardupilots(velocity, measured):
    craft = copter()
    fly(craft, 16, Setpoint(velocity))
    began = craft.position
    travelled = np.linalg.norm(fly(craft, 10, STOP) - began, axis=1).max()
    assert travelled == pytest.approx(measured, rel=0.1)


@pytest.mark.parametrize(("speed", "measured"), [(2, 3.24), (5, 9.09), (10, 20.4)])
def test_brake_mode_stops_as_ardupilots_does(speed, measured):
    craft = copter()
    began = fly(craft, 20, Setpoint((speed, 0, 0)))[-1, 0]
    craft.set_mode("BRAKE")
    assert fly(craft, 10)[:, 0].max() - began == pytest.approx(measured, rel=0.1)


@pytest.mark.parametrize(
    ("lean", "wind", "measured"), [(10, 0, 4.43), (20, 0, 7.42), (20, 8, 15.34)]
)
def test_a_steady_lean_gives_ardupilots_speed(lean, wind, measured):
    craft = copter(wind=(wind, 0))
    fly(craft, 20, Setpoint(attitude=from_euler(0, math.radians(lean), 0), thrust=0.5))
    assert craft.velocity[0] == pytest.approx(measured, rel=0.05)


def test_coasts_for_three_seconds_when_setpoints_stop():
    craft = copter()
    began = fly(craft, 15, Setpoint((10, 0, 0)))[-1, 0]
    assert fly(craft, 12)[:, 0].max() - began == pytest.approx(53.5, rel=0.05)


@pytest.mark.parametrize(("command", "top"), [((20, 0, 0), 10.3), ((14, 14, 0), 11.5)])
def test_drag_and_tilt_cap_the_speed(command, top):
    craft = copter()
    fly(craft, 25, Setpoint(command))
    assert math.hypot(*craft.velocity) == pytest.approx(top, abs=0.4)


def test_hovers_in_wind_by_leaning_into_it():
    craft = copter(wind=(8, 0), yaw=40)
    assert abs(fly(craft, 20) - (0, 0, 50)).max() < 0.05
    east, north, _ = rotate(craft.body.attitude, (0, 0, 1))
    assert east < -0.2 < north < 0.2


def test_a_position_target_is_reached_in_a_straight_line_and_never_expires():
    craft = copter()
    craft.command(Setpoint(position=(60, 30, 70)))
    track = fly(craft, 25)
    assert craft.position == pytest.approx((60, 30, 70), abs=0.1)
    assert abs(track[:, 0] - 2 * track[:, 1]).max() < 0.5


def test_a_position_with_a_velocity_moves_on_between_setpoints():
    craft = copter()
    craft.command(Setpoint((2, 0, 0), (0, 0, 50)))
    fly(craft, 15)
    assert craft.position == pytest.approx((6, 0, 50), abs=0.2)


def test_an_acceleration_builds_speed():
    craft = copter()
    fly(craft, 5, Setpoint(acceleration=(0, 1, 0)))
    assert craft.velocity == pytest.approx((0, 4.9, 0), abs=0.2)


def test_body_commands_follow_the_nose():
    craft = copter(yaw=90)
    fly(craft, 6, Setpoint((3, 0, 0), frame=Frame.BODY))
    assert craft.velocity == pytest.approx((0, 3, 0), abs=0.1)


def test_yaw_is_turned_to_the_short_way_and_a_rate_is_kept():
    craft = copter(yaw=170)
    fly(craft, 0.5, Setpoint((0, 0, 0), yaw=math.radians(-170)))
    assert math.degrees(craft.body.yaw) == pytest.approx(190)
    fly(craft, 2, Setpoint((0, 0, 0), yaw_rate=0.5))
    assert craft.body.yaw == pytest.approx(math.radians(190) + 1)


def test_an_attitude_is_held_and_its_thrust_is_a_climb_rate():
    craft, attitude = copter(), from_euler(0.1, 0.2, 0)
    fly(craft, 10, Setpoint(attitude=attitude, thrust=0.75))
    assert craft.body.attitude == pytest.approx(attitude, abs=1e-3)
    east, north, up = craft.velocity
    assert east > 3 > -1 > north
    assert up == pytest.approx(1.25, abs=0.05)


@pytest.mark.parametrize(("thrust", "low", "high"), [(0.5, -0.1, 0.1), (0.35, -20, -5)])
def test_real_thrust_hovers_only_at_the_true_hover_thrust(thrust, low, high):
    craft = copter(hover_thrust=0.5, limits=Tuning(thrust_is_climb_rate=False))
    fly(craft, 3, Setpoint(attitude=LEVEL, thrust=thrust))
    assert low < craft.velocity[2] < high


def test_an_expired_attitude_levels_off_and_holds_the_height():
    craft = copter(limits=Tuning(thrust_is_climb_rate=False))
    craft.command(Setpoint(attitude=from_euler(0, 0.3, 0), thrust=0.4))
    fly(craft, 10)
    assert craft.body.attitude == pytest.approx(LEVEL, abs=1e-3)
    assert craft.velocity[2] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("setpoint", [Setpoint((math.nan, 0, 0)), Setpoint(yaw_rate=math.inf)])
def test_a_setpoint_that_is_not_finite_is_ignored(setpoint):
    assert fly(copter(), 1, setpoint)[-1] == pytest.approx((0, 0, 50))


def test_only_the_sticks_steer_in_loiter():
    craft = copter()
    craft.set_mode("LOITER")
    craft.sticks = (0, 0.4, 0)
    fly(craft, 8, Setpoint((10, 0, 0)))
    assert craft.velocity == pytest.approx((0, 5, 0), abs=0.1)


def test_a_return_climbs_flies_straight_lands_and_disarms():
    craft = copter((100, 50, 5), home=(0, 0))
    craft.set_mode("RTL")
    track = fly(craft, 70)
    assert track[:, 2].max() == pytest.approx(15, abs=0.3)
    assert abs(track[:, 0] - 2 * track[:, 1]).max() < 1
    assert craft.position == pytest.approx((0, 0, 0), abs=0.2)
    assert (craft.armed, craft.phase) == (False, Phase.GROUND)
    assert craft.impact < 1


def test_a_mission_passes_each_waypoint():
    craft = copter()
    craft.mission = ((30, 0, 50), (30, 30, 55))
    craft.set_mode("AUTO")
    track = fly(craft, 30)
    assert all(np.linalg.norm(track - point, axis=1).min() < 2 for point in craft.mission)


def test_on_the_ground_it_moves_only_once_told_to_climb():
    craft = copter((0, 0, 0), wind=(8, 0))
    assert abs(fly(craft, 3, Setpoint((5, 0, -1)))).max() == 0
    assert craft.phase is Phase.GROUND
    assert fly(craft, 5, Setpoint((0, 0, 2)))[-1, 2] > 5


def test_a_take_off_ends_hovering_at_its_height():
    craft = copter((0, 0, 0))
    craft.take_off(10)
    fly(craft, 2)
    assert craft.phase is Phase.TAKEOFF
    assert fly(craft, 15)[-1] == pytest.approx((0, 0, 10), abs=0.1)
    assert craft.phase is Phase.UNDER_WAY


def test_a_disarmed_copter_falls():
    craft = copter()
    craft.armed = False
    assert fly(craft, 6)[-1, 2] == 0
    assert craft.impact > 10


def test_a_sub_is_slow_holds_against_a_current_and_stays_in_the_water():
    craft = sub(wind=(0, 0.4))
    assert fly(craft, 20)[-1] == pytest.approx((0, 0, -10), abs=0.1)
    track = fly(craft, 20, Setpoint((5, 0, 1)))
    assert 1 < craft.velocity[0] < 1.6
    assert track[:, 2].max() == 0


def test_a_sub_surfaces():
    craft = sub()
    craft.set_mode("SURFACE")
    assert fly(craft, 30)[-1, 2] > -0.2
