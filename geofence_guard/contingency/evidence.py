"""The one check of terrain, obstacles and fences, for routes, returns and diverts alike."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntFlag
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from geofence_guard.contingency.aircraft import CALM, Aircraft, Wind
from geofence_guard.contingency.legs import TOUCH, Legs, part_between, standing
from geofence_guard.contingency.places import Obstacles
from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Flags, Floats, Indices
from geofence_guard.world.surface import Gaps
from geofence_guard.world.terrain import RasterGround
from geofence_guard.world.vectors import Vec

SLACK = 0.005
"""Metres by which a margin or a clearance that is kept exactly may come out short."""
PAD_ERROR = 3.0
"""Metres by which the terrain may stand above a path at its pad."""
LONGEST_FLIGHT = 86_400.0
FEW_PLACES = 2


class Reason(IntFlag):
    ENERGY = 1
    WIND = 2
    TERRAIN_CLEARANCE = 4
    TERRAIN_UNKNOWN = 8
    OBSTACLE_CLEARANCE = 16
    GEOFENCE_CONFLICT = 32


@cache
def named(reasons: int, prefix: str = "") -> tuple[str, ...]:
    return tuple(prefix + str(each.name).lower() for each in Reason if reasons & each.value)


class Finding(NamedTuple):
    """The worst point of one leg against one thing."""

    leg: int
    reason: Reason
    name: str
    position: Vec
    gap: float
    """From the fence, the obstacle or the ground: negative inside it, NaN when unknown."""
    needed: float


@dataclass(frozen=True)
class Evidence:
    """What is None is not checked."""

    aircraft: Aircraft
    fence: Fence | None = None
    ground: RasterGround | None = None
    obstacles: Obstacles | None = None
    margin: float = 0.0
    wind: Wind = CALM
    start: float | None = None
    """The Unix time of second 0. Without it every timed zone counts as active."""

    @property
    def unchecked(self) -> tuple[str, ...]:
        given = {
            "terrain": self.ground,
            "obstacles": self.obstacles,
            "fences": self.fence,
            "energy": self.aircraft.metered,
        }
        return tuple(name for name, known in given.items() if not known)

    @property
    def timed(self) -> bool:
        """Whether the answer depends on when the flight is made."""
        return self.fence is not None and self.start is not None and self.fence.timed

    def reasons(self, legs: Legs) -> Indices:
        """The Reason bits of each leg."""
        found = np.zeros(len(legs.starts), np.intp)
        if self.ground:
            leg, gaps = self._over_ground(self.ground, legs, -SLACK)
            found[leg[gaps.least < -SLACK]] |= Reason.TERRAIN_CLEARANCE
            found[leg[gaps.unknown]] |= Reason.TERRAIN_UNKNOWN
        if self.obstacles:
            leg, _, _ = self.obstacles.close(legs.starts, legs.ends, self._from_obstacles(legs))
            found[leg] |= Reason.OBSTACLE_CLEARANCE
        for fence, leg, starts, ends in self._fenced(legs):
            found[leg[~fence.clear(starts, ends, legs.margins[leg])]] |= Reason.GEOFENCE_CONFLICT
        return found

    def findings(self, legs: Legs, items: Indices) -> Iterator[Finding]:
        """The same check as `reasons`, with where each item is worst and by how much."""
        if self.ground:
            yield from self._ground_findings(self.ground, legs)
        if self.obstacles:
            yield from self._obstacle_findings(self.obstacles, legs)
        for fence, leg, starts, ends in self._fenced(legs):
            margins = legs.margins[leg]
            failed = np.flatnonzero(~fence.clear(starts, ends, margins))
            for n in failed[_telling(fence, starts[failed], ends[failed], items[leg[failed]])]:
                ends_of_part = tuple(starts[n].tolist()), tuple(ends[n].tolist())
                for zone, position, gap in fence.conflicts(*ends_of_part, float(margins[n])):
                    yield Finding(
                        leg[n], Reason.GEOFENCE_CONFLICT, zone, position, gap, self.margin
                    )

    def margins_from(self, points: Floats, seconds: Floats) -> Floats:
        """The margin for a path from or to each point: no more than the point has at its time."""
        room = np.full(len(points), self.margin)
        for fence, point, places, _ in self._fenced(standing(points, seconds)):
            room[point] = np.fmin(room[point], _distances(fence, places))
        # A point in breach fails with any margin.
        margins: Floats = np.maximum(room - SLACK, TOUCH)
        return margins

    def fence_at(self, first: float, last: float | None = None) -> Fence:
        """The fence for a span of seconds into the flight."""
        assert self.fence is not None
        if self.start is None:
            return self.fence.during(None)
        span = (min(each, LONGEST_FLIGHT) for each in (first, first if last is None else last))
        return self.fence.during(*(self.start + each for each in span))

    def _over_ground(
        self, ground: RasterGround, legs: Legs, too_little: float
    ) -> tuple[Indices, Gaps]:
        """The gaps are what is left beyond the clearance."""
        leg = np.flatnonzero(~np.isnan(legs.shares[:, 0]))
        starts, ends, due = legs.starts[leg], legs.ends[leg], self.above_ground(legs.shares[leg])
        starts[:, 2] -= due[:, 0]
        ends[:, 2] -= due[:, 1]
        return leg, ground.gaps(starts, ends, -SLACK, too_little)

    def above_ground(self, shares: Floats) -> Floats:
        return shares * (self.aircraft.min_terrain_clearance + PAD_ERROR) - PAD_ERROR

    def _from_obstacles(self, legs: Legs) -> Floats:
        """Straight up or down, missing is enough: few pads have no tree or roof near them."""
        return np.where(np.isnan(legs.shares[:, 0]), 0.0, self.aircraft.min_obstacle_clearance)

    def _ground_findings(self, ground: RasterGround, legs: Legs) -> Iterator[Finding]:
        leg, gaps = self._over_ground(ground, legs, -math.inf)
        for n in np.flatnonzero(gaps.least < -SLACK):
            share, (first, last) = gaps.share[n], self.above_ground(legs.shares[leg[n]])
            due = float(first + share * (last - first))
            position = _along(legs, leg[n], share)
            yield Finding(leg[n], Reason.TERRAIN_CLEARANCE, "", position, gaps.least[n] + due, due)
        for each in leg[gaps.unknown]:
            heights = ground.heights(np.linspace(legs.starts[each], legs.ends[each], 33))
            position = _along(legs, each, np.isnan(heights).argmax() / 32)
            due = self.aircraft.min_terrain_clearance
            yield Finding(each, Reason.TERRAIN_UNKNOWN, "", position, math.nan, due)

    def _obstacle_findings(self, obstacles: Obstacles, legs: Legs) -> Iterator[Finding]:
        due = self._from_obstacles(legs)
        for leg, n, across in zip(*obstacles.close(legs.starts, legs.ends, due), strict=True):
            start, end = legs.starts[leg], legs.ends[leg]
            track = shapely.LineString([start[:2], end[:2]])
            share = float(end[2] < start[2])
            if track.length:
                nearest = shapely.shortest_line(track, obstacles.shapes[n]).coords[0]
                share = math.dist(start[:2], nearest) / track.length
            position = _along(legs, leg, share)
            gap = min(max(across, position[2] - obstacles.tops[n]), due[leg] - SLACK)
            yield Finding(
                leg, Reason.OBSTACLE_CLEARANCE, obstacles.names[n], position, gap, due[leg]
            )

    def _fenced(self, legs: Legs) -> Iterator[tuple[Fence, Indices, Floats, Floats]]:
        """Each fence that is in force at some time, with the parts of legs flown under it."""
        if self.fence is None or not len(legs.starts):
            return
        begins = legs.begins.clip(max=LONGEST_FLIGHT)
        finishes = (legs.begins + legs.seconds).clip(max=LONGEST_FLIGHT)
        times = [float(begins.min()), float((finishes + legs.lingers).max())]
        if self.start is not None:
            changes = self.fence.changes(self.start + times[0], self.start + times[1])
            times[1:1] = [change - self.start for change in changes]
        for first, last in pairwise(times):
            fence = self.fence_at((first + last) / 2)
            leg, starts, ends = np.arange(len(begins)), legs.starts, legs.ends
            if len(times) > 2:
                leg, starts, ends = part_between(
                    starts, ends, begins, finishes, first - legs.lingers, last
                )
            floorless = fence.without_floors
            low = legs.by_pad[leg] & (floorless is not fence)
            for each, chosen in ((fence, ~low), (floorless, low)):
                if chosen.any():
                    yield each, leg[chosen], starts[chosen], ends[chosen]


def _distances(fence: Fence, places: Floats) -> Floats:
    """Single questions use what the fence remembers, while a batch looks at every edge."""
    if len(places) > FEW_PLACES:
        return fence.distances(places)
    return np.array([fence.clearance(tuple(place)).distance for place in places.tolist()])


def _along(legs: Legs, leg: int, share: float) -> Vec:
    east, north, up = (legs.starts[leg] + share * (legs.ends[leg] - legs.starts[leg])).tolist()
    return east, north, up


def _telling(fence: Fence, starts: Floats, ends: Floats, items: Indices) -> Flags:
    """Of the many chords of a curve in breach, those that may hold its deepest point."""
    joined = (ends[:-1] == starts[1:]).all(axis=1) & (items[:-1] == items[1:])
    first, last = (np.nan_to_num(fence.distances(each), nan=-np.inf) for each in (starts, ends))
    lowest = np.minimum(first, last)
    telling = np.ones(len(starts), bool)
    telling[1:-1] = ~(joined[:-1] & joined[1:]) | (
        (lowest[1:-1] <= lowest[2:]) & (lowest[1:-1] <= lowest[:-2]) & (first != last)[1:-1]
    )
    # A chord with both ends allowed may have jumped a thin zone.
    return telling | (lowest >= 0)
