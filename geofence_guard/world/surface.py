"""A grid of heights, and the exact least gap between it and many paths at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geofence_guard.world.site import Flags, Floats, Indices

Heights = NDArray[np.float32]

TOLERANCE = 0.001
"""Metres by which a least gap may be too large."""
SPLIT = np.array([-0.75, -0.25, 0.25, 0.75])
BATCH = 4096


class Gaps(NamedTuple):
    """One value per path."""

    least: Floats
    """The height of the path above the known ground, where it is least."""
    share: Floats
    """Where that is, from 0 at the start to 1 at the end."""
    unknown: Flags
    """Some of the ground under the path is unknown."""


class Surface:
    """Bilinear between the samples, which lie at whole columns and rows. NaN is a void.

    In a `stepped` grid each sample stands for its whole cell, and the surface is the higher of
    the two readings.
    """

    def __init__(self, heights: Heights, *, stepped: bool) -> None:
        self._heights, self._stepped = heights, stepped
        self._rim = 0.5 if stepped else 1e-3
        self._last_row, self._last_column = (size - 1 for size in heights.shape)
        # Entry (i, j) of level n is the highest of 2 × 2 blocks of 2**n samples, from block (i, j).
        levels = _pyramid(heights, np.fmax)
        self._tops = np.concatenate([level.ravel() for level in levels])
        self._widths = np.array([level.shape[1] for level in levels])
        self._offsets = np.cumsum([0] + [level.size for level in levels])
        self._voids: Flags | None = None
        if (voids := np.isnan(heights)).any():
            self._voids = np.concatenate([each.ravel() for each in _pyramid(voids, np.maximum)])

    def between(self, x: Floats, y: Floats) -> Floats:
        """The bilinear height at columns `x` and rows `y`."""
        # Rounding keeps a point that is on a sample from reading a void beside it.
        column = x.clip(0, self._last_column).round(6)
        row = y.clip(0, self._last_row).round(6)
        left, right = column.astype(np.intp), np.ceil(column).astype(np.intp)
        upper, lower = row.astype(np.intp), np.ceil(row).astype(np.intp)
        grid, across = self._heights, column - left
        first = grid[upper, left] * (1 - across) + grid[upper, right] * across
        second = grid[lower, left] * (1 - across) + grid[lower, right] * across
        return np.where(self._near(x, y), first + (second - first) * (row - upper), np.nan)

    def gaps(self, curves: Floats, enough: float, too_little: float) -> Gaps:
        """`curves[k, axis, path]` is the coefficient of share**k for the column, row and height.

        Only a gap between `too_little` and `enough` is exact. The others are on the right side.
        """
        count = curves.shape[2]
        found = Gaps(np.full(count, np.inf), np.zeros(count), np.zeros(count, dtype=bool))
        for first in range(0, count, BATCH):
            batch = slice(first, first + BATCH)
            part = Gaps(found.least[batch], found.share[batch], found.unknown[batch])
            self._search(np.ascontiguousarray(curves[..., batch]), enough, too_little, part)
        return found

    def _search(self, curves: Floats, enough: float, too_little: float, found: Gaps) -> None:
        """Split each path again and again, dropping the pieces that cannot hold its least gap."""
        path = np.arange(curves.shape[2])
        ends, end = np.tile(path, 2), np.repeat([0.0, 1.0], len(path))
        x, y, z = _along(curves, ends, end)
        below = self.between(x, y)
        _note(
            found, ends, end, z - (np.maximum(below, self._cell(x, y)) if self._stepped else below)
        )
        speed = np.abs(curves[1]) + 2 * np.abs(curves[2])
        cells, rise = speed[:2].max(axis=0), speed[2]
        share, half = np.full(len(path), 0.5), 0.5
        while len(path):
            x, y, z = _along(curves, path, share)
            _note(
                found, path, share, z - (self._cell(x, y) if self._stepped else self.between(x, y))
            )
            reach, least = cells[path] * half, found.least[path]
            block = self._block(x, y, reach)
            bound = z - rise[path] * half - self._tops[block]
            wanted = (bound < np.minimum(least - TOLERANCE, enough)) & (least >= too_little)
            if self._voids is not None:
                wanted |= self._voids[block] & ~found.unknown[path]
            wanted &= self._near(x, y, reach)
            if (small := wanted & (reach <= 0.5)).any():
                self._solve(curves, path[small], share[small], half, found)
            wanted &= ~small
            path = path[wanted].repeat(len(SPLIT))
            share = (share[wanted, None] + half * SPLIT).ravel()
            half /= len(SPLIT)

    def _solve(
        self, curves: Floats, path: Indices, share: Floats, half: float, found: Gaps
    ) -> None:
        """For pieces at most a cell long. Cut at each half cell, the gap is a parabola."""
        start = _along(curves, path, share - half)
        step = _along(curves, path, share + half) - start
        lines = np.ceil(2 * np.minimum(start, start + step)[:2]) / 2 + [[[0.0]], [[0.5]]]
        crossings = (lines - start[:2]) / np.where(step[:2] == 0, 1e-12, step[:2])
        cuts = np.vstack([crossings.reshape(4, -1), np.zeros(len(path)), np.ones(len(path))])
        cuts = np.sort(cuts.clip(0, 1), axis=0)
        part, piece = np.nonzero(cuts[1:] > cuts[:-1])
        low, high = cuts[part, piece], cuts[part + 1, piece]
        x, y, z = start[:, None, piece] + step[:, None, piece] * [low, (low + high) / 2, high]
        first, middle, last = z - self.between(x, y)
        bend, slope = 2 * (first - 2 * middle + last), 4 * middle - 3 * first - last
        vertex = np.where(bend > 1e-9, -slope / (2 * np.fmax(bend, 1e-9)), last < first).clip(0, 1)
        gap = first + vertex * (slope + vertex * bend)
        if self._stepped:
            gap = np.minimum(gap, np.minimum(z[0], z[2]) - self._cell(x[1], y[1]))
        _note(found, path[piece], share[piece] + half * (low + high - 1), gap)

    def _cell(self, x: Floats, y: Floats) -> Floats:
        column = (x + 0.5).clip(0, self._last_column).astype(np.intp)
        row = (y + 0.5).clip(0, self._last_row).astype(np.intp)
        return np.where(self._near(x, y), self._heights[row, column], np.float64("nan"))

    def _near(self, x: Floats, y: Floats, reach: Floats | float = 0.0) -> Flags:
        across, down = self._last_column / 2, self._last_row / 2
        beyond = np.maximum(np.abs(x - across) - across, np.abs(y - down) - down)
        near: Flags = beyond <= reach + self._rim
        return near

    def _block(self, x: Floats, y: Floats, reach: Floats) -> Indices:
        """The entry of the pyramid that covers every sample read within `reach` of each point."""
        level = np.frexp(2 * reach + 1)[1].clip(1, len(self._widths))
        column = (x - reach).clip(0, self._last_column).astype(np.intp) >> level
        row = (y - reach).clip(0, self._last_row).astype(np.intp) >> level
        entry: Indices = self._offsets[level - 1] + row * self._widths[level - 1] + column
        return entry


def _pyramid(grid: NDArray[np.generic], join: np.ufunc) -> list[NDArray[np.generic]]:
    levels: list[NDArray[np.generic]] = []
    while not levels or grid.size > 1:
        for _ in range(2):
            halved = grid[::2].copy()
            paired = halved[: len(grid) // 2]
            join(paired, grid[1::2], out=paired)
            grid = halved.T
        wide = np.pad(grid, (0, 1), mode="edge")
        wide = join(wide[:-1], wide[1:])
        levels.append(join(wide[:, :-1], wide[:, 1:]))
    return levels


def _along(curves: Floats, path: Indices, share: Floats) -> Floats:
    constant, linear, square = curves.take(path, axis=2)
    point: Floats = constant + share * (linear + share * square)
    return point


def _note(found: Gaps, path: Indices, share: Floats, gap: Floats) -> None:
    found.unknown[path[np.isnan(gap)]] = True
    better = np.flatnonzero(gap < found.least[path])
    path, share, gap = path[better], share[better], gap[better]
    np.minimum.at(found.least, path, gap)
    best = gap == found.least[path]
    found.share[path[best]] = share[best]
