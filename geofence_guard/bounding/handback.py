"""Keeps a hold from ending while the pilot's mode would only lose more ground."""

import math

STICK_CENTRE, DEAD_ZONE, FIRM = 1500, 30, 150
"""Microseconds of an RC channel."""
ANOTHER_TRY = 3.0
"""Metres that a copter at rest covers between full stick and the end of the next hold."""
LOST_GROUND = 0.05


class Handback:
    def __init__(self) -> None:
        self.zone = ""
        """What the hold under way was begun for, if it interrupted a pilot."""
        self._sticks: tuple[int, ...] = ()
        self._spare = self._last_spare = -math.inf

    def watch(self, zone: str, channels: tuple[int, ...]) -> None:
        """Call while there is no hold. `channels` are empty when the sticks cannot be seen."""
        self.zone, self._sticks, self._last_spare = zone, channels[:3], self._spare

    def is_unsafe(self, channels: tuple[int, ...], spare: float, *, moving: bool) -> bool:
        """Call during the hold. `spare` is the metres from the margin."""
        self._spare = spare
        pairs = list(zip(self._sticks, channels, strict=False))
        pushed = [pair for pair in pairs if abs(pair[0] - STICK_CENTRE) > DEAD_ZONE]
        firm = [pair for pair in pushed if abs(pair[0] - STICK_CENTRE) > FIRM]
        if any(_has_moved(*pair) for pair in firm or pushed or pairs):
            return False
        if firm:
            return moving or spare < ANOTHER_TRY
        # A light stick, a joystick that is not seen, or a drift shows only in the ground lost.
        return spare < min(ANOTHER_TRY, self._last_spare - LOST_GROUND)


def _has_moved(before: int, now: int) -> bool:
    return abs(now - before) > min(max(abs(before - STICK_CENTRE) / 2, DEAD_ZONE), FIRM)
