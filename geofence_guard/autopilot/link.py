"""Whether the autopilot is being heard. MAVROS takes ten seconds to say that it is not."""

import math

HEARTBEAT_TIMEOUT = 2.5
POSITION_OVERDUE = 0.7
HUSH = 0.45
"""When a position is overdue and all else is this long silent, it is the link that has failed.

ArduPilot slows every stream fourfold while it sends parameters, which must not count.
"""
WARM_UP = 2.0
"""Seconds for the streams to start, before a link with no position counts as up."""


class AutopilotLink:
    def __init__(self) -> None:
        self._beat_at = self._sign_at = self._position_at = -math.inf
        self._warm_at = math.inf

    def beat(self, now: float) -> None:
        if not self.alive(now):
            self._warm_at = now + WARM_UP
        self._beat_at = self._sign_at = now

    def sign_of_life(self, now: float) -> None:
        self._sign_at = now

    def position_came(self, now: float) -> None:
        self._position_at = self._sign_at = now

    def drop(self) -> None:
        self._beat_at = -math.inf

    def alive(self, now: float) -> bool:
        """Whether it can be talked to."""
        together = self._sign_at - self._position_at < POSITION_OVERDUE
        if together and now - self._position_at > POSITION_OVERDUE and now - self._sign_at > HUSH:
            self.drop()
        return now - self._beat_at < HEARTBEAT_TIMEOUT

    def connected(self, now: float, armed: bool, position_ok: bool) -> bool:
        """Whether its state can be acted on."""
        if not armed or (position_ok and now - self._position_at < HUSH):
            self._warm_at = min(self._warm_at, now)
        return self.alive(now) and now >= self._warm_at
