"""One probe's samples, debounced by the clock."""

import math
from collections import deque
from enum import Enum

from geofence_guard.leak.settings import LeakSettings

LONGEST_BLIP = 0.125
"""0.1 s, and some more for the jitter of sampling it."""
MOST_DRY = 0.0501
"""The share of the count that blips may take up: 5%, and its rounding error."""
NOISY_RESTARTS = 3
NOISY_WITHIN = 15.0


class ProbeState(Enum):
    DRY = "dry"
    LEAK = "leak"
    NOISY = "noisy"
    FAULT = "fault"


class Probe:
    """A sample's level stands until the next sample."""

    def __init__(self, now: float, settings: LeakSettings) -> None:
        self.settings = settings
        self.leaking = False
        self._heard = now
        self._wet = False
        self._dry_since = -math.inf
        self._count_from = math.inf
        self._blips: deque[tuple[float, float]] = deque()
        """When each ended, and how long it was."""
        self._blip_time = 0.0
        self._restarts: deque[float] = deque(maxlen=NOISY_RESTARTS)

    def sample(self, now: float, wet: bool) -> None:
        if self.silent(now):
            # Nothing is known of the gap, so it counts as neither wet nor dry.
            self._restart(now if wet else math.inf)
            self._dry_since = now
        elif wet and not self._wet:
            self._end_dry_spell(now)
        elif self._wet and not wet:
            self._dry_since = now
        self._heard, self._wet = now, wet
        if wet and now - self._count_from > self.settings.leak_wet_time:
            self.leaking = True

    def silent(self, now: float) -> bool:
        return now - self._heard >= self.settings.leak_silence

    def state(self, now: float) -> ProbeState:
        """A leak stands through silence: the water may be what silenced the probe."""
        dried = not self._wet and now - self._dry_since >= self.settings.leak_hold_time
        if dried and not self.silent(now):
            self.leaking = False
        if self.leaking:
            return ProbeState.LEAK
        if self.silent(now):
            return ProbeState.FAULT
        if len(self._restarts) == NOISY_RESTARTS and now - self._restarts[0] < NOISY_WITHIN:
            return ProbeState.NOISY
        return ProbeState.DRY

    def _end_dry_spell(self, now: float) -> None:
        length = now - self._dry_since
        if length > LONGEST_BLIP or self._count_from > now:
            self._restart(now)
            self._restarts.append(now)
            return
        self._blips.append((now, length))
        self._blip_time += length
        # Blips are let off only while they fit; then the count starts after the oldest.
        while self._blips and self._blip_time > MOST_DRY * self.settings.leak_wet_time:
            self._count_from, oldest = self._blips.popleft()
            self._blip_time -= oldest
            if now - self._count_from < self.settings.leak_wet_time:
                self._restarts.append(now)

    def _restart(self, count_from: float) -> None:
        self._count_from, self._blip_time = count_from, 0.0
        self._blips.clear()
