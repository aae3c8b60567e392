"""Draws the zones of a fence as wire frames."""

import math

import numpy as np

from geofence_guard.wiring.markers import Wireframe
from geofence_guard.world.fence import Fence
from geofence_guard.world.prism import Band
from geofence_guard.world.region import Region

_MOST_ZONES = 64
_MOST_EDGES = 2000
_MOST_POSTS = 16
_OPEN_HEIGHT = 30.0
"""How tall a zone with no known ceiling is drawn."""


def wireframes(fence: Fence) -> tuple[Wireframe, ...]:
    """The zones nearest the origin, thinned so that the message stays small."""
    placed = sorted(
        zip(fence.source.zones, fence.areas, strict=True),
        key=lambda each: (each[0].kind.value != "inclusion", np.abs(each[1].bounds).min()),
    )[:_MOST_ZONES]
    frames = []
    for zone, area in placed:
        band = Band.of(zone, fence.site)
        low, high = band.over(0.0, 0.0)
        low = (
            low
            if math.isfinite(low)
            else min(0.0, high - _OPEN_HEIGHT)
            if -math.inf < high <= 0
            else 0.0
        )
        high = high if math.isfinite(high) else max(low, 0.0) + _OPEN_HEIGHT
        tolerance = 0.05
        while (
            len(edges := Region(area.simplify(tolerance)).edges) > _MOST_EDGES / len(placed)
            and tolerance < 100
        ):
            tolerance *= 4
        corners = edges.reshape(-1, 2).tolist()
        posts = corners[:: 2 * math.ceil(len(edges) / _MOST_POSTS)]
        lines = [(x, y, up) for up in (low, high) for x, y in corners]
        lines += [(x, y, up) for x, y in posts for up in (low, high)]
        frames.append(Wireframe(zone.name, band.keep_in, tuple(lines)))
    return tuple(frames)
