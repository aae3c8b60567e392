"""The fence about the vehicle as a close row of points, which is all that the probes need of it."""

import math

import numpy as np
import shapely

from geofence_guard.planning.airspace import cropped, permitted
from geofence_guard.planning.limits import Limits
from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Complexes
from geofence_guard.world.vectors import Vec

REFRESH = 10.0
"""Metres flown before the fence is sampled again."""
QUICK_REFRESH = 0.5
"""The same while climbing, descending or outside."""


class FencePoints:
    def __init__(self, limits: Limits, radius: float) -> None:
        self._limits, self._radius = limits, radius + REFRESH
        self._points: Complexes = np.empty(0, complex)
        self._fence: Fence | None = None
        self._place: Vec = (math.inf, math.inf, math.inf)
        self._inside = False

    def near(self, position: Vec, fence: Fence | None) -> Complexes:
        """There are none from outside, where the fence is nothing to keep away from."""
        moved = math.dist(position, self._place) > (REFRESH if self._inside else QUICK_REFRESH)
        if moved or fence is not self._fence or abs(position[2] - self._place[2]) > QUICK_REFRESH:
            self._sample(position, fence)
        return self._points

    def is_inside(self, position: Vec, fence: Fence | None) -> bool:
        self.near(position, fence)
        return self._inside

    def _sample(self, position: Vec, fence: Fence | None) -> None:
        (east, north, up), radius = position, self._radius
        window = east - radius - 1, north - radius - 1, east + radius + 1, north + radius + 1
        area = cropped(*permitted(fence, self._limits, (up, up), position, 0.0), window).buffer(0)
        self._fence, self._place = fence, position
        self._inside = bool(shapely.intersects_xy(area, east, north))
        self._points = np.empty(0, complex)
        if self._inside:
            spacing = max(min(self._limits.clearance / 4, 0.5), radius / 500)
            outline = shapely.segmentize(area.boundary.simplify(0.01), spacing)
            points = shapely.get_coordinates(outline) @ np.array([1, 1j])
            self._points = points[np.abs(points - complex(east, north)) < radius]
