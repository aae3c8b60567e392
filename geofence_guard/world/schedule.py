"""When a zone is active."""

import math
from collections.abc import Iterator
from typing import NamedTuple

DAY = 86400.0
WEEK = 7 * DAY
EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)
WEEKDAYS = EVERY_DAY[:5]
DAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_EPOCH_DAY = DAY_NAMES.index("thu")


class Window(NamedTuple):
    """From `start` to `end` in Unix time, on the given days, between the given hours."""

    start: float = -math.inf
    end: float = math.inf
    days: tuple[int, ...] = EVERY_DAY
    """Monday is 0."""
    opens: float = 0.0
    closes: float = DAY
    """Seconds after midnight. When it is not after `opens`, it falls on the next day."""
    utc_offset: float = 0.0
    """Seconds by which the clock of the days and hours is ahead of UTC."""

    @property
    def recurs(self) -> bool:
        return self.days != EVERY_DAY or (self.closes - self.opens) % DAY != 0

    def spans(self, start: float, end: float) -> Iterator[tuple[float, float]]:
        """The active parts of a span of Unix time, in order."""
        start, end = max(start, self.start), min(end, self.end)
        if start > end or not self.days:
            return
        if not self.recurs:
            yield start, end
            return
        length = (self.closes - self.opens) % DAY or DAY
        day = math.floor((start + self.utc_offset) / DAY) - 1
        while (opens := day * DAY + self.opens - self.utc_offset) <= end:
            if (day + _EPOCH_DAY) % 7 in self.days and opens + length >= start:
                yield max(opens, start), min(opens + length, end)
            day += 1


def ever_active(windows: tuple[Window, ...], start: float, end: float) -> bool:
    """With no windows, a zone is always active."""
    return not windows or any(any(window.spans(start, end)) for window in windows)


def always_active(windows: tuple[Window, ...], start: float, end: float) -> bool:
    if not windows:
        return True
    if end - start > 53 * WEEK:
        return False
    reached = start
    for opens, closes in sorted(span for window in windows for span in window.spans(start, end)):
        if opens > reached:
            break
        reached = max(reached, closes)
        if reached >= end:
            return True
    return False
