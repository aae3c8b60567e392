"""Answers questions about single points anywhere on the Earth, with no vehicle to give a site."""

import math
from typing import NamedTuple

import numpy as np

from geofence_guard.world.fence import Clearance, Fence
from geofence_guard.world.ground import Ground, Terrain, ground_under
from geofence_guard.world.placing import nearby, refuse_swapped
from geofence_guard.world.site import Floats, Origin, Site
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Datum, Height, ZoneSet

_SAME_SITE = 5e3
_REACH = 60e3


class Answer(NamedTuple):
    clearance: Clearance
    position: Vec
    fence: Fence
    """Placed in the frame that `position` is in."""


class _Level:
    """The ground as a height above ground sees it."""

    def heights(self, points: Floats) -> Floats:
        return np.zeros(len(points))

    def extremes(self, starts: Floats, ends: Floats, radius: float = 0.0) -> tuple[Floats, Floats]:
        return self.heights(starts), self.heights(ends)


class Prober:
    def __init__(
        self,
        zones: ZoneSet,
        home_amsl: float | None = None,
        geoid: float | None = None,
        terrain: Terrain | None = None,
        time: float | None = None,
    ) -> None:
        self._zones, self._terrain, self._time = zones, terrain, time
        self._home_amsl, self._geoid = home_amsl, geoid
        self._sited: Fence | None = None
        self._by_datum: dict[Datum, Fence] = {}

    def at_degrees(self, lat: float, lon: float, height: Height | None) -> Answer:
        """A point far from the last one gets a site of its own, so that nothing is distorted."""
        origin = self._sited.site.origin if self._sited else None
        if origin is None or math.hypot(*origin.to_site(lat, lon)) > _SAME_SITE:
            origin = Origin(lat, lon)
            refuse_swapped(self._zones, origin, "the point")
            zones = self._zones if self._time is not None else nearby(self._zones, origin, _REACH)
            self._sited, self._by_datum = Fence(zones, Site(origin)), {}
        return self.at_metres(*origin.to_site(lat, lon), height)

    def at_metres(self, east: float, north: float, height: Height | None) -> Answer:
        if self._sited is None:
            self._sited = Fence(self._zones, Site(self._zones.origin))
        if height is None:
            fence, up = self._sited.flat, 0.0
        else:
            fence, up = self._in_datum(self._sited, (east, north), height)
        fence = fence.during(self._time)
        return Answer(fence.clearance((east, north, up)), (east, north, up), fence)

    def _in_datum(
        self, sited: Fence, point: tuple[float, float], height: Height
    ) -> tuple[Fence, float]:
        """A fence whose up = 0 is the height's own datum, and the height in it."""
        metres, datum = height
        if datum is Datum.AGL and self._terrain:
            fence, _ = self._in_datum(sited, point, Height(0.0, Datum.AMSL))
            below = ground_under(fence.ground, point)
            if not math.isnan(below):
                return fence, below + metres
        if datum not in self._by_datum:
            site = self._site(sited.site.origin, datum)
            ground: Ground | None = _Level() if datum is Datum.AGL else None
            if self._terrain and site.origin and site.amsl is not None:
                ground = self._terrain.seen_from(site)
            self._by_datum[datum] = sited.moved(site, ground)
        return self._by_datum[datum], metres

    def _site(self, origin: Origin | None, datum: Datum) -> Site:
        if datum is Datum.HOME:
            return Site(origin, self._home_amsl, self._geoid)
        below_geoid = None if self._geoid is None else -self._geoid
        amsl = {Datum.AMSL: 0.0, Datum.ELLIPSOID: below_geoid}.get(datum)
        home = math.nan if amsl is None or self._home_amsl is None else self._home_amsl - amsl
        return Site(origin, amsl, self._geoid, (0.0, 0.0, home))
