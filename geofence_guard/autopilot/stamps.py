"""Puts MAVROS's stamps on the guard's clock."""

import math

DRIFT = 0.1
"""Seconds a second by which the two clocks may run apart."""
RESTART_GAP = 1.0


class Stamps:
    """Takes the promptest recent message as on time, and dates the others by how they lag it.

    A stamp can be in the future, or from another computer's clock, so it means little by itself.
    """

    def __init__(self) -> None:
        self._least_lag = math.inf
        self._last_arrival = self._last_stamp = -math.inf

    def date(self, now: float, stamp: float) -> float:
        elapsed = now - self._last_arrival
        if elapsed > RESTART_GAP or not 0 < stamp - self._last_stamp < RESTART_GAP:
            self._least_lag = math.inf
        self._least_lag = min(now - stamp, self._least_lag + DRIFT * min(elapsed, RESTART_GAP))
        self._last_arrival, self._last_stamp = now, stamp
        return min(stamp + self._least_lag, now)
