"""Where the planner may fly: the fence and the remembered obstacles, at one moment."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.planning.limits import Limits
from geofence_guard.planning.memory import Obstacles
from geofence_guard.planning.route import Point, Roadmap, grow
from geofence_guard.world.fence import Fence
from geofence_guard.world.ground import ground_under
from geofence_guard.world.region import Region
from geofence_guard.world.site import Floats
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vectors import Vec, subtract
from geofence_guard.world.zones import Kind

Bounds = tuple[float, float, float, float]

WIDEST_DETOUR = 2000.0
"""Zones further than this, plus its own length, from a leg play no part in its route."""
MANY_VERTICES = 2000
HEIGHT_SPARE = 0.1


def permitted(
    fence: Fence | None, limits: Limits, heights: tuple[float, float], around: Vec, radius: float
) -> tuple[Region | None, Bounds | None]:
    """The fence's region and the box's bounds for a band of heights. None sets no limit."""
    region = fence.region(*heights, around, radius) if fence else None
    if limits.box is None:
        return region, None
    low, high = limits.box
    within = low[2] <= heights[0] and heights[1] <= high[2]
    return region, (*low[:2], *(high if within else low)[:2])


def cropped(region: Region | None, box: Bounds | None, window: Bounds) -> BaseGeometry:
    area = shapely.box(*window)
    if box:
        area = area.intersection(shapely.box(*box).buffer(0))
    return region.area.intersection(area) if region else area


@lru_cache(maxsize=8)
def _shrunk(
    region: Region | None, box: Bounds | None, window: Bounds, clearance: float
) -> BaseGeometry:
    area = cropped(region, box, window)
    tolerance = 0.02 * clearance if shapely.get_num_coordinates(area) > MANY_VERTICES else 0.0
    return grow(area.simplify(tolerance), -clearance - tolerance)


def blob(points: Floats, clearance: float) -> BaseGeometry:
    """Everything within `clearance` of some (east, north) rows.

    Nothing fits between the points of one tile, so their hull stands for them. That keeps a wall
    from becoming a row of scallops, each a corner to search.
    """
    if not len(points):
        return shapely.Polygon()
    tiles = np.floor(points / clearance) @ (1 << 26, 1)
    order = np.repeat(np.argsort(tiles), 2)
    groups = np.cumsum(np.diff(tiles[order], prepend=tiles[order[0]]) > 0)
    hulls = shapely.convex_hull(shapely.linestrings(points[order], indices=groups))
    return grow(shapely.geometrycollections(hulls), clearance)


@dataclass(frozen=True)
class Airspace:
    """What lies about the leg from `start` to `goal`."""

    fence: Fence | None
    sensed: Obstacles
    limits: Limits
    fence_clearance: float
    start: Vec
    goal: Vec

    def area(self, low: float, high: float, at: Vec | None = None) -> BaseGeometry:
        """What the fence allows, with its margin above and below: along the leg, or `at` a spot."""
        return cropped(*self._permitted(low, high, at), self._window())

    def obstacles(self, low: float, high: float) -> Floats:
        """The (east, north) of each point that is in the way between two heights."""
        band = self.limits.vertical_clearance
        return self.sensed.between(low - band, high + band)

    def clear_of_fence(self, low: float, high: float, at: Vec | None = None) -> BaseGeometry:
        return _shrunk(*self._permitted(low, high, at), self._window(), self.fence_clearance)

    def roadmap(self, low: float, high: float) -> Roadmap:
        free = self.clear_of_fence(low, high)
        if len(obstacles := self.obstacles(low, high)):
            free = free.difference(blob(obstacles, self.limits.clearance))
        return Roadmap(free)

    def is_open(self, end: Vec) -> bool:
        """Whether the straight line to a point keeps clear of the obstacles."""
        obstacles = self.obstacles(*sorted((self.start[2], end[2])))
        # The hull of an upright leg is a point. Older GEOS warns of a line that has no length.
        line = shapely.MultiPoint([self.start[:2], end[:2]]).convex_hull
        distances = shapely.distance(line, shapely.points(obstacles))
        return bool((distances >= self.limits.clearance).all())

    def meets_fence(self, end: Vec) -> bool:
        """Whether the straight line to a point comes within the clearance of the fence or box."""
        box, clearance = self.limits.box, self.fence_clearance
        if box and min(*subtract(end, box[0]), *subtract(box[1], end)) < clearance:
            return True
        return bool(self.fence and self.fence.conflicts(self.start, end, clearance))

    def heights(self, at: Vec) -> list[float]:
        """The heights just clear of each floor and ceiling, from the lowest up."""
        layers = self.fence.layers(at) if self.fence else ()
        cuts = {cut for layer in layers for cut in layer[:2] if math.isfinite(cut)}
        cuts.update(corner[2] for corner in self.limits.box or ())
        room = self.limits.margin + HEIGHT_SPARE
        return sorted({cut + side * room for cut in cuts for side in (-1, 1)})

    def legal_height(self, point: Vec) -> float:
        """The height of the nearest place that the fence allows."""
        best, height = math.inf, point[2]
        others = [up for up in self.heights(point) if self._can_be_at(point, up)]
        for up in sorted([point[2], *others], key=lambda up: abs(up - point[2])):
            if abs(up - point[2]) >= best:
                break
            across = self.clear_of_fence(up, up, point).distance(shapely.Point(point[:2]))
            if (distance := math.hypot(across, up - point[2])) < best:
                best, height = distance, up
        return height

    def way_in(self, start: Point, low: float, high: float) -> Roadmap:
        """The routes open to a vehicle that lacks the clearance: any that take it no nearer."""
        area, here = self.area(low, high), shapely.Point(start)
        if not area.intersects(here):
            window = shapely.box(*self._window())
            zones = (
                zip(self.fence.source.zones, self.fence.areas, strict=True) if self.fence else ()
            )
            others = [
                placed
                for zone, placed in zones
                if zone.kind is Kind.EXCLUSION and 0 < placed.distance(here) < WIDEST_DETOUR
            ]
            area = window.difference(shapely.union_all(others)).union(area)
        obstacles = self.obstacles(low, high)
        nearest = np.hypot(*(obstacles - start).T).min(initial=area.boundary.distance(here))
        room = max(min(self.fence_clearance, 0.7 * nearest), 0.01)
        return Roadmap(grow(area, -room).difference(blob(obstacles, room)))

    def _can_be_at(self, point: Vec, up: float) -> bool:
        """A fence may well allow what is under the ground, or above the water."""
        kind, fence = self.limits.vehicle.vehicle, self.fence
        surface = fence.site.home[2] if fence and fence.site.home else 0.0
        if kind is not VehicleKind.COPTER:
            return kind is VehicleKind.SUB and up < max(surface, point[2])
        surface = ground_under(fence.ground if fence else None, point, surface)
        return up > min(surface + self.limits.vertical_clearance, point[2])

    def _permitted(
        self, low: float, high: float, at: Vec | None
    ) -> tuple[Region | None, Bounds | None]:
        # A hair less than the margin, so that a height exactly on it is allowed.
        margin = self.limits.margin - 1e-3
        (east, north, up), (far_east, far_north, _) = at or self.start, at or self.goal
        middle = (east + far_east) / 2, (north + far_north) / 2, up
        radius = math.hypot(far_east - east, far_north - north) / 2 + self.fence_clearance
        heights = min(low - margin, low), max(high + margin, high)
        return permitted(self.fence, self.limits, heights, middle, radius)

    def _window(self) -> Bounds:
        """It moves in steps, so that the shrunk fence can be used again."""
        ends = np.array([self.start[:2], self.goal[:2]])
        pad = WIDEST_DETOUR + math.dist(self.start, self.goal)
        west, south = np.floor((ends.min(axis=0) - pad) / 1000) * 1000
        east, north = np.ceil((ends.max(axis=0) + pad) / 1000) * 1000
        return west, south, east, north
