"""The route of one leg in three dimensions: round what is in the way, or over it."""

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import shapely

from geofence_guard.planning.airspace import Airspace
from geofence_guard.planning.route import Point, Roadmap, Room, length
from geofence_guard.planning.section import route_over
from geofence_guard.planning.settings import Avoidance
from geofence_guard.world.vectors import Vec

SLACK = 0.4
"""Bends swing this much wider where there is room, because a vehicle cuts corners."""
SAME_PLACE = 0.5


class Leg(NamedTuple):
    points: list[Vec]
    """It ends as near to the goal as can be reached."""
    over: bool = False
    """It avoids things by going over them."""


def plan_leg(space: Airspace, bias: complex = 0j) -> Leg:
    """`bias` is as for `Room.route`."""
    start, wanted = space.start, space.goal
    goal = (wanted[0], wanted[1], space.legal_height(wanted))
    if space.limits.settings.avoidance is Avoidance.VERTICAL and (over := route_over(space, goal)):
        return Leg(over, over=True)
    first, last = space.legal_height(start), goal[2]
    entry = (start[0], start[1], first)
    best, shortfall = [start], math.inf
    # A zone at only some of the heights between is passed by keeping to one end's height.
    for band in dict.fromkeys([(min(first, last), max(first, last)), (last, last), (first, first)]):
        points = _round(space, entry, goal, band, bias)
        if points and (short := math.dist(points[-1], goal)) < shortfall - SAME_PLACE:
            best, shortfall = points, short
        if shortfall < SAME_PLACE:
            break
    else:
        # A slope may fit where no band does, as under a ceiling that follows a hillside.
        if space.is_open(goal) and not space.meets_fence(goal):
            best = [start, goal]
    return Leg([start, *best] if abs(best[0][2] - start[2]) > SAME_PLACE else best)


def _round(
    space: Airspace, start: Vec, goal: Vec, band: tuple[float, float], bias: complex
) -> list[Vec] | None:
    """Cruise within a band of heights, going straight up or down at an end that is outside it."""
    first, last = (min(max(up, band[0]), band[1]) for up in (start[2], goal[2]))
    if first != start[2] and not _column_open(space, start, first):
        return None
    entered = _enter(space, space.roadmap(*band), start[:2], band)
    if entered is None:
        return None
    room, way_in = entered
    route = room.route(way_in[-1], room.nearest(goal[:2]), bias)
    if route is None:
        return None
    points = _with_heights(space, way_in[:-1] + _widened(room, route), first, last)
    end = points[-1]
    if last != goal[2] and _column_open(space, end, goal[2]):
        points.append((end[0], end[1], goal[2]))
    return points


def _column_open(space: Airspace, point: Vec, height: float) -> bool:
    low, high = sorted((point[2], height))
    here, margin = shapely.Point(point[:2]), space.limits.margin
    nearest = np.hypot(*(space.obstacles(low, high) - point[:2]).T).min(initial=np.inf)
    area = space.area(low, high, point)
    return bool(area.intersects(here) and min(nearest, area.boundary.distance(here)) >= margin)


def _enter(
    space: Airspace, roadmap: Roadmap, start: Point, band: tuple[float, float]
) -> tuple[Room, list[Point]] | None:
    """The shortest legal way to a place that has the clearance, and the room that it is in."""
    best, shortest, ways = None, math.inf, None
    for room in roadmap.rooms_by_distance(start):
        entry = room.nearest(start)
        distance = math.dist(start, entry)
        if distance >= shortest:
            break
        if distance < space.fence_clearance:
            # Nothing is this near to the entry, so nothing is in between.
            return room, [entry] if distance < 1 else [start, entry]
        ways = ways or space.way_in(start, *band)
        way = ways.route(ways.nearest(start) or start, entry)
        if way and length(way) < shortest:
            best, shortest = (room, way), length(way)
    return best


def _widened(room: Room, route: list[Point]) -> list[Point]:
    if len(route) < 3:
        return route
    points = np.array(route).view(complex).ravel()
    heading = np.exp(1j * np.angle(np.diff(points)))
    shifts = np.zeros_like(points)
    shifts[1:-1] = SLACK * np.exp(1j * np.angle(heading[:-1] - heading[1:]))
    # Twice the shift is tried, so that as much is left on the outside of the bend.
    for scale in (0.5, 0.5, *[0.0] * len(points)):
        tried = points + 2 * shifts
        blocked = np.flatnonzero(~room.open(tried[:-1], tried[1:]))
        if not len(blocked):
            break
        shifts[np.union1d(blocked, blocked + 1)] *= scale
    return [(point.real, point.imag) for point in (points + shifts).tolist()]


def _with_heights(space: Airspace, route: list[Point], first: float, last: float) -> list[Vec]:
    """Climb early and descend late, as high is the safer side of unknown ground."""
    along = [0.0, *accumulate(math.dist(a, b) for a, b in pairwise(route))]
    total, rise, limits = along[-1], last - first, space.limits
    if total < 0.01:
        return [(*route[0], first), (*route[-1], last)]
    run = min(total, max(abs(rise) * limits.speed / limits.vertical_speed(rise), 5.0))
    change = (0.0, run) if rise > 0 else (total - run, total)
    stops = np.union1d(along, change) if abs(rise) > SAME_PLACE else along
    east, north = (np.interp(stops, along, axis).tolist() for axis in zip(*route, strict=True))
    return list(zip(east, north, np.interp(stops, change, (first, last)).tolist(), strict=True))
