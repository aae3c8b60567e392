"""The vehicle's position in the site frame.

An autopilot lays its local frame on a sphere, metres out within a kilometre. Its global position
is right but has no velocity or attitude. So local odometry is shifted onto the global position.
"""

import math
from collections import deque
from statistics import median

from geofence_guard.autopilot.datums import Datums, GeoPoint
from geofence_guard.autopilot.stamps import Stamps
from geofence_guard.wiring.codecs import seconds
from geofence_guard.wiring.topic import Message
from geofence_guard.world.state import Motion
from geofence_guard.world.vectors import ZERO, Vec, add, subtract

TIMEOUT = 1.0
FIX_TIMEOUT = 3.0
"""For fixes that stop coming. One that says "no fix" counts at once."""
PAIRING = 0.3
"""Seconds by which a fix and a local position may differ, and still be compared."""
SMOOTHING = 0.2
"""The share of each new reading of the offset that is taken."""
LEAP = 2.0
"""Metres of change in the offset that are no noise, and are taken whole."""
NEAR_ORIGIN = 50.0
"""Metres within which the offset is too small to wait for."""
OFFSET_PATIENCE = 1.5


class Locator:
    def __init__(self, datums: Datums, origin_patience: float) -> None:
        """After `origin_patience` seconds of fixes with no origin named, one is worked out."""
        self.offset: Vec = ZERO
        """The site position less the local position."""
        self.local: Motion | None = None
        """The latest local odometry, under MAVROS's stamp."""
        self._datums, self._origin_patience = datums, origin_patience
        self._stamps = Stamps()
        self._local_at = self._fix_at = -math.inf
        self._placeable_since = self._first_local_at = math.inf
        self._readings: deque[Vec] = deque(maxlen=3)
        self._tied_to: GeoPoint | None = None
        self._uncertainty = 0.0
        self._relies_on_gps = False

    def position_ok(self, now: float, aided: bool) -> bool:
        """Odometry runs on for many seconds after the GPS that fed it is lost."""
        gps_lost = self._relies_on_gps and now - self._fix_at > FIX_TIMEOUT
        return now - self._local_at < TIMEOUT and (aided or not gps_lost)

    def forget_gps(self, now: float) -> None:
        """While disarmed: the vehicle may be carried indoors."""
        self._relies_on_gps = now - self._fix_at <= FIX_TIMEOUT

    def on_local(self, now: float, local: Motion) -> Motion | None:
        """None at a start far from the origin, until the offset is known or plainly will not be."""
        self._first_local_at = min(self._first_local_at, now)
        far = self._tied_to is None and math.hypot(*local.position[:2]) > NEAR_ORIGIN
        if local.valid:
            self.local = local
        if far and now - self._first_local_at < OFFSET_PATIENCE:
            return None
        if local.valid:
            self._local_at = now
        return local._replace(
            stamp=self._stamps.date(now, local.stamp),
            position=add(local.position, self.offset),
            uncertainty=max(local.uncertainty, self._uncertainty),
        )

    def on_fix(self, now: float, message: Message) -> None:
        point = GeoPoint(message.latitude, message.longitude, message.altitude)
        if message.status.status < 0 or not point.valid:
            self._fix_at, self._uncertainty = -math.inf, 0.0
            return
        self._fix_at, self._relies_on_gps = now, True
        variance = float(message.position_covariance[0])
        self._uncertainty = math.sqrt(variance) if 0 < variance < math.inf else 0.0
        if self.local is None:
            return
        apart = seconds(message.header.stamp) - self.local.stamp
        if abs(apart) > PAIRING:
            return
        local = add(self.local.position, self.local.velocity, apart)
        self._placeable_since = min(self._placeable_since, now)
        if self._datums.origin is None and now - self._placeable_since >= self._origin_patience:
            self._datums.infer_origin(point, local)
        if self._datums.origin is not None:
            self._take(subtract(self._datums.to_site(point), local))

    def _take(self, reading: Vec) -> None:
        if self._tied_to != self._datums.origin:
            self._tied_to, self.offset = self._datums.origin, reading
            self._readings.extend([reading] * 3)
        # When the estimate jumps, one reading compares a position before with one after.
        self._readings.append(reading)
        east, north, up = map(median, zip(*self._readings, strict=True))
        change = subtract((east, north, up), self.offset)
        self.offset = add(self.offset, change, 1.0 if math.hypot(*change) > LEAP else SMOOTHING)
