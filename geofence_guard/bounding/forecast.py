"""Where the setpoints already sent take the vehicle, before a new one can have any effect.

An autopilot steers a target toward each setpoint within its limits, and the airframe chases that
target. A copy of the target is kept here. A height is a complex number with no imaginary part.
"""

import math
from collections import deque
from typing import NamedTuple

from geofence_guard.world.plane import capped
from geofence_guard.world.stopping import Response

LONGEST_STEP = 0.07
LEASH = 1.5
"""The m/s by which the target gets ahead of an airframe that is at its limit."""
CROSS_SHARE = math.sqrt(0.5)


class Outlook(NamedTuple):
    """Offsets are from the measured position."""

    velocity: complex
    """When a setpoint sent now takes effect."""
    committed: complex
    """As far as that velocity carries the vehicle while a new one is taken up."""
    stop: complex
    """Where it comes to rest, if the next setpoint is a stop."""


def steered(velocity: complex, wanted: complex, most: float) -> complex:
    """The change of velocity, up to `most`, with which ArduPilot starts toward a setpoint.

    It serves the part across the new course first, so a reversal can begin toward a wall.
    """
    error = wanted - velocity
    if abs(error) <= most:
        return error
    course = wanted / abs(wanted) if wanted else 0j
    turned = error * course.conjugate()
    if abs(turned.real) <= abs(turned.imag):
        return error * (most / abs(error))
    across = max(-CROSS_SHARE * most, min(turned.imag, CROSS_SHARE * most))
    along = math.copysign(math.sqrt(most * most - across * across), turned.real)
    return course * complex(along, across)


class Forecast:
    """One of the two motions, horizontal or vertical."""

    def __init__(self, response: Response) -> None:
        self.response = response
        self.target = self.push = 0j
        """The velocity and the acceleration of the autopilot's target."""
        self.expected = 0j
        """The sum of all changes of velocity that the last sample should show."""
        self.error = 0j
        """The last sample's velocity less the target's."""
        self._time, self._stamp = -math.inf, 0.0
        self._measured = self._gained = 0j
        self.wanted: complex | None = None
        """The last velocity setpoint."""
        self._history: deque[tuple[float, complex, complex]] = deque(maxlen=512)

    def drive(self, push: complex) -> None:
        """The vehicle accelerates with no velocity setpoint, and the next one starts afresh."""
        self.wanted, self.push = None, push

    def measure(self, now: float, stamp: float, velocity: complex) -> None:
        if now > self._time:
            self._advance(now)
        history, then = self._history, stamp - self.response.dead_time
        while len(history) > 1 and history[0][0] < then:
            history.popleft()
        time, gained, push = history[0]
        self.expected = gained - push * min(max(time - then, 0.0), LONGEST_STEP)
        self._stamp, self._measured = stamp, velocity
        coming = velocity + self._gained - self.expected
        self.error = capped(coming - self.target, 0.0 if self.wanted is None else LEASH)
        self.target = coming - self.error

    def reach(self, now: float, wanted: complex, strength: float) -> float:
        """No stopping path is longer than this, now or with a setpoint taken up."""
        if now > self._time:
            self._advance(now)
        _, _, dead_time, settling, (braking, lag) = self.response
        speed = abs(self.target) + abs(self.error) + abs(self.push) * (settling + LONGEST_STEP)
        speed = max(speed, abs(wanted))
        lag += now - self._stamp + dead_time + settling
        return speed * (lag + speed / (2 * braking * strength))

    def outlook(self, now: float, braking: float, period: float, stray: complex) -> Outlook:
        """`period` is the longest that the next setpoint may take to follow this one."""
        if now > self._time:
            self._advance(now)
        response = self.response
        velocity = self.target + self.error
        # An airframe that has fallen behind keeps chasing a target that is faster than itself.
        if velocity and (ahead := -(self.error / velocity).real) > 0:
            velocity += velocity * ahead
        offset = (self._measured + velocity) * ((now - self._stamp + response.dead_time) / 2)
        offset += stray
        stop = offset + response.stop(velocity, self.push, period, braking)
        return Outlook(velocity, offset + velocity * response.settling, stop)

    def _advance(self, now: float) -> None:
        elapsed, self._time = now - self._time, now
        acceleration, jerk, _, settling, _ = self.response
        steps = 1 if elapsed <= LONGEST_STEP else math.ceil(min(elapsed, 1.0) / LONGEST_STEP)
        step = min(elapsed, 1.0) / steps
        while steps:
            steps -= 1
            before = self.push
            if self.wanted is not None:
                aimed = steered(self.target, self.wanted, acceleration * settling) / settling
                self.push += capped(aimed - before, jerk * step)
            push = (before + self.push) / 2
            self.target += push * step
            self._gained += push * step
            self._history.append((now - steps * step, self._gained, push))
