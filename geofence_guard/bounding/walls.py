"""Edges to keep away from: which is nearest, and which a straight path meets first."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geofence_guard.world.runs import WORTHWHILE, Runs, entries
from geofence_guard.world.site import Complexes, Indices

Edge = tuple[complex, complex, float]
"""Its start, the rotation that lays it along the real axis, and its length."""

FEW = 48
"""Up to this many edges, a plain loop beats numpy."""


class Contact(NamedTuple):
    travel: float
    normal: complex
    """From the path toward the edge."""
    point: complex
    """On the edge."""
    edge: Edge


class Walls:
    """An edge with no length is a point."""

    def __init__(self, starts: Complexes, ends: Complexes) -> None:
        self.starts, self.ends = starts, ends
        self._lengths = np.abs(ends - starts)
        self._turns: Complexes = np.exp(-1j * np.angle(ends - starts))
        self._few = self._edges(np.arange(len(starts))) if len(starts) <= FEW else None
        self._runs = Runs(starts, ends) if len(starts) > WORTHWHILE else None
        self._asked, self._clearance = 0j, -math.inf

    def least_clearance(self, place: complex) -> float:
        """No edge is nearer than this, going by the last call of `nearest`."""
        return self._clearance - abs(place - self._asked)

    def nearest(self, place: complex) -> tuple[float, complex]:
        """The distance to the nearest edge, and the point on it."""
        least, away = math.inf, 0j
        for start, turn, length in self._nearest_of_many(place) if self._few is None else self._few:
            offset = (place - start) * turn
            along = offset.real
            offset -= 0.0 if along < 0 else length if along > length else along
            if abs(offset) < least:
                least, away = abs(offset), offset / turn
        self._asked, self._clearance = place, least
        return least, place - away

    def first_contact(self, place: complex, path: complex, radius: float) -> Contact | None:
        """Where a disc, clear of every edge at `place`, first touches one along a path."""
        reach = abs(path)
        if not reach:
            return None
        heading, found = path / reach, None
        edges = self._few
        for edge in self._first_of_many(place, path, radius) if edges is None else edges:
            start, turn, length = edge
            offset, course = (place - start) * turn, heading * turn
            side = offset.imag
            last = side + course.imag * reach
            if (side > radius and last >= radius) or (side < -radius and last <= -radius):
                continue
            travel = (abs(side) - radius) / abs(course.imag) if abs(side) > radius else 0.0
            along = offset.real + course.real * travel
            if 0 < along < length:
                normal = (-1j if side > 0 else 1j) / turn
            else:
                along = 0.0 if along <= 0 else length
                corner = (along - offset) / course
                if corner.real <= 0 or abs(corner.imag) >= radius:
                    continue
                travel = corner.real - math.sqrt(radius * radius - corner.imag * corner.imag)
                normal = (corner - travel) * heading / radius
            if travel < reach:
                reach, found = travel, Contact(travel, normal, start + along / turn, edge)
        return found

    def facing(self, place: complex, radius: float) -> "Walls":
        """The edges within a radius that have a place on their left, which is the allowed side."""
        chosen = self._runs.within(place, radius) if self._runs else np.arange(len(self.starts))
        chosen = chosen[((place - self.starts[chosen]) * self._turns[chosen]).imag > 0]
        return Walls(self.starts[chosen], self.ends[chosen])

    def _edges(self, chosen: Indices) -> Sequence[Edge]:
        columns = (each[chosen].tolist() for each in (self.starts, self._turns, self._lengths))
        return list(zip(*columns, strict=True))

    def _edge(self, index: int) -> Edge:
        return self.starts.item(index), self._turns.item(index), self._lengths.item(index)

    def _nearest_of_many(self, place: complex) -> Sequence[Edge]:
        chosen = self._runs.nearest(place) if self._runs else np.arange(len(self.starts))
        offsets = (place - self.starts[chosen]) * self._turns[chosen]
        offsets.real -= np.minimum(np.maximum(offsets.real, 0.0), self._lengths[chosen])
        return [self._edge(chosen[np.abs(offsets).argmin()])]

    def _first_of_many(self, place: complex, path: complex, radius: float) -> Sequence[Edge]:
        runs = self._runs
        chosen = runs.first(place, path, radius) if runs else np.arange(len(self.starts))
        if not len(chosen):
            return ()
        turns = self._turns[chosen]
        offsets, courses = (place - self.starts[chosen]) * turns, turns * (path / abs(path))
        # Each edge is entered where the disc first reaches its line, or else at the nearer end.
        beside = np.maximum(np.abs(offsets.imag) - radius, 0.0)
        closing = np.maximum(-np.sign(offsets.imag) * courses.imag, 1e-12)
        along = offsets.real + courses.real * (beside / closing)
        touched = np.minimum(np.maximum(along, 0.0), self._lengths[chosen])
        travel = entries((touched - offsets) * courses.conj(), radius + 1e-9)
        return [self._edge(chosen[travel.argmin()])]
