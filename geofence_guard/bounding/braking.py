"""Compares the braking that the vehicle gives with the braking that was assumed."""

import math

from geofence_guard.bounding.forecast import Forecast
from geofence_guard.bounding.plane import dot

WINDOW = 0.7
"""Seconds of full acceleration that make one measurement."""
WEAK, WEAKEST = 0.7, 0.2
AT_REST = 0.5


class BrakingWatch:
    def __init__(self) -> None:
        self.strength = 1.0
        """The share of the autopilot's acceleration limit that can be relied on."""
        self._velocity = self._expected = self._error = 0j
        self._since = -math.inf

    def _restart(self, now: float, velocity: complex, forecast: Forecast) -> None:
        self._since, self._velocity = now, velocity
        self._expected, self._error = forecast.expected, forecast.error

    def watch(
        self, now: float, velocity: complex, forecast: Forecast, obeyed: bool, strained: bool
    ) -> None:
        """Call with each sample: whether velocity setpoints rule, and whether at full lean."""
        asked, before = forecast.expected - self._expected, self._velocity
        if obeyed and abs(asked) >= WINDOW * forecast.response.acceleration:
            # Drag and wind slow a vehicle that gathers speed, and one that had fallen behind its
            # target answers late. Neither says anything about its brakes.
            slowing = dot(before, asked) < -0.8 * abs(before * asked)
            behind = dot(self._error, before) < -0.3 * abs(before)
            if (abs(before) < AT_REST and not strained) or (slowing and not behind):
                self._learn(((velocity - before) / asked).real)
            self._restart(now, velocity, forecast)
        elif not obeyed or now - self._since > 2 * WINDOW or abs(asked) < 0.01:
            self._restart(now, velocity, forecast)

    def _learn(self, share: float) -> None:
        if share < min(WEAK, self.strength):
            self.strength = max(round(0.9 * share, 2), WEAKEST)
        elif share > 0.85:
            self.strength = min(round(self.strength + 0.25, 2), 1.0)
