"""Obstacles, and the planar lidar that is the guard's only way to learn of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from geofence_guard.world.obstacles import Scan
from geofence_guard.world.site import Floats
from geofence_guard.world.vectors import Vec

Vectors = NDArray[np.complex128]

BEAMS = 360
NEAREST = 0.2


class Obstacle(NamedTuple):
    """An upright prism."""

    outline: shapely.Polygon
    top: float = math.inf


class Lidar:
    """It sees all round, from a mount that keeps it level."""

    def __init__(
        self, obstacles: Sequence[Obstacle], reach: float, noise: float, seed: int
    ) -> None:
        self._reach, self._noise, self._random = reach, noise, np.random.default_rng(seed)
        corners, owner = shapely.get_coordinates([o.outline for o in obstacles], return_index=True)
        points, joined = corners @ [1, 1j], owner[:-1] == owner[1:]
        self._starts, self._spans = points[:-1][joined], np.diff(points)[joined]
        self._tops = np.array([each.top for each in obstacles])[owner[:-1][joined]]
        self._walls = shapely.STRtree(
            shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1)[joined])
        )
        self._angles = np.linspace(-math.pi, math.pi, BEAMS, endpoint=False)

    def scan(self, stamp: float, position: Vec, yaw: float) -> Scan:
        (east, north, up), reach = position, self._reach
        near = self._walls.query(
            shapely.box(east - reach, north - reach, east + reach, north + reach)
        )
        near = near[self._tops[near] >= up]
        ranges = np.full(BEAMS, np.inf)
        if len(near):
            nose = complex(math.cos(yaw), math.sin(yaw))
            starts = (self._starts[near] - complex(east, north)) / nose
            beams, distances = self._hits(starts, self._spans[near] / nose)
            np.minimum.at(ranges, beams, distances)
            if self._noise:
                ranges += self._random.normal(0, self._noise, BEAMS)
            ranges[ranges > reach] = np.inf
            ranges[ranges < NEAREST] = -np.inf
        return Scan(stamp, -math.pi, math.tau / BEAMS, NEAREST, reach, ranges)

    def _hits(self, starts: Vectors, spans: Vectors) -> tuple[NDArray[np.intp], Floats]:
        """Each wall is tried against only the beams within the angle that it covers."""
        sweep = np.angle((starts + spans) * starts.conj())
        low = (np.angle(starts) + np.minimum(sweep, 0) + math.pi) * (BEAMS / math.tau)
        first = np.ceil(low - 1e-9).astype(int)
        counts = np.floor(low + np.abs(sweep) * (BEAMS / math.tau) + 1e-9).astype(int) - first + 1
        wall = np.repeat(np.arange(len(starts)), counts)
        beams = (np.arange(len(wall)) + (first - np.cumsum(counts) + counts)[wall]) % BEAMS
        across = spans[wall].conj()
        slant = (np.exp(1j * self._angles[beams]) * across).imag
        met = np.abs(slant) > 1e-12
        return beams[met], np.abs((starts[wall] * across).imag[met] / slant[met])
