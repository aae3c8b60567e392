"""An index of many edges: a disc round each run of neighbours, centred on one of its vertices."""

import math

import numpy as np

from geofence_guard.world.site import Complexes, Flags, Floats, Indices

RUN = 64
WORTHWHILE = 16 * RUN
"""With fewer edges, it is quicker to try them all."""


class Runs:
    """Each answer holds at least the edges asked for, by their numbers."""

    def __init__(self, starts: Complexes, ends: Complexes) -> None:
        count = len(starts)
        filled = np.arange(math.ceil(count / RUN) * RUN)
        self._members: Indices = np.minimum(filled, count - 1).reshape(-1, RUN)
        self._centres = starts[self._members[:, RUN // 2]]
        self._radii = np.maximum(
            np.abs(starts[self._members] - self._centres[:, None]),
            np.abs(ends[self._members] - self._centres[:, None]),
        ).max(axis=1)

    def within(self, place: complex, radius: float) -> Indices:
        return self._edges_of(np.abs(self._centres - place) - self._radii <= radius)

    def nearest(self, place: complex) -> Indices:
        distances = np.abs(self._centres - place)
        return self._edges_of(distances - self._radii <= distances.min())

    def along(self, place: complex, path: complex, radius: float) -> Indices:
        """Those that a disc touches on its way along a path."""
        if not path:
            return self.within(place, radius)
        return self._edges_of(self._swept(place, path, radius)[0])

    def first(self, place: complex, path: complex, radius: float) -> Indices:
        """The first of those."""
        runs, centres = self._swept(place, path, radius)
        surely = entries(centres, radius).min(initial=abs(path))
        return self._edges_of(runs[centres.real - self._radii[runs] - radius < surely])

    def _swept(self, place: complex, path: complex, radius: float) -> tuple[Indices, Complexes]:
        """The runs by a path, and their centres with the path laid along the real axis."""
        centres = (self._centres - place) * (abs(path) / path)
        (beside,) = (np.abs(centres.imag) <= self._radii + radius).nonzero()
        ahead, radii = centres[beside].real, self._radii[beside] + radius
        runs = beside[(ahead >= -radii) & (ahead <= abs(path) + radii)]
        return runs, centres[runs]

    def _edges_of(self, runs: Indices | Flags) -> Indices:
        return self._members[runs].ravel()


def entries(points: Complexes, radius: float) -> Floats:
    """How far a disc moves from 0 along the real axis before it touches each point."""
    squares = radius * radius - points.imag * points.imag
    met = (squares > 0) & (points.real > 0)
    return np.where(met, points.real - np.sqrt(np.abs(squares)), np.inf)
