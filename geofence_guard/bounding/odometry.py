"""Decides which odometry to believe, and takes the noise out of it."""

import math

from geofence_guard.world.plane import capped
from geofence_guard.world.state import Motion
from geofence_guard.world.vectors import GRAVITY, Quaternion

CLOCK_SLACK = 0.1
"""Seconds by which a stamp may lie in the future, as MAVROS's do after time sync."""
JUMP = 2.0
"""Metres between a sample and where the last one was heading, beyond which it is a jump."""
SETTLE = 0.3
"""Seconds for which the samples after a jump must agree with each other."""
SMOOTHING, MOST_SMOOTHED = 1.0, 0.3
"""The position's time constant, and the metres by which it may differ from the sample."""
PUSH_SMOOTHING, DRIFT_SMOOTHING = 0.12, 0.5


class Odometry:
    def __init__(self) -> None:
        self.motion: Motion | None = None
        """The newest sample that could be used."""
        self.place = self.velocity = 0j
        self.up = self.climb = self.uncertainty = 0.0
        self.push, self.lift = 0j, 0.0
        """The measured acceleration, across and up."""
        self.lean = 0j
        """The acceleration that the attitude gives."""
        self.elapsed = math.inf
        """Seconds between the last two samples."""
        self.drift = 0j
        """The part of `push` that the lean does not explain: drag and wind."""
        self._fault = "no odometry yet"
        self._doubted_until = -math.inf

    def fault(self, now: float, timeout: float) -> str:
        """Why the position cannot be used; empty if it can."""
        if self._fault or self.motion is None:
            return self._fault
        if now - self.motion.stamp > timeout:
            return "odometry is stale"
        return "the position jumped" if self.motion.stamp < self._doubted_until else ""

    def take(self, now: float, motion: Motion) -> bool:
        """False for a sample that is not used."""
        last = self.motion
        if not motion.valid or math.isnan(motion.stamp + motion.uncertainty):
            self._fault = "odometry holds NaN or a zero quaternion"
        elif motion.stamp > now + CLOCK_SLACK:
            self._fault = "odometry is stamped in the future"
        elif last is None or motion.stamp > last.stamp:
            self._fault, self.motion = "", motion
            self._follow(motion, motion.stamp - last.stamp if last else math.inf)
            return True
        return False

    def _follow(self, motion: Motion, elapsed: float) -> None:
        east, north, up = motion.position
        place, velocity = complex(east, north), complex(*motion.velocity[:2])
        climb, self.lean, self.elapsed = motion.velocity[2], lean_push(motion.attitude), elapsed
        if elapsed > SMOOTHING:
            self.place, self.up, self.push, self.lift = place, up, 0j, 0.0
        else:
            missed = self.place + (self.velocity + velocity) * (elapsed / 2) - place
            above = self.up + (self.climb + climb) * (elapsed / 2) - up
            allowed = JUMP + abs(velocity) * elapsed
            if abs(missed) > allowed + 4 * motion.uncertainty or abs(above) > allowed:
                self._doubted_until, missed, above = motion.stamp + SETTLE, 0j, 0.0
            kept = SMOOTHING / (SMOOTHING + elapsed)
            self.place = place + capped(missed * kept, MOST_SMOOTHED)
            self.up = up + capped(above * kept, MOST_SMOOTHED).real
            change, span = velocity - self.velocity, PUSH_SMOOTHING + elapsed
            self.push += (change - self.push * elapsed) / span
            self.lift += (climb - self.climb - self.lift * elapsed) / span
            unexplained = change - (self.lean + self.drift) * elapsed
            self.drift += unexplained / (DRIFT_SMOOTHING + elapsed)
        self.velocity, self.climb, self.uncertainty = velocity, climb, motion.uncertainty


def lean_push(attitude: Quaternion) -> complex:
    """The acceleration that a lean gives a copter that holds its height."""
    x, y, z, w = attitude
    up = 0.5 - x * x - y * y
    return complex(x * z + w * y, y * z - w * x) * (GRAVITY / (up if up > 0.02 else 0.02))
