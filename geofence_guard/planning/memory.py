"""The obstacles seen so far, as one point for each small cell of space."""

import math

import numpy as np
from numpy.typing import NDArray

from geofence_guard.planning.sweeps import Sweep
from geofence_guard.world.site import Floats
from geofence_guard.world.vectors import Vec

CELL = np.array([0.25, 0.25, 0.5])
CELL_STRIDES = np.array([1 << 40, 1 << 17, 1])
MISSES_TO_FORGET = 5
"""A thin thing slips between the beams of one sweep, but seldom of several running."""
HEIGHT_WEIGHT = 4.0
"""When full, what is far above or below goes before what is as far off to the side."""
SURROUNDINGS_RADIUS = 60.0
SURROUNDINGS_BEARINGS = 120


class ObstacleMemory:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.points: Floats = np.empty((0, 3))
        """Replaced and never changed, so that a search on another thread can keep it."""
        self.forgotten = 0
        """How many points have been dropped so far."""
        self._cells: NDArray[np.int64] = np.empty(0, np.int64)
        self._history: Floats = np.empty((0, 3))
        """When each point was first and last hit, and how often it has been missed since."""

    def take(self, now: float, sweep: Sweep) -> None:
        """Remember what a sweep hit, and forget what has been seen to be gone."""
        misses = self._history[:, 2]
        if len(misses):
            misses += sweep.sees_past(self.points)
        self._add(now, sweep.hits)
        if (gone := self._history[:, 2] >= MISSES_TO_FORGET).any():
            self._keep(np.flatnonzero(~gone))
        if len(self.points) > self.capacity:
            east, north, up = (self.points - sweep.origin).T
            up = np.maximum(np.abs(up), HEIGHT_WEIGHT * (np.abs(up) - 5))
            distances = east * east + north * north + up * up
            self._keep(np.sort(np.argpartition(distances, self.capacity)[: self.capacity]))

    def forget_unseen_since(self, time: float) -> None:
        if (old := self._history[:, 1] < time).any():
            self._keep(np.flatnonzero(~old))

    def found_since(self, time: float) -> Floats:
        return self.points[self._history[:, 0] >= time]

    def surroundings(self, position: Vec, band: float) -> Floats:
        """The nearest point on each bearing: level, within `band` above or below, and beyond it."""
        east, north, up = (self.points - position).T
        distances = east * east + north * north + up * up
        storeys = np.searchsorted([-band, -band / 3, band / 3, band], up)
        bearings = (np.arctan2(north, east) + math.pi) * (SURROUNDINGS_BEARINGS / math.tau)
        directions = bearings.astype(int) * 5 + storeys
        nearest = np.full(5 * SURROUNDINGS_BEARINGS + 5, SURROUNDINGS_RADIUS**2)
        np.minimum.at(nearest, directions, distances)
        kept: Floats = self.points[distances == nearest[directions]]
        return kept

    def _add(self, now: float, hits: Floats) -> None:
        if not len(hits):
            return
        cells, first = np.unique(np.rint(hits / CELL).astype(np.int64) @ CELL_STRIDES, True)
        places = np.searchsorted(self._cells, cells)
        known = self._cells.take(places, mode="clip") == cells if len(self._cells) else places > 0
        self._history[places[known], 1:] = now, 0
        if not known.all():
            new = ~known
            cells = np.concatenate([self._cells, cells[new]])
            order = np.argsort(cells, kind="stable")
            history = np.full((len(cells) - len(self._cells), 3), (now, now, 0.0))
            self._cells = cells[order]
            self._history = np.concatenate([self._history, history]).take(order, axis=0)
            self.points = np.concatenate([self.points, hits[first[new]]]).take(order, axis=0)

    def _keep(self, rows: NDArray[np.intp]) -> None:
        self.forgotten += len(self.points) - len(rows)
        self._cells = self._cells[rows]
        self._history, self.points = self._history.take(rows, 0), self.points.take(rows, 0)
