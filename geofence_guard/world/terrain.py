"""A raster of heights as the ground of a site. Only the window that is asked about is read."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.world.site import Floats, Origin, Site
from geofence_guard.world.surface import Gaps, Heights, Surface

MAX_CELLS = 2**27
SPARE_CELLS = 128
"""Read on each side of what was asked for, so that a moving vehicle seldom waits for a file."""
STRAIGHT = 300.0
"""Metres within which a line that is straight in the site is straight on any raster too."""


class Window(NamedTuple):
    """Columns and rows, the right and bottom ones left out."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    def within(self, other: "Window") -> "Window":
        return Window(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def joined(self, other: "Window") -> "Window":
        return Window(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def grown(self, cells: int) -> "Window":
        return Window(self.left - cells, self.top - cells, self.right + cells, self.bottom + cells)


class Raster(ABC):
    """Heights above sea level at whole columns and rows."""

    name: str
    stepped: bool
    """Each sample stands for its whole cell."""

    @abstractmethod
    def cells(self, lat: Floats, lon: Floats, near: Origin) -> Floats:
        """Columns and rows, stacked. They run on unbroken across the date line."""

    @abstractmethod
    def extent(self, near: Origin) -> Window: ...

    @abstractmethod
    def read(self, window: Window, near: Origin) -> Heights:
        """NaN where there is no height."""

    def seen_from(self, site: Site) -> "RasterGround":
        assert site.origin is not None
        assert site.amsl is not None
        return RasterGround(self, site.origin, site.amsl)


class _Loaded:
    def __init__(self, window: Window, heights: Heights, *, stepped: bool) -> None:
        self.window, self.heights, self._stepped = window, heights, stepped
        self.upright = Surface(heights, stepped=stepped)

    @cached_property
    def upside_down(self) -> Surface:
        return Surface(-self.heights, stepped=self._stepped)


class Blocks(NamedTuple):
    """A coarse picture of the ground that is nowhere too low."""

    tops: Floats
    """The highest up in each block; NaN if any of it is unknown."""
    to_site: Callable[[Floats], Floats]
    """From (column, row) rows, whole at the blocks' corners, to (east, north) rows."""


class RasterGround:
    """Safe to share between threads: a loaded window is replaced, never changed."""

    def __init__(self, raster: Raster, origin: Origin, amsl: float) -> None:
        self._raster, self._origin, self._amsl = raster, origin, amsl
        self._extent = raster.extent(origin)
        self._loaded = self._nothing(Window(0, 0, 0, 0))
        self.problem = ""
        """Why a window could not be read. Its ground is unknown."""

    @cached_property
    def cell_size(self) -> float:
        """The shorter side of a cell at the origin, in metres."""
        here, *others = self._cells(np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])).T
        return 1 / max(1e-6, *(math.dist(here, other) for other in others))

    def heights(self, points: Floats) -> Floats:
        cells = self._cells(points)
        loaded = self._covering(cells)
        x, y = cells - np.array(loaded.window[:2])[:, None]
        return loaded.upright.between(x, y) - self._amsl

    def gaps(
        self, starts: Floats, ends: Floats, enough: float = math.inf, too_little: float = -math.inf
    ) -> Gaps:
        """How far each segment, from one (east, north, up) row to another, is above the ground.

        Only a gap between `too_little` and `enough` is exact, which saves most of the work.
        """
        loaded, curves = self._curves(starts, ends)
        curves[0, 2], curves[1, 2] = starts[:, 2] + self._amsl, ends[:, 2] - starts[:, 2]
        return loaded.upright.gaps(curves, enough, too_little)

    def extremes(self, starts: Floats, ends: Floats, radius: float = 0.0) -> tuple[Floats, Floats]:
        lines = 1 if radius == 0 else 2 * max(4, math.ceil(2 * radius / self.cell_size)) + 1
        loaded, curves = self._curves(*_hatched(starts[:, :2], ends[:, :2], radius, lines))
        below, above = (
            np.where(found.unknown, np.nan, found.least).reshape(lines, -1).min(axis=0)
            for surface in (loaded.upside_down, loaded.upright)
            for found in [surface.gaps(curves, math.inf, -math.inf)]
        )
        return below - self._amsl, -above - self._amsl

    def blocks(self, bounds: tuple[float, float, float, float], across: int) -> Blocks:
        """About `across` by `across` blocks, over a box of west, south, east and north."""
        easts, norths = np.meshgrid(np.linspace(*bounds[::2], 7), np.linspace(*bounds[1::2], 7))
        points = np.column_stack([easts.ravel(), norths.ravel()])
        cells = self._cells(points)
        loaded = self._covering(cells)
        cells -= np.array(loaded.window[:2])[:, None]
        left, top, right, bottom = _around(cells).within(Window(0, 0, *loaded.heights.shape[::-1]))
        tops = loaded.heights[top : max(bottom, 0), left : max(right, 0)]
        side = max(math.ceil(math.sqrt(tops.size) / across), 1)
        for _ in range(2 if tops.size else 0):
            firsts = np.arange(0, len(tops) - side, side)
            # A block shares its outer samples with the next.
            tops = np.maximum.reduce([tops[firsts + n] for n in range(side + 1)]).T

        def powers(cells: Floats) -> Floats:
            x, y = ((cells - middle) / spread).T
            return np.column_stack([x**i * y**j for i in range(4) for j in range(4 - i)])

        middle, spread = cells.mean(axis=1), cells.std(axis=1) + 1e-9
        fit = np.linalg.lstsq(powers(cells.T), points, rcond=None)[0]
        return Blocks(
            tops.astype(float) - self._amsl, lambda at: powers(at * side + (left, top)) @ fit
        )

    def _cells(self, points: Floats) -> Floats:
        lat, lon = self._origin.to_globe(points[:, 0], points[:, 1])
        cells = self._raster.cells(lat, lon, self._origin)
        return np.where(np.isfinite(cells), cells, -1e9)

    def _curves(self, starts: Floats, ends: Floats) -> tuple[_Loaded, Floats]:
        """Each segment as the parabola that it makes on the raster, at height zero."""
        count = len(starts)
        bent = np.hypot(*(ends - starts)[:, :2].T) > STRAIGHT
        asked = np.vstack([starts, ends, (starts[bent] + ends[bent]) / 2])[:, :2]
        # Returns and diverts share their ends, and a projection costs more than a sort.
        distinct, places = np.unique(asked[:, 0] + 1j * asked[:, 1], return_inverse=True)
        cells = self._cells(np.column_stack([distinct.real, distinct.imag]))
        first, last, middle = np.split(cells[:, places], [count, 2 * count], axis=1)
        curves = np.zeros((3, 3, count))
        curves[2, :2][:, bent] = 2 * (first + last)[:, bent] - 4 * middle
        curves[1, :2] = last - first - curves[2, :2]
        loaded = self._covering(np.hstack([cells, first + curves[1, :2] / 2]))
        curves[0, :2] = first - np.array(loaded.window[:2])[:, None]
        return loaded, curves

    def _covering(self, cells: Floats) -> _Loaded:
        loaded = self._loaded
        if not cells.size:
            return loaded
        needed = _around(cells).grown(4).within(self._extent)
        if not all(needed.shape) or needed.within(loaded.window) == needed:
            return loaded
        window = needed.grown(SPARE_CELLS).within(self._extent)
        both = window.joined(loaded.window)
        apart = math.prod(window.shape) + math.prod(loaded.window.shape)
        if all(loaded.window.shape) and math.prod(both.shape) < min(2 * apart, MAX_CELLS):
            window = both
        self._loaded = loaded = self._load(window)
        return loaded

    def _load(self, window: Window) -> _Loaded:
        try:
            if (count := math.prod(window.shape)) > MAX_CELLS:
                raise InputError(
                    f"{self._raster.name}: the flight spans {count:,} cells and the limit is "
                    f"{MAX_CELLS:,}; make a coarser copy with gdalwarp -r max"
                )
            heights = self._raster.read(window, self._origin)
        except InputError as error:
            self.problem = str(error)
            return self._nothing(window)
        return _Loaded(window, heights, stepped=self._raster.stepped)

    @staticmethod
    def _nothing(window: Window) -> _Loaded:
        return _Loaded(window, np.full((1, 1), np.nan, np.float32), stepped=False)


def _around(cells: Floats) -> Window:
    return Window(*map(math.floor, cells.min(axis=1)), *map(math.ceil, cells.max(axis=1) + 1))


def _hatched(starts: Floats, ends: Floats, radius: float, lines: int) -> tuple[Floats, Floats]:
    """Parallel lines that fill the area within `radius` of each segment."""
    east, north = (ends - starts).T
    bearing = np.arctan2(north, east)
    ahead = radius * np.column_stack([np.cos(bearing), np.sin(bearing)])
    offset = np.linspace(-1, 1, lines)[:, None, None]
    aside, beyond = offset * ahead[:, ::-1] * [-1, 1], np.sqrt(1 - offset**2) * ahead
    return (starts + aside - beyond).reshape(-1, 2), (ends + aside + beyond).reshape(-1, 2)
