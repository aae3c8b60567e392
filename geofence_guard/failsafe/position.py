"""Whether the position can be believed."""

import math

from geofence_guard.world.state import Motion
from geofence_guard.world.vectors import add

JUMP = 5.0
"""Metres off the place that the velocity leads to, beyond the stated uncertainty."""
HARDEST_ACCELERATION = 10.0
NEW_PLACE_BELIEVED_AFTER = 5.0
LARGEST_UNCERTAINTY = 25.0


def _follows(before: Motion, after: Motion) -> bool:
    gap = after.stamp - before.stamp
    expected = add(add(before.position, before.velocity, gap / 2), after.velocity, gap / 2)
    slack = JUMP + 3 * after.uncertainty + HARDEST_ACCELERATION * min(abs(gap), 1.0) ** 2 / 2
    return math.dist(expected, after.position) <= slack


class PositionWatch:
    def __init__(self) -> None:
        self.trusted: Motion | None = None
        self.doubt = ""
        """Why the last sample was not believed."""
        self._stray: Motion | None = None
        self._stray_since = 0.0

    def sample(self, now: float, motion: Motion, timeout: float) -> None:
        if not motion.valid:
            self.doubt = "the position is not a number"
        elif motion.uncertainty > LARGEST_UNCERTAINTY:
            self.doubt = "the position is unknown"
        elif abs(now - motion.stamp) > timeout:
            self.doubt = f"the position is stamped {motion.stamp - now:+.0f} s from now"
        elif self._is_jump(now, motion):
            self.doubt = "the position jumped"
        else:
            self.trusted, self.doubt, self._stray = motion, "", None

    def _is_jump(self, now: float, motion: Motion) -> bool:
        if self.trusted is None or _follows(self.trusted, motion):
            return False
        if self._stray is None or not _follows(self._stray, motion):
            self._stray_since = now
        self._stray = motion
        return now - self._stray_since < NEW_PLACE_BELIEVED_AFTER
