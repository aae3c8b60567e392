"""Turns one setpoint into one step of motion, as ArduPilot does."""

import cmath
import math

from geofence_guard.guard.sim_settings import Tuning
from geofence_guard.sim.bodies import Body, Copter
from geofence_guard.sim.control import Gains, Loop
from geofence_guard.world.plane import capped
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.vectors import GRAVITY, ZERO, Quaternion, Vec, rotate, yaw_of

STEP = 0.02
LEVEL_GAINS = Gains(2.0, 1.0, 0.25)
HEIGHT_GAINS = Gains(5.0, 0.0, 0.0)
SUB_GAINS = Gains(3.0, 1.0, 0.0)
SLEW_RATE = math.radians(60)
TURN_RATE = math.radians(200)
STEEPEST_PUSH = GRAVITY * math.tan(math.radians(80))


def level(vector: Vec) -> complex:
    return complex(vector[0], vector[1])


class Guidance:
    def __init__(self, body: Body, limits: Tuning) -> None:
        self._body, self._limits = body, limits
        gains = (LEVEL_GAINS, HEIGHT_GAINS) if isinstance(body, Copter) else (SUB_GAINS, SUB_GAINS)
        self._level = Loop(gains[0], limits.autopilot_speed, limits.acceleration, STEP)
        self._height = Loop(
            gains[1], limits.autopilot_climb_speed, limits.vertical_acceleration, STEP
        )
        self.restart()

    def restart(self) -> None:
        """Forget the target, as on any change of mode or of setpoint form."""
        body = self._body
        self._level.restart(body.place, body.velocity, body.push)
        self._height.restart(body.up, body.climb, 0.0 if isinstance(body, Copter) else body.lift)

    def rest(self) -> None:
        """On the ground, only a wish to climb builds up."""
        if self._height.acceleration.real > 0 or self._height.velocity.real > 0:
            self._level.restart(self._body.place, 0.0, 0.0)
        else:
            self.restart()

    def follow(self, setpoint: Setpoint, acceleration: float | None = None) -> None:
        """One step. `acceleration` replaces both limits, for the modes that have their own."""
        if setpoint.attitude is not None:
            self._hold_attitude(setpoint.attitude, setpoint.thrust)
            return
        limits, feed = self._limits, setpoint.acceleration or ZERO
        across, vertical = limits.acceleration, limits.vertical_acceleration
        if acceleration is not None:
            across = vertical = acceleration
        if setpoint.velocity is None and setpoint.position is None:
            self._level.aim_acceleration(level(feed), limits.jerk)
            self._height.aim_acceleration(feed[2], limits.vertical_jerk)
        else:
            east, north, climb = setpoint.velocity or ZERO
            velocity = complex(east, north)
            if setpoint.position is not None:
                toward, rise = self._approach(setpoint.position)
                velocity, climb = velocity + toward, climb + rise
            self._level.aim_velocity(velocity, level(feed), across, limits.jerk)
            self._aim_climb(climb, feed[2], vertical)
        self._turn(setpoint.yaw, setpoint.yaw_rate)
        body = self._body
        body.move(STEP, self._level.effort(body.place, body.velocity, body.max_push), self._lift())

    def _approach(self, goal: Vec) -> tuple[complex, float]:
        limits = self._limits
        run, rise = abs(level(goal) - self._level.position), goal[2] - self._height.position.real
        speed = limits.autopilot_speed
        climb = limits.autopilot_climb_speed if rise > 0 else limits.autopilot_descent_speed
        # The faster axis is slowed, so that the path is straight.
        if abs(rise) * speed > run * climb:
            speed = climb * run / abs(rise)
        elif run:
            climb = speed * abs(rise) / run
        return (
            self._level.approach(level(goal), speed, limits.acceleration, limits.jerk),
            self._height.approach(
                goal[2], climb, limits.vertical_acceleration, limits.vertical_jerk
            ).real,
        )

    def _aim_climb(self, climb: float, feed: float, acceleration: float) -> None:
        limits, present = self._limits, self._height.velocity.real
        # Past the autopilot's own climb or descent rate, its vertical limits grow with the speed.
        over = max(
            present / limits.autopilot_climb_speed, -present / limits.autopilot_descent_speed
        )
        boost = 2 * over if over > 1 else 1.0
        self._height.aim_velocity(climb, feed, acceleration * boost, limits.vertical_jerk * boost)

    def _lift(self) -> float:
        body = self._body
        return self._height.effort(body.up, body.climb, body.max_lift).real

    def _hold_attitude(self, attitude: Quaternion, thrust: float | None) -> None:
        body, limits = self._body, self._limits
        east, north, up = rotate(attitude, (0.0, 0.0, 1.0))
        push = capped(complex(east, north) * GRAVITY / max(up, 1e-3), STEEPEST_PUSH)
        self._turn(yaw_of(attitude), None)
        stick = 0.5 if thrust is None else max(0.0, min(1.0, thrust))
        if isinstance(body, Copter) and thrust is not None and not limits.thrust_is_climb_rate:
            body.move_by_thrust(STEP, push, stick)
            return
        full = limits.autopilot_climb_speed if stick > 0.5 else limits.autopilot_descent_speed
        self._aim_climb((2 * stick - 1) * full, 0.0, limits.vertical_acceleration)
        body.move(STEP, push if isinstance(body, Copter) else 0j, self._lift())

    def _turn(self, yaw: float | None, rate: float | None) -> None:
        body = self._body
        if yaw is not None:
            body.yaw += capped(cmath.phase(cmath.rect(1, yaw - body.yaw)), SLEW_RATE * STEP).real
        elif rate:
            body.yaw += capped(rate, TURN_RATE).real * STEP
