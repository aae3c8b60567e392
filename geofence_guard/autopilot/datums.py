"""Ties the site frame to the Earth: the estimator's origin, sea level and home."""

import math
from typing import NamedTuple

from geofence_guard.world.site import Origin, Site
from geofence_guard.world.vectors import Vec, is_finite

SAME_PLACE = 2e-6
"""Degrees."""
GREATEST_GEOID = 110.0
"""Metres. Sea level is nowhere farther from the ellipsoid."""


class GeoPoint(NamedTuple):
    lat: float
    lon: float
    height: float
    """Above the ellipsoid, as MAVROS gives it, unless said otherwise."""

    @property
    def valid(self) -> bool:
        """An autopilot with no position yet reports latitude 0, longitude 0."""
        placed = bool(self.lat or self.lon) and abs(self.lat) <= 90 and abs(self.lon) <= 180
        return placed and math.isfinite(self.height)


class Datums:
    """Sea level comes from the autopilot's own heights, so no geoid grid is needed."""

    def __init__(self) -> None:
        self.origin: GeoPoint | None = None
        self.origin_amsl: float | None = None
        self.home: GeoPoint | None = None
        self.local_home: Vec | None = None
        self.mission_home: GeoPoint | None = None
        """Item 0 of an ArduPilot mission, whose height is above sea level."""
        self._geoid: float | None = None

    def to_site(self, point: GeoPoint) -> Vec:
        assert self.origin is not None
        east, north = Origin(self.origin.lat, self.origin.lon).to_site(point.lat, point.lon)
        return east, north, point.height - self.origin.height

    def infer_origin(self, point: GeoPoint, local: Vec) -> None:
        """For an autopilot that never names its origin: from one point known in both frames."""
        lat, lon = Origin(point.lat, point.lon).to_globe(-local[0], -local[1])
        self.origin = GeoPoint(lat, lon, point.height - local[2])

    def site(self) -> Site:
        home = self.local_home if self.local_home and is_finite(self.local_home) else None
        if self.origin is None:
            return Site(home=home)
        if self.home:
            home = self.to_site(self.home)
        geoid = self._find_geoid(self.origin)
        amsl = None if geoid is None else round(self.origin.height - geoid, 3)
        return Site(Origin(self.origin.lat, self.origin.lon), amsl, geoid, home)

    def _find_geoid(self, origin: GeoPoint) -> float | None:
        home, copy = self.home, self.mission_home
        if self.origin_amsl is not None:
            self._geoid = round(origin.height - self.origin_amsl, 3)
        elif home and copy and math.dist(home[:2], copy[:2]) < SAME_PLACE:
            # The copy does not follow home, and may hold whatever height a client pushed.
            self.mission_home = None
            if abs(home.height - copy.height) < GREATEST_GEOID:
                self._geoid = round(home.height - copy.height, 3)
        return self._geoid
