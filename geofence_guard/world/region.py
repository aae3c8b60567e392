"""Where the vehicle may be at one height."""

from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.world.site import Floats

WORLD = shapely.box(-1e8, -1e8, 1e8, 1e8)
"""Stands for everywhere. Its outline is no edge."""


class Region:
    """An allowed area and an index of its edges."""

    def __init__(self, area: BaseGeometry) -> None:
        self.area = area
        shapely.prepare(area)

    @cached_property
    def edges(self) -> Floats:
        """Rows of x0, y0, x1, y1, each with the allowed side on its left."""
        parts = [part for part in shapely.get_parts(self.area) if part.geom_type == "Polygon"]
        rings = shapely.get_rings([shapely.geometry.polygon.orient(part) for part in parts] or None)
        points, ring = shapely.get_coordinates(rings, return_index=True)
        edges: Floats = np.hstack([points[:-1], points[1:]])[ring[:-1] == ring[1:]]
        real = (np.abs(edges).max(axis=1) < 1e8) & (edges[:, :2] != edges[:, 2:]).any(axis=1)
        kept: Floats = edges[real]
        return kept

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.linestrings(self.edges.reshape(-1, 2, 2)))

    def edges_near(self, east: float, north: float, radius: float) -> Floats:
        """At least every edge that comes within `radius` of a point."""
        box = shapely.box(east - radius, north - radius, east + radius, north + radius)
        near: Floats = self.edges[np.sort(self._tree.query(box))]
        return near

    def contains(self, east: float, north: float) -> bool:
        return bool(shapely.intersects_xy(self.area, east, north))

    def distance(self, east: float, north: float) -> float:
        """To the nearest edge, negative outside."""
        return float(self.distances(np.array([[east, north]]))[0])

    def distances(self, points: Floats) -> Floats:
        """`distance` for each (east, north) row."""
        unsigned = np.full(len(points), np.inf)
        (asked, _), found = self._tree.query_nearest(
            shapely.points(points), return_distance=True, all_matches=False
        )
        unsigned[asked] = found
        return np.where(shapely.intersects_xy(self.area, points), unsigned, -unsigned)
