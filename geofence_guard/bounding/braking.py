"""Compares the braking that the vehicle gives with the braking that was assumed."""

import math

from geofence_guard.bounding.forecast import Forecast
from geofence_guard.bounding.strain import Strain
from geofence_guard.world.plane import dot

WINDOW = 0.7
"""Seconds of full acceleration that make one measurement."""
WEAK, SOUND, WEAKEST = 0.72, 0.85, 0.2
"""Shares of the acceleration that was asked for."""
AT_REST = 0.5
BEHIND = 0.4
"""The m/s by which a vehicle trails its target when it can go no faster."""
STILL = 0.1


class BrakingWatch:
    def __init__(self) -> None:
        self.strength = 1.0
        """The share of the autopilot's acceleration limit that can be relied on."""
        self._velocity = self._expected = 0j
        self._last_share = 1.0
        self._since = self._unsettled_until = self._behind_at = -math.inf

    def pause(self, now: float, velocity: complex, forecast: Forecast) -> None:
        """Call with each sample while the autopilot is not following velocity setpoints."""
        if abs(forecast.push) > STILL:
            response = forecast.response
            self._unsettled_until = now + response.dead_time + 2 * response.settling
        self._restart(now, velocity, forecast)

    def watch(self, now: float, velocity: complex, forecast: Forecast, strain: Strain) -> None:
        """Call with each sample while it is."""
        if dot(forecast.error, velocity) < -BEHIND * abs(velocity):
            self._behind_at = now
        asked = forecast.expected - self._expected
        complete = abs(asked) >= WINDOW * forecast.response.acceleration
        if complete and self._since > self._unsettled_until and self._tells(asked, strain):
            share = ((velocity - self._velocity) / asked).real
            again = (share < SOUND) == (self._last_share < SOUND)
            # A late start looks weak too, so what gathering speed shows must be seen twice.
            if dot(self._velocity, asked) < -AT_REST * abs(asked) or again:
                self._learn(share, now - self._since)
            self._last_share = share
        if complete or now - self._since > 2 * WINDOW or abs(asked) < 0.01:
            self._restart(now, velocity, forecast)

    def _tells(self, asked: complex, strain: Strain) -> bool:
        """Gathering speed shows weak brakes before they are needed, unless drag is the cause."""
        before = self._velocity
        if abs(before) < AT_REST or dot(before, asked) > 0.8 * abs(before * asked):
            return strain.lean_to_spare
        # A vehicle that had fallen behind its target answers late, whatever its brakes.
        behind = self._since < self._behind_at + 2 * WINDOW
        return dot(before, asked) < -0.8 * abs(before * asked) and not behind

    def _restart(self, now: float, velocity: complex, forecast: Forecast) -> None:
        self._since, self._velocity, self._expected = now, velocity, forecast.expected

    def _learn(self, share: float, seconds: float) -> None:
        if share < min(WEAK, self.strength):
            self.strength = max(round(0.9 * share, 2), WEAKEST)
        elif share > SOUND and seconds < 1.2 * WINDOW:
            self.strength = min(round(self.strength + 0.25, 2), 1.0)
