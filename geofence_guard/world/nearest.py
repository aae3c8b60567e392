"""The distance from many points to the nearest of many edges.

Space is split as a quadtree. Each cell keeps only the edges that could be nearest to some point
in it, so a point is at last measured against a handful.
"""

from typing import NamedTuple

import numpy as np

from geofence_guard.world.site import Complexes, Floats, Indices

_LEVELS = 24
_BATCH = 16_000
"""Pairs of point and edge in one step: enough to hide numpy's overhead, and still in cache."""
_QUADRANTS = np.array([-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j])
_SPREAD = np.sum([((np.arange(4096) >> bit) & 1) << 2 * bit for bit in range(12)], axis=0)


class Edges:
    def __init__(self, rows: Floats) -> None:
        """From rows of x0, y0, x1, y1."""
        self.starts: Complexes = rows[:, 0] + 1j * rows[:, 1]
        self.steps: Complexes = rows[:, 2] + 1j * rows[:, 3] - self.starts
        self._inverses = 1 / self.steps

    def offsets(self, points: Complexes | complex, chosen: Indices) -> Complexes:
        """To each point from the nearest point of its edge."""
        offsets: Complexes = points - self.starts.take(chosen)
        along = np.minimum(np.maximum((offsets * self._inverses.take(chosen)).real, 0.0), 1.0)
        offsets -= along * self.steps.take(chosen)
        return offsets

    def contenders(
        self, centres: Complexes, radius: float, counts: Indices, chosen: Indices
    ) -> tuple[Indices, Indices]:
        """Thin each centre's run of `chosen` to the edges that may be nearest within `radius`."""
        firsts = counts.cumsum() - counts
        offsets = self.offsets(centres.repeat(counts), chosen)
        gaps = np.sqrt(_squared(offsets)) + 1e-12
        least = np.minimum.reduceat(gaps, firsts)
        behind = gaps - least.repeat(counts)
        directions = offsets * (1 / gaps)
        (ties,) = np.nonzero(behind == 0)
        leading = directions[ties[ties.searchsorted(firsts)]]
        # Distance to an edge is convex, so it gains on the leader's only as fast as their
        # gradients differ, plus what the leader's own curvature adds.
        gain = np.sqrt(_squared(directions - leading.repeat(counts)))
        gain += (radius / 2 / least).repeat(counts)
        kept = behind <= np.minimum(gain, 2.0) * radius + 1e-7
        return np.add.reduceat(kept, firsts, dtype=np.intp), chosen[kept]


class _Cells(NamedTuple):
    """Cells of one size, each with its span of the sorted points and its run of `chosen`."""

    level: int
    centres: Complexes
    firsts: Indices
    sizes: Indices
    counts: Indices
    chosen: Indices

    def subset(self, which: Indices) -> "_Cells":
        counts = self.counts[which]
        runs = _runs((self.counts.cumsum() - self.counts)[which], counts)
        own = self.centres[which], self.firsts[which], self.sizes[which]
        return _Cells(self.level, *own, counts, self.chosen[runs])


def nearest_distances(edges: Edges, points: Complexes) -> tuple[Indices, Floats]:
    """An order that puts neighbouring points together, and their distances in that order."""
    corner = complex(points.real.min(), points.imag.min())
    side = float(max(np.ptp(points.real), np.ptp(points.imag))) * 1.001 + 1e-3
    grid = (points - corner) * (2**_LEVELS / side)
    codes = _spread(grid.real) | _spread(grid.imag) << 1
    order = codes.argsort()
    codes, points = codes[order], points[order]
    squares = np.empty(len(points))
    firsts, sizes, counts = np.array([[0], [len(points)], [len(edges.starts)]])
    centre = np.array([corner + side / 2 * (1 + 1j)])
    pending = [_Cells(0, centre, firsts, sizes, counts, np.arange(counts[0]))]
    while pending:
        cells = pending.pop()
        if len(cells.chosen) > _BATCH and len(cells.sizes) > 1:
            pending += _halves(cells)
            continue
        half = side / 2 ** (cells.level + 1)
        counts, chosen = edges.contenders(cells.centres, half * 1.4143, cells.counts, cells.chosen)
        cells = cells._replace(counts=counts, chosen=chosen)
        last = cells.level == _LEVELS or cells.sizes @ counts < _BATCH / 4
        done = (cells.sizes <= 10) | (counts <= 2) | last
        if done.any():
            _measure(edges, points, cells.subset(done.nonzero()[0]), squares)
        if not done.all():
            pending.append(_split(cells, (~done).nonzero()[0], codes, half))
    return order, np.sqrt(squares)


def _halves(cells: _Cells) -> list[_Cells]:
    middle = len(cells.sizes) // 2
    runs = np.split(cells.chosen, [cells.counts[:middle].sum()])
    return [
        _Cells(cells.level, cells.centres[part], cells.firsts[part], cells.sizes[part], counts, run)
        for part, run in zip((slice(middle), slice(middle, None)), runs, strict=True)
        for counts in [cells.counts[part]]
    ]


def _split(cells: _Cells, which: Indices, codes: Indices, half: float) -> _Cells:
    """The quarters of some cells that hold any point, each with all its parent's edges."""
    shift = 2 * (_LEVELS - cells.level - 1)
    prefixes = codes[cells.firsts[which]] >> (shift + 2) << 2
    bounds = codes.searchsorted((prefixes[:, None] + np.arange(5)) << shift)
    sizes = np.diff(bounds)
    parent, quadrant = sizes.nonzero()
    inherited = cells.subset(which[parent])
    return inherited._replace(
        level=cells.level + 1,
        centres=inherited.centres + _QUADRANTS[quadrant] * (half / 2),
        firsts=bounds[parent, quadrant],
        sizes=sizes[parent, quadrant],
    )


def _measure(edges: Edges, points: Complexes, cells: _Cells, squares: Floats) -> None:
    """Measure each point of the cells against each of its cell's edges."""
    members = _runs(cells.firsts, cells.sizes)
    all_counts = cells.counts.repeat(cells.sizes)
    all_runs = (cells.counts.cumsum() - cells.counts).repeat(cells.sizes)
    stride = max(1, _BATCH * len(members) // int(all_counts.sum()))
    for first in range(0, len(members), stride):
        which, counts, runs = (a[first : first + stride] for a in (members, all_counts, all_runs))
        offsets = edges.offsets(points[which].repeat(counts), cells.chosen[_runs(runs, counts)])
        squares[which] = np.minimum.reduceat(_squared(offsets), counts.cumsum() - counts)


def _runs(firsts: Indices, counts: Indices) -> Indices:
    """The ranges that start at `firsts`, end to end."""
    ends = counts.cumsum()
    runs: Indices = (firsts - ends + counts).repeat(counts) + np.arange(ends[-1])
    return runs


def _spread(coordinates: Floats) -> Indices:
    """Whole numbers with a zero put between their bits."""
    whole = coordinates.astype(np.intp)
    spread: Indices = _SPREAD[whole >> 12] << 24 | _SPREAD[whole & 4095]
    return spread


def _squared(vectors: Complexes) -> Floats:
    return vectors.real * vectors.real + vectors.imag * vectors.imag
