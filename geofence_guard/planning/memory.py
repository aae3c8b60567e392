"""The obstacles seen so far, as one point for each small cell of space."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geofence_guard.planning.sweeps import Sweep
from geofence_guard.world.site import Floats, Indices
from geofence_guard.world.vectors import Vec

CELL = np.array([0.25, 0.25, 0.5])
CELL_STRIDES = np.array([1 << 40, 1 << 17, 1])
POST_CELL = -(1 << 16)
"""Every post has this in place of the height of its cell."""
MISSES_TO_FORGET = 5
"""A thin thing slips between the beams of one sweep, but seldom of several running."""
NEAR_IN_HEIGHT = 5.0
HEIGHT_WEIGHT = 4.0
"""When full, what is far above or below goes before what is as far off to the side."""
SURROUNDINGS_RADIUS = 60.0
SURROUNDINGS_BEARINGS = 120

FOUND, HIT, MISSES = range(3)


class Obstacles(NamedTuple):
    """Never changed, so that a search on another thread can keep it."""

    points: Floats = np.empty((0, 3))
    bottoms: Floats = np.empty(0)
    """A point's own height, or -inf for a post, which reaches from its point to the ground."""

    def at(self, height: float) -> Floats:
        """The part of each that is nearest to a height."""
        nearest = self.points.copy()
        nearest[:, 2] = np.minimum(np.maximum(height, self.bottoms), self.points[:, 2])
        return nearest

    def between(self, low: float, high: float) -> Floats:
        """The (east, north) of each that reaches into a band of heights."""
        return self.points[(self.points[:, 2] > low) & (self.bottoms < high), :2]

    def stand_between(self, start: Vec, end: Vec, across: float, up: float) -> bool:
        """Whether any lies along a level line at the height of `end`, and not just by its ends."""
        path = complex(end[0] - start[0], end[1] - start[1])
        east, north = (self.between(end[2] - up, end[2] + up) - start[:2]).T
        offsets = (east + 1j * north) * (abs(path) / (path or 1))
        along = (offsets.real > 0) & (offsets.real < abs(path))
        return bool((along & (np.abs(offsets.imag) < across)).any())

    def take(self, rows: Indices) -> "Obstacles":
        return Obstacles(self.points.take(rows, axis=0), self.bottoms[rows])


class ObstacleMemory:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.obstacles = Obstacles()
        self.forgotten = 0
        """How many points have been dropped so far."""
        self._cells: NDArray[np.int64] = np.empty(0, np.int64)
        self._history: Floats = np.empty((0, 3))

    def __len__(self) -> int:
        return len(self._cells)

    def take(self, now: float, sweep: Sweep) -> None:
        """Remember what a sweep hit, and forget what has been seen to be gone."""
        height = float(sweep.origin[2])
        if len(self):
            self._history[:, MISSES] += sweep.sees_past(self.obstacles.at(height))
        if len(sweep.hits):
            self._add(now, sweep)
        if (gone := self._history[:, MISSES] >= MISSES_TO_FORGET).any():
            self._keep(np.flatnonzero(~gone))
        if len(self) > self.capacity:
            east, north, up = (self.obstacles.at(height) - sweep.origin).T
            up = np.maximum(np.abs(up), HEIGHT_WEIGHT * (np.abs(up) - NEAR_IN_HEIGHT))
            distances = east * east + north * north + up * up
            self._keep(np.sort(np.argpartition(distances, self.capacity)[: self.capacity]))

    def forget_unseen_since(self, time: float) -> None:
        if (old := self._history[:, HIT] < time).any():
            self._keep(np.flatnonzero(~old))

    def found_since(self, time: float) -> Obstacles:
        return self.obstacles.take(np.flatnonzero(self._history[:, FOUND] >= time))

    def surroundings(self, position: Vec, band: float) -> Floats:
        """The nearest point on each bearing: level, within `band` above or below, and beyond it."""
        points = self.obstacles.at(position[2])
        east, north, up = (points - position).T
        distances = east * east + north * north + up * up
        storeys = np.searchsorted([-band, -band / 3, band / 3, band], up)
        bearings = (np.arctan2(north, east) + math.pi) * (SURROUNDINGS_BEARINGS / math.tau)
        directions = bearings.astype(int) * 5 + storeys
        nearest = np.full(5 * SURROUNDINGS_BEARINGS + 5, SURROUNDINGS_RADIUS**2)
        np.minimum.at(nearest, directions, distances)
        kept: Floats = points[distances == nearest[directions]]
        return kept

    def _add(self, now: float, sweep: Sweep) -> None:
        """A level sensor cannot tell how tall a thing is, so each hit is a post as high as it."""
        hits, height = sweep.hits.copy(), sweep.origin[2]
        grid = np.rint(hits / CELL).astype(np.int64)
        if sweep.level:
            hits[:, 2], grid[:, 2] = height, POST_CELL
        cells, first = np.unique(grid @ CELL_STRIDES, return_index=True)
        places = np.searchsorted(self._cells, cells)
        known = self._cells.take(places, mode="clip") == cells if len(self) else places > 0
        again = places[known]
        self._history[again, HIT:] = now, 0
        points, bottoms = self.obstacles
        if sweep.level and len(taller := again[points[again, 2] < height - CELL[2] / 2]):
            points = points.copy()
            points[taller, 2], self._history[taller, FOUND] = height, now
        self.obstacles = Obstacles(points, bottoms)
        if len(new := hits[first[~known]]):
            feet = np.full(len(new), -np.inf) if sweep.level else new[:, 2]
            self.obstacles = Obstacles(np.vstack([points, new]), np.append(bottoms, feet))
            self._history = np.vstack([self._history, np.full((len(new), 3), (now, now, 0.0))])
            self._cells = np.append(self._cells, cells[~known])
            self._keep(np.argsort(self._cells, kind="stable"))

    def _keep(self, rows: Indices) -> None:
        self.forgotten += len(self) - len(rows)
        self._cells, self._history = self._cells[rows], self._history.take(rows, axis=0)
        self.obstacles = self.obstacles.take(rows)
