"""Where the vehicle may be at one height."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.world.nearest import Edges, nearest_distances
from geofence_guard.world.outlines import polygons_of
from geofence_guard.world.runs import WORTHWHILE, Runs
from geofence_guard.world.site import Flags, Floats, Indices

_WORLD_EDGE = 1e8
WORLD = shapely.box(-_WORLD_EDGE, -_WORLD_EDGE, _WORLD_EDGE, _WORLD_EDGE)
"""Stands for everywhere. Its outline is no edge."""
ON_EDGE = 1e-9
"""A distance below this is rounding."""

_CELL = 8.0
"""The side of the squares for which answers to single points are remembered."""
_CELL_LEVELS = 4
_FEW_EDGES = 12
_MANY_EDGES = 48
_MOST_CELLS = 512


class Region:
    """An allowed area and an index of its edges."""

    def __init__(self, area: BaseGeometry) -> None:
        self.area = area
        shapely.prepare(area)
        self._cells: dict[tuple[int, int, int], Indices] = {}
        self._last_cell: tuple[object, Indices | list[list[float]]] = (None, [])
        self._last_side = (0.0, 0.0, 0.0)
        self._prepared = False

    @cached_property
    def edges(self) -> Floats:
        """Rows of x0, y0, x1, y1, each with the allowed side on its left."""
        # A normalised polygon has its inside on the right.
        parts = np.array(polygons_of(self.area), dtype=object)
        rings = shapely.get_rings(shapely.reverse(shapely.normalize(parts)))
        points, ring = shapely.get_coordinates(rings, return_index=True)
        edges: Floats = np.hstack([points[:-1], points[1:]])[ring[:-1] == ring[1:]]
        has_length = (np.abs(edges[:, :2] - edges[:, 2:]) > 1e-12).any(axis=1)
        kept: Floats = edges[has_length & (np.abs(edges).max(axis=1) < _WORLD_EDGE)]
        return kept

    @cached_property
    def _index(self) -> Edges:
        return Edges(self.edges)

    @cached_property
    def _runs(self) -> Runs:
        return Runs(self._index.starts, self._index.starts + self._index.steps)

    @cached_property
    def _boxes(self) -> Floats:
        """Rows of every edge's least x, least y, and the negatives of its greatest."""
        starts, ends = self.edges[:, :2], self.edges[:, 2:]
        return np.hstack([np.minimum(starts, ends), -np.maximum(starts, ends)]).T.copy()

    @cached_property
    def _outline(self) -> BaseGeometry:
        outline = self.area.boundary
        shapely.prepare(outline)
        return outline

    @cached_property
    def _convex(self) -> bool:
        return bool(self.area.convex_hull.equals(self.area))

    @cached_property
    def _few(self) -> list[list[float]] | None:
        return self._rows(np.arange(len(self.edges))) if len(self.edges) <= _FEW_EDGES else None

    def prepare(self, east: float, north: float) -> None:
        """Build the indexes now, so that no later question near a point has to wait for them."""
        if self._prepared or not len(self.edges):
            return
        self.edges_along((east, north), (east, north), 0.0)
        self.distance(east, north)
        # GEOS builds its own on the first calls, which two threads must not make at once.
        shapely.intersects_xy(self.area, self.edges[:3, :2])
        shapely.dwithin(self._outline, shapely.Point(self.edges[0, :2]), 1.0)
        self._prepared = True

    def edges_along(self, start: Sequence[float], end: Sequence[float], margin: float) -> Floats:
        """At least every edge that comes within `margin` of a segment."""
        (x0, y0, *_), (x1, y1, *_) = start, end
        if len(self.edges) > WORTHWHILE:
            chosen = self._runs.along(complex(x0, y0), complex(x1 - x0, y1 - y0), margin + ON_EDGE)
        else:
            box = np.array([[max(x0, x1)], [max(y0, y1)], [-min(x0, x1)], [-min(y0, y1)]])
            (chosen,) = (self._boxes <= box + margin).all(axis=0).nonzero()
        edges: Floats = self.edges[chosen]
        return edges

    def contains(self, east: float, north: float) -> bool:
        return bool(shapely.intersects_xy(self.area, east, north))

    def distance(self, east: float, north: float) -> float:
        """To the nearest edge, negative outside."""
        if not math.isfinite(east + north):
            return math.nan
        rivals = self._few if self._few is not None else self._rivals(east, north)
        if isinstance(rivals, list):
            gap = _least_gap(rivals, east, north)
        else:
            gap = float(np.abs(self._index.offsets(complex(east, north), rivals)).min())
        if gap < ON_EDGE:
            return 0.0
        x, y, last = self._last_side
        # No edge can lie between two points whose clear circles overlap.
        same_side = last and math.hypot(east - x, north - y) < abs(last) + gap - 1e-6
        signed = gap if (last > 0 if same_side else self.contains(east, north)) else -gap
        self._last_side = east, north, signed
        return signed

    def distances(self, points: Floats) -> Floats:
        """`distance` for each (east, north) row."""
        places = points[:, 0] + 1j * points[:, 1]
        signed = np.full(len(points), np.nan)
        (known,) = np.isfinite(places).nonzero()
        if not len(known) or not len(self.edges):
            signed[known] = -np.inf if self.area.is_empty else np.inf
            return signed
        order, gaps = nearest_distances(self._index, places[known])
        known = known[order]
        places = places[known]
        leads = np.append(True, np.abs(np.diff(places)) >= gaps[:-1] + gaps[1:] - 1e-6)
        inside = shapely.intersects_xy(self.area, places[leads].real, places[leads].imag)
        signed[known] = np.where(
            gaps < ON_EDGE, 0.0, np.where(inside[leads.cumsum() - 1], gaps, -gaps)
        )
        return signed

    def holds(self, starts: Floats, ends: Floats, margins: Floats, inside: bool = True) -> Flags:
        """Whether each segment keeps its margin from the edges, on the side asked for."""
        held = self._plainly_held(starts[:, :2], ends[:, :2], margins, inside)
        (unsure,) = (~held).nonzero()
        unsure = unsure[shapely.intersects_xy(self.area, starts[unsure, :2]) == inside]
        starts, ends = starts[unsure, :2], ends[unsure, :2]
        lines = shapely.linestrings(np.stack([starts, ends], axis=1))
        upright = (starts == ends).all(axis=1)  # GEOS finds nothing near a line of no length.
        lines[upright] = shapely.points(starts[upright])
        reach = np.maximum(margins[unsure] - ON_EDGE, 0)
        held[unsure] = ~shapely.dwithin(self._outline, lines, reach)
        return held

    def _plainly_held(self, starts: Floats, ends: Floats, margins: Floats, inside: bool) -> Flags:
        """Those that need no line built: clear of the bounding circle, or within a convex area."""
        if len(starts) < _MANY_EDGES or (inside and not self._convex):
            return np.zeros(len(starts), dtype=bool)
        if inside:
            return np.minimum(self.distances(starts), self.distances(ends)) > margins
        west, south, east, north = self.area.bounds
        centre = np.array([west + east, south + north]) / 2
        offsets, steps = centre - starts, ends - starts
        along = (offsets * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-30)
        gaps = np.hypot(*(offsets - along.clip(0, 1)[:, None] * steps).T)
        clear: Flags = gaps > margins + np.hypot(*(self.edges[:, :2] - centre).T).max(initial=0)
        return clear

    def _rivals(self, east: float, north: float) -> Indices | list[list[float]]:
        key = (int(east // _CELL), int(north // _CELL))
        last, rivals = self._last_cell
        if key != last:
            chosen = self._contenders(0, *key)
            rivals = chosen if len(chosen) > _MANY_EDGES else self._rows(chosen)
            self._last_cell = key, rivals
        return rivals

    def _contenders(self, level: int, column: int, row: int) -> Indices:
        """The edges that may be nearest in a cell, thinned from those of the cell around it."""
        if level == _CELL_LEVELS or (level and len(self.edges) < 512):
            return np.arange(len(self.edges))
        if (chosen := self._cells.get((level, column, row))) is None:
            side = _CELL * 8**level
            centre = np.array([complex(column + 0.5, row + 0.5) * side])
            wider = self._contenders(level + 1, column // 8, row // 8)
            _, chosen = self._index.contenders(centre, side * 0.7072, np.array([len(wider)]), wider)
            if len(self._cells) > _MOST_CELLS:
                self._cells.clear()
            self._cells[level, column, row] = chosen
        return chosen

    def _rows(self, chosen: Indices) -> list[list[float]]:
        starts, steps = self.edges[chosen, :2], self.edges[chosen, 2:] - self.edges[chosen, :2]
        rows: list[list[float]] = np.column_stack([starts, steps, (steps**2).sum(axis=1)]).tolist()
        return rows


def _least_gap(rows: list[list[float]], east: float, north: float) -> float:
    least = math.inf
    for x0, y0, dx, dy, length_squared in rows:
        x, y = east - x0, north - y0
        along = x * dx + y * dy
        if along <= 0:
            square = x * x + y * y
        elif along >= length_squared:
            square = (x - dx) ** 2 + (y - dy) ** 2
        else:
            square = (x * dy - y * dx) ** 2 / length_squared
        if square < least:
            least = square
    return math.sqrt(least)


NOWHERE = Region(shapely.Polygon())
