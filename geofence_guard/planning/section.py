"""Vertical avoidance: the upright plane through the start and the goal, searched as a map is."""

import math
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.planning.airspace import Airspace, blob
from geofence_guard.planning.route import Roadmap, grow
from geofence_guard.world.site import Floats
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vectors import Vec

SPARE = 0.5
FURTHEST_ENTRY = 1.5
POST_WIDTH = 0.5


def route_over(space: Airspace, goal: Vec) -> list[Vec] | None:
    """None if there is no way over within `max_climb`."""
    start, limits = space.start, space.limits
    origin, span = complex(*start[:2]), complex(*goal[:2]) - complex(*start[:2])
    if abs(span) < limits.settings.goal_radius:
        return None
    forward = span / abs(span)
    low, high = sorted((start[2], goal[2]))
    top = max(high, goal[2] + limits.settings.max_climb)
    if limits.vehicle.vehicle is not VehicleKind.COPTER:
        top = max(high, min(top, -SPARE - 1))  # Nothing else can rise above the surface.
    free = shapely.box(-SPARE, low - SPARE, abs(span) + SPARE, top + SPARE)
    free = free.difference(_zones(space, goal, low - SPARE, top + SPARE))

    east, north, up = space.sensed.points.T
    offsets = (east + 1j * north - origin) / forward
    points, near = np.column_stack([offsets.real, up]), np.abs(offsets.imag) < limits.clearance
    overhead = space.sensed.bottoms > high + limits.clearance
    free = free.difference(blob(points[near & overhead], limits.clearance))
    free = free.difference(grow(_posts(points[near & ~overhead], low), limits.clearance))

    roadmap, here = Roadmap(free), (0.0, start[2])
    entry = roadmap.nearest(here)
    if entry is None or math.dist(entry, here) > FURTHEST_ENTRY:
        return None
    route = roadmap.route(entry, (abs(span), goal[2]))
    if route is None:
        return None
    return [((place := origin + forward * along).real, place.imag, up) for along, up in route]


def _zones(space: Airspace, goal: Vec, low: float, high: float) -> BaseGeometry:
    """What the fence forbids, by distance from the start and height."""
    start = space.start[:2]
    line, boxes = shapely.LineString([start, goal[:2]]), []
    cuts = [low, *(up for up in space.heights(space.start) if low < up < high), high]
    for bottom, top in pairwise(cuts):
        middle = (bottom + top) / 2
        for part in shapely.get_parts(line.difference(space.clear_of_fence(middle, middle))):
            if not part.is_empty:
                near, far = sorted(math.dist(start, part.coords[end]) for end in (0, -1))
                boxes.append(shapely.box(near - SPARE, bottom, far + SPARE, top))
    return shapely.union_all(boxes)


def _posts(points: Floats, low: float) -> BaseGeometry:
    """Only the top of a thing may have been seen, so each reaches down and nothing dives under."""
    places, post = np.unique(np.floor(points[:, 0] / POST_WIDTH) * POST_WIDTH, return_inverse=True)
    tops = np.full(len(places), -np.inf)
    np.maximum.at(tops, post, points[:, 1])
    boxes = shapely.box(places, np.minimum(tops, low) - SPARE, places + POST_WIDTH, tops)
    return shapely.union_all(boxes)
