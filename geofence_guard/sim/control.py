"""The autopilot's position control: a smooth target, and the loops that chase it.

A horizontal vector is the complex number east + north·j. Heights are real, and pass through the
same code.
"""

import math
from typing import NamedTuple

from geofence_guard.world.plane import capped, dot

CROSS_TRACK_SHARE = math.sqrt(0.5)


def closing_rate(gap: complex, gain: float, braking: float) -> complex:
    """How fast to close a gap: in proportion when near, and on a braking curve when far."""
    size, knee = abs(gap), braking / (gain * gain)
    return gap * (gain if size <= knee else math.sqrt(braking * (2 * size - knee)) / size)


def track_first(vector: complex, course: complex, limit: float, across_limit: float) -> complex:
    """Shorten a vector to `limit`, serving the part across the course before the part along it."""
    if not course:
        return capped(vector, limit)
    ahead = course / abs(course)
    turned = vector / ahead
    across = max(-across_limit, min(across_limit, turned.imag))
    left = math.sqrt(limit * limit - across * across)
    return ahead * complex(max(-left, min(left, turned.real)), across)


class Gains(NamedTuple):
    velocity: float
    integral: float
    derivative: float


class Loop:
    """One of the two controllers, horizontal or vertical. The `aim` methods move its target."""

    def __init__(self, gains: Gains, speed: float, acceleration: float, dt: float) -> None:
        self._gains, self._dt = gains, dt
        self._braking = acceleration
        self._leash = speed * speed / (2 * acceleration) + acceleration / 2
        self.restart(0.0, 0.0, 0.0)

    def restart(self, position: complex, velocity: complex, effort: complex) -> None:
        """Put the target on the vehicle, and carry on with the present effort."""
        self.position, self.velocity, self._trim = position, velocity, effort
        self.acceleration: complex = 0.0
        self._error: complex = 0.0
        self._excess: complex = 0.0

    def aim_acceleration(self, wanted: complex, jerk: float) -> None:
        self.acceleration += capped(wanted - self.acceleration, jerk * self._dt)

    def aim_velocity(self, wanted: complex, feed: complex, limit: float, jerk: float) -> None:
        push = closing_rate(wanted - self.velocity, min(jerk / limit, 0.5 / self._dt), jerk)
        if abs(push) > limit:
            mostly_along = abs(dot(push, wanted)) > CROSS_TRACK_SHARE * abs(push * wanted)
            push = track_first(
                push, wanted if mostly_along else 0, limit, CROSS_TRACK_SHARE * limit
            )
        self.aim_acceleration(push + feed, jerk)

    def approach(self, goal: complex, speed: float, limit: float, jerk: float) -> complex:
        """The velocity that takes the target to a goal."""
        gain = min(jerk / limit, 0.5 / self._dt) / 2
        return capped(closing_rate(goal - self.position, gain, limit / 2), speed)

    def effort(self, position: complex, velocity: complex, most: float) -> complex:
        """Advance the target, and give the acceleration that keeps the vehicle on it."""
        dt, excess = self._dt, self._excess
        stride, gain = self.velocity * dt, self.acceleration * dt
        # At full effort, the target waits for a vehicle that has fallen behind it.
        if excess:
            if dot(stride, excess) > 0 and dot(self.position - position, excess) > 0:
                stride = 0.0
            if dot(gain, excess) > 0 and dot(self._error, excess) > 0 <= dot(self.velocity, excess):
                gain = 0.0
        self.velocity += gain
        gap = capped(self.position + stride - position, self._leash)
        self.position = position + gap

        proportional, integral, derivative = self._gains
        error = self.velocity + closing_rate(gap, 1.0, self._braking) - velocity
        trim = self._trim + error * (integral * dt)
        self._trim = capped(trim, abs(self._trim) if dot(error, excess) > 0 else 10.0)
        change, self._error = (error - self._error) / dt, error
        wanted = self.acceleration + error * proportional + self._trim + change * derivative
        self._excess = wanted if abs(wanted) > most else 0.0
        return track_first(wanted, self.velocity, most, most) if self._excess else wanted
