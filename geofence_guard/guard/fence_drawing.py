"""Draws the zones of a fence as wire frames."""

import math

import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.wiring.markers import Wireframe
from geofence_guard.world.fence import Fence
from geofence_guard.world.prism import Band
from geofence_guard.world.region import Region

_MOST_ZONES = 64
_MOST_VERTICES = 2000
_MOST_POSTS = 16
_OPEN_HEIGHT = 30.0
"""How tall a zone with no known floor or ceiling is drawn."""


def wireframes(fence: Fence) -> tuple[Wireframe, ...]:
    """The zones nearest the origin, thinned so that the message stays small."""
    zones, areas = fence.source.zones, fence.areas
    nearest = sorted(range(len(zones)), key=lambda n: areas[n].distance(shapely.Point(0, 0)))
    shown = nearest[:_MOST_ZONES]
    frames = []
    for number in shown:
        band = Band.of(zones[number], fence.site)
        edges = Region(_thinned(areas[number], _MOST_VERTICES / len(shown))).edges
        corners, heights = edges.reshape(-1, 2).tolist(), _heights(band)
        posts = corners[:: 2 * math.ceil(len(edges) / _MOST_POSTS)]
        lines = [(x, y, up) for up in heights for x, y in corners]
        lines += [(x, y, up) for x, y in posts for up in heights]
        frames.append(Wireframe(zones[number].name, band.keep_in, tuple(lines)))
    return tuple(frames)


def _thinned(area: BaseGeometry, vertices: float) -> BaseGeometry:
    for tolerance in (0.05, 0.5, 5.0, 50.0):
        if shapely.get_num_coordinates(area) > vertices:
            (area,) = shapely.simplify([area], tolerance)  # A list frees the interpreter meanwhile.
    return area


def _heights(band: Band) -> tuple[float, float]:
    low, high = band.over(0.0, 0.0)
    if not math.isfinite(low):
        low = high - _OPEN_HEIGHT if -math.inf < high <= 0 else 0.0
    return low, high if math.isfinite(high) else max(low, 0.0) + _OPEN_HEIGHT
