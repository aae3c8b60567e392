"""The shortest route that keeps a clearance, for the planner and for the way home.

The area is shrunk by the clearance. A shortest route then bends only at the corners that jut into
what is left, and only along lines that graze them, so few pairs of corners need a line of sight.
A* tests those as it needs them, working back from the goal, so its work serves every later start.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.world.site import Complexes, Flags, Indices

Point = tuple[float, float]

ARC_STEPS = 6
"""Chords in a quarter circle."""
CHORD_ALLOWANCE = 1 / math.cos(1.5 * math.pi / 4 / ARC_STEPS)
"""Chords cut inside their arc, and GEOS draws some of them half as long again as asked."""
NUDGE = 1e-3
"""Corners stand this far off their walls, so that a line between two of them touches none."""
GOAL = -1


def grow(shape: BaseGeometry, distance: float) -> BaseGeometry:
    """Move an outline out by at least `distance`, or in if that is negative."""
    return shape.buffer(distance * CHORD_ALLOWANCE, quad_segs=ARC_STEPS) if distance else shape


def length(route: Sequence[Sequence[float]]) -> float:
    return sum(math.dist(a, b) for a, b in pairwise(route))


class Roadmap:
    """The routes through an area that keep `clearance` from its outline."""

    def __init__(self, area: BaseGeometry, clearance: float = 0.0) -> None:
        parts = shapely.get_parts(grow(area, -clearance))
        self.rooms = [Room(part) for part in parts if part.area > 0]
        """The parts of the area between which there is no route."""

    def room_at(self, point: Point) -> "Room | None":
        return next((room for room in self.rooms if room.contains(point)), None)

    def rooms_by_distance(self, point: Point) -> list["Room"]:
        return sorted(self.rooms, key=lambda room: room.area.distance(shapely.Point(point)))

    def nearest(self, point: Point) -> Point | None:
        """The nearest point that has the clearance, if any has."""
        return self.rooms_by_distance(point)[0].nearest(point) if self.rooms else None

    def route(self, start: Point, goal: Point) -> list[Point] | None:
        """Every bend from `start` to `goal`, both included.

        None if there is no way, or if either end lacks the clearance: see `nearest`.
        """
        room = self.room_at(start)
        return room.route(start, goal) if room and room.contains(goal) else None


class Room:
    """One connected area, in which any point can be reached from any other."""

    KEPT_SEARCHES = 32

    def __init__(self, area: shapely.Polygon) -> None:
        self.area, self._walls = area, area.boundary
        shapely.prepare([self.area, self._walls])
        self._searches: dict[Point, _Search] = {}
        rings = [_corners(ring, outer=not n) for n, ring in enumerate(shapely.get_rings(area))]
        self.corners, self._unturn, self._half_turn = map(np.concatenate, zip(*rings, strict=True))

    def contains(self, point: Point) -> bool:
        return bool(shapely.contains_xy(self.area, *point))

    def nearest(self, point: Point) -> Point:
        """The point itself, or the nearest that is just inside."""
        if self.contains(point):
            return point
        x, y = shapely.shortest_line(self.area, shapely.Point(point)).coords[0]
        patch = shapely.box(x - NUDGE, y - NUDGE, x + NUDGE, y + NUDGE)
        inside = self.area.intersection(patch).point_on_surface()
        return inside.x, inside.y

    def route(self, start: Point, goal: Point, bias: complex = 0j) -> list[Point] | None:
        """The shortest route between two points of the room, unless a mere crack joins them.

        One that sets off against the direction of `bias` counts as `abs(bias)` metres longer, and
        one at a smaller angle to it in proportion.
        """
        origin = complex(*start)
        if self.open(origin, np.array([complex(*goal)]))[0]:
            return [start, goal]
        search = self._searches.pop(goal, None) or _Search(self, complex(*goal))
        self._searches[goal] = search
        if len(self._searches) > self.KEPT_SEARCHES:
            del self._searches[next(iter(self._searches))]
        bends = self.corners[search.bends_from(origin, bias)]
        if not len(bends):
            return None
        return [start, *zip(bends.real.tolist(), bends.imag.tolist(), strict=True), goal]

    def open(self, starts: complex | Complexes, ends: Complexes) -> Flags:
        """Whether each straight line touches no wall."""
        pairs = np.empty((len(ends), 2), complex)
        pairs[:, 0], pairs[:, 1] = starts, ends
        lines = shapely.linestrings(pairs.view(float).reshape(-1, 2, 2))
        touches: Flags = shapely.intersects(self._walls, lines)
        return ~touches

    def grazes(self, lines: Complexes, corners: int | slice | Indices) -> Flags:
        """Whether each line would pass its corner without pointing into the wall behind it."""
        across = np.abs((lines * self._unturn[corners]).imag)
        passes: Flags = across <= np.abs(lines) * self._half_turn[corners] + 4 * NUDGE
        return passes

    def seen_from(self, point: complex) -> Indices:
        """The corners at which a route from a point can first bend."""
        grazed = np.flatnonzero(self.grazes(self.corners - point, slice(None)))
        return grazed[self.open(point, self.corners[grazed])]

    def wraps(self, before: complex, corner: int, after: complex) -> bool:
        """Whether a route bends round a corner, as a taut string would."""
        here, unturn = self.corners[corner], self._unturn[corner]
        arriving, leaving = (here - before) * unturn, (after - here) * unturn
        bend = (leaving * arriving.conjugate()).imag
        return bool(arriving.real * leaving.real > 0 and bend * arriving.real <= 0)


def _corners(ring: shapely.LinearRing, *, outer: bool) -> tuple[Complexes, Complexes, Complexes]:
    """Each jutting corner, the rotation that lays its tangent east, and sin(half its turn)."""
    points = shapely.get_coordinates(ring).view(complex).ravel()
    if ring.is_ccw != outer:
        points = points[::-1]
    sides = np.diff(points)
    points, sides = points[:-1][sides != 0], sides[sides != 0]
    leaving = sides / np.abs(sides)
    # The room is on the left, so a corner juts into it where the wall turns right.
    turn = np.angle(leaving / np.roll(leaving, 1))
    juts = turn < -1e-9
    tangent = leaving[juts] * np.exp(-0.5j * turn[juts])
    return points[juts] + 1j * NUDGE * tangent, tangent.conj(), np.sin(-turn[juts] / 2)


class _Search:
    """A* from one goal, which takes up where it left off for each new start."""

    def __init__(self, room: Room, goal: complex) -> None:
        self._room, self._goal = room, goal
        count = len(room.corners)
        self._cost = np.full(count, np.inf)
        self._onward = np.full(count, GOAL)
        self._settled = np.zeros(count, bool)
        seen = room.seen_from(goal)
        self._cost[seen] = np.abs(room.corners[seen] - goal)

    def bends_from(self, start: complex, bias: complex) -> list[int]:
        room = self._room
        offsets = room.corners - start
        to_start = np.abs(offsets)
        seen = room.seen_from(start)
        turns = np.abs(np.angle(offsets[seen] * bias.conjugate())) / math.pi
        entries = dict(
            zip(seen.tolist(), (to_start[seen] + turns * abs(bias)).tolist(), strict=True)
        )

        def total(corner: int) -> tuple[float, int]:
            onward = self._onward[corner]
            after = self._goal if onward == GOAL else room.corners[onward]
            # A slack route could dodge the bias by a first step that it then takes back.
            slack = abs(bias) if bias and not room.wraps(start, corner, after) else 0.0
            return self._cost[corner] + entries[corner] + slack, corner

        best = min(map(total, seen[self._settled[seen]].tolist()), default=(math.inf, GOAL))
        estimate = np.where(self._settled, np.inf, self._cost + to_start)
        while len(estimate) and estimate[corner := int(estimate.argmin())] < best[0]:
            estimate[corner] = np.inf
            improved = self._settle(corner)
            estimate[improved] = self._cost[improved] + to_start[improved]
            if corner in entries:
                best = min(best, total(corner))
        bends, corner = [], best[1]
        while corner != GOAL:
            bends.append(corner)
            corner = int(self._onward[corner])
        return bends

    def _settle(self, corner: int) -> Indices:
        """Offer a corner's final cost to those it can see. Gives the ones that took it."""
        room, here = self._room, self._room.corners[corner]
        self._settled[corner] = True
        lines = room.corners - here
        offer = self._cost[corner] + np.abs(lines)
        takers = np.flatnonzero((offer < self._cost - 1e-9) & room.grazes(lines, corner))
        takers = takers[room.grazes(lines[takers], takers)]
        takers = takers[room.open(here, room.corners[takers])]
        self._cost[takers], self._onward[takers] = offer[takers], corner
        return takers
