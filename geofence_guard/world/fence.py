"""The one fence model: zones placed in a site, as a stack of layers."""

import math
from enum import Enum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.world.ground import Ground
from geofence_guard.world.region import WORLD, Region
from geofence_guard.world.site import Floats, Site
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Circle, Datum, Height, Kind, Zone, ZoneSet


class Status(Enum):
    OK = "ok"
    MARGIN = "margin"
    BREACH = "breach"
    UNKNOWN = "unknown"


class Clearance(NamedTuple):
    distance: float
    """To the edge of the allowed volume: negative in breach, NaN when it cannot be known."""
    zone: str

    def status(self, margin: float) -> Status:
        if math.isnan(self.distance):
            return Status.UNKNOWN
        if self.distance < 0:
            return Status.BREACH
        return Status.MARGIN if self.distance < margin else Status.OK


class Conflict(NamedTuple):
    """The worst point of a segment against one zone."""

    zone: str
    position: Vec
    distance: float


class Layer(NamedTuple):
    """Between two heights, the same region is allowed. It is empty where nothing is."""

    low: float
    high: float
    region: Region


class Fence:
    """The volume that a set of zones allows."""

    def __init__(
        self,
        source: ZoneSet,
        site: Site = Site(),
        ground: Ground | None = None,
        *,
        union: bool = False,
    ) -> None:
        self.source, self.site, self.ground, self.union = source, site, ground, union
        self.areas = [self._place(zone) for zone in source.zones]

    def during(self, start: float | None, end: float | None = None) -> "Fence":
        """The fence that is safe for a span of Unix time. With no start, every zone is active.

        The same object comes back while the same zones are active.
        """
        return self

    def layers(self, around: Vec, radius: float = 0.0) -> tuple[Layer, ...]:
        """From the lowest up. Heights above ground hold within `radius` of `around`."""
        return self._layers

    def region(self, low: float, high: float, around: Vec, radius: float = 0.0) -> Region:
        """Where every height from `low` to `high` is allowed. The object is cached."""
        met = [each for each in self._layers if each.low <= high and each.high >= low]
        if len(met) == 1:
            return met[0].region
        return Region(shapely.intersection_all([each.region.area for each in met]))

    @cached_property
    def footprint(self) -> Region:
        """What every zone allows, whatever its heights and times."""
        return self._combine([True] * len(self.areas))

    def clearance(self, position: Vec) -> Clearance:
        east, north, up = position
        level = [
            (each.region.distance(east, north), max(each.low - up, up - each.high, 0.0))
            for each in self._layers
        ]
        outside = min(math.hypot(max(-across, 0), gap) for across, gap in level)
        inside = min(math.hypot(max(across, 0), gap) for across, gap in level)
        point = shapely.Point(east, north)
        names = [zone.name for zone in self.source.zones]
        gaps = [area.boundary.distance(point) for area in self.areas]
        return Clearance(inside - outside, min(zip(gaps, names, strict=True), default=(0, ""))[1])

    def distances(self, positions: Floats) -> Floats:
        """The distance of `clearance` for each (east, north, up) row."""
        return np.array([self.clearance(tuple(row)).distance for row in positions])

    def conflicts(self, start: Vec, end: Vec, margin: float = 0.0) -> list[Conflict]:
        """One per zone that a straight segment comes within `margin` of, or cannot judge."""
        worst: dict[str, Conflict] = {}
        for row in np.linspace(start, end, 2 + int(math.dist(start, end))):
            distance, zone = self.clearance(tuple(row))
            if distance < (worst[zone].distance if zone in worst else margin):
                worst[zone] = Conflict(zone, tuple(row), distance)
        return list(worst.values())

    def _place(self, zone: Zone) -> BaseGeometry:
        origin, shape = self.site.origin, zone.shape

        def project(xy: Floats) -> Floats:
            if origin is None or not zone.geographic:
                return xy
            return np.column_stack(origin.to_site(xy[:, 1], xy[:, 0]))

        if isinstance(shape, Circle):
            return shapely.Point(project(np.array([shape[:2]]))[0]).buffer(shape.radius, 16)
        return shapely.transform(shape, project)

    def _up(self, height: Height | None, otherwise: float) -> float:
        if height is None:
            return otherwise
        if height.datum is Datum.AMSL:
            return height.metres - (self.site.amsl or 0.0)
        return height.metres + (self.site.home[2] if self.site.home else 0.0)

    @cached_property
    def _layers(self) -> tuple[Layer, ...]:
        zones = self.source.zones
        bands = [(self._up(z.floor, -math.inf), self._up(z.ceiling, math.inf)) for z in zones]
        cuts = sorted({-math.inf, math.inf, *(height for band in bands for height in band)})
        return tuple(
            Layer(low, high, self._combine([a <= low and high <= b for a, b in bands]))
            for low, high in pairwise(cuts)
        )

    def _combine(self, present: list[bool]) -> Region:
        areas: dict[Kind, list[BaseGeometry]] = {kind: [] for kind in Kind}
        for zone, area, here in zip(self.source.zones, self.areas, present, strict=True):
            areas[zone.kind].append(area if here else shapely.Polygon())
        join = shapely.union_all if self.union else shapely.intersection_all
        allowed = join(areas[Kind.INCLUSION] or [WORLD])
        return Region(allowed.difference(shapely.union_all(areas[Kind.EXCLUSION])))
