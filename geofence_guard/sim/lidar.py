"""Obstacles, and the planar lidar that is the guard's only way to learn of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from geofence_guard.world.obstacles import Scan
from geofence_guard.world.site import Complexes, Floats, Indices
from geofence_guard.world.vectors import Quaternion, Vec, rotate

BEAMS = 360
NEAREST = 0.2


class Obstacle(NamedTuple):
    """An upright prism."""

    outline: shapely.Polygon
    top: float = math.inf


class Lidar:
    """It sees all round. It leans with the vehicle, so may see the ground or miss a low wall."""

    def __init__(
        self, obstacles: Sequence[Obstacle], reach: float, noise: float, seed: int
    ) -> None:
        self._reach, self._noise, self._random = reach, noise, np.random.default_rng(seed)
        corners, owner = shapely.get_coordinates([o.outline for o in obstacles], return_index=True)
        joined = owner[:-1] == owner[1:]
        self._ends = np.stack([corners[:-1], corners[1:]], axis=1)[joined]
        self._tops = np.array([each.top for each in obstacles])[owner[:-1][joined]]
        self._walls = shapely.STRtree(shapely.linestrings(self._ends))
        self._beams = np.exp(1j * np.linspace(-math.pi, math.pi, BEAMS, endpoint=False))

    def scan(self, stamp: float, position: Vec, attitude: Quaternion, floor: float) -> Scan:
        """`floor` is the up of the ground, which is taken as level."""
        (east, north, up), reach = position, self._reach
        nose, left = rotate(attitude, (1.0, 0.0, 0.0)), rotate(attitude, (0.0, 1.0, 0.0))
        rises = self._beams.real * nose[2] + self._beams.imag * left[2]
        ranges = np.full(BEAMS, np.inf)
        np.divide(floor - up, rises, out=ranges, where=rises < -1e-9)
        near = self._walls.query(
            shapely.box(east - reach, north - reach, east + reach, north + reach)
        )
        if len(near):
            # The walls are moved into the lidar's plane, where a distance is a range.
            into_plane = np.linalg.inv([nose[:2], left[:2]]) @ [1, 1j]
            ends = (self._ends[near] - (east, north)) @ into_plane
            walls, beams, distances = self._hits(ends[:, 0], ends[:, 1])
            solid = up + distances * rises[beams] <= self._tops[near[walls]]
            np.minimum.at(ranges, beams[solid], distances[solid])
        if self._noise:
            ranges += self._random.normal(0, self._noise, BEAMS)
        ranges[ranges > reach] = np.inf
        ranges[ranges < NEAREST] = -np.inf
        return Scan(stamp, -math.pi, math.tau / BEAMS, NEAREST, reach, ranges)

    def _hits(self, starts: Complexes, ends: Complexes) -> tuple[Indices, Indices, Floats]:
        """Each wall is tried against only the beams within the angle that it covers."""
        sweep = np.angle(ends * starts.conj())
        low = (np.angle(starts) + np.minimum(sweep, 0) + math.pi) * (BEAMS / math.tau)
        first = np.ceil(low - 1e-9).astype(int)
        counts = np.floor(low + np.abs(sweep) * (BEAMS / math.tau) + 1e-9).astype(int) - first + 1
        walls = np.repeat(np.arange(len(starts)), counts)
        beams = (np.arange(len(walls)) + (first - np.cumsum(counts) + counts)[walls]) % BEAMS
        along = (ends - starts).conj()[walls]
        slant = (self._beams[beams] * along).imag
        met = np.abs(slant) > 1e-12
        return walls[met], beams[met], np.abs((starts[walls] * along).imag[met] / slant[met])
