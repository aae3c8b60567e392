"""Keeps the messages that the guard needs coming.

ArduCopter sends next to nothing unasked, forgets what it was asked when it reboots, and slows down
when a ground station on the same port asks it to. Counting what arrives catches all three.
"""

import math
from collections import Counter

from geofence_guard.autopilot import frames

WINDOW = 2.0
FIRST_WINDOW = 0.25
ENOUGH = 0.7
"""The share of the wanted rate below which a message is asked for."""
PATIENCE = 6.0
"""Seconds before asking again. Some cannot be sent at all until the estimator has started."""


def wanted_rates(position_rate: float) -> dict[int, float]:
    """By message id, the most urgent first."""
    return {
        frames.LOCAL_POSITION_NED: position_rate,
        frames.ATTITUDE: position_rate,
        frames.GLOBAL_POSITION_INT: min(position_rate, 10.0),
        frames.GPS_RAW_INT: 4.0,
        frames.GPS_GLOBAL_ORIGIN: 1.0,
        frames.HOME_POSITION: 1.0,
        frames.EXTENDED_SYS_STATE: 4.0,
        frames.HEARTBEAT: 4.0,
        frames.SYS_STATUS: 4.0,
        frames.RC_CHANNELS: 4.0,
        frames.BATTERY_STATUS: 1.0,
    }


class Streams:
    def __init__(self, rates: dict[int, float]) -> None:
        self.rates = rates
        self._counts: Counter[int] = Counter()
        self._asked_at: dict[int, float] = {}
        self._lacking: list[int] = []
        self._since, self._window = math.inf, WINDOW

    def restart(self, now: float) -> None:
        self._counts.clear()
        self._asked_at.clear()
        self._lacking, self._since, self._window = [], now, FIRST_WINDOW

    def heard(self, message_id: int) -> None:
        self._counts[message_id] += 1

    def next_request(self, now: float) -> tuple[int, float] | None:
        """A message id and the rate to ask for. One that someone else has sped up is left alone."""
        if (elapsed := now - self._since) >= self._window:
            self._lacking = [
                message
                for message, rate in self.rates.items()
                if self._counts[message] < max(1, math.floor(ENOUGH * rate * elapsed))
                and now - self._asked_at.get(message, -math.inf) >= PATIENCE
            ]
            self._counts.clear()
            self._since, self._window = now, WINDOW
        if not self._lacking:
            return None
        message = self._lacking.pop(0)
        self._asked_at[message] = now
        return message, self.rates[message]
