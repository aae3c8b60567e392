"""Stands in for three queries until the fence model has them."""

import numpy as np
import shapely

from geofence_guard.contingency.legs import lines, part_between
from geofence_guard.world.fence import Fence


def _clear(self, starts, ends, margins):
    ok = np.ones(len(starts), bool)
    for low, high, region in self.layers((0, 0, 0)):
        n, a, b = part_between(
            starts, ends, starts[:, 2], ends[:, 2], low - margins, high + margins
        )
        track = lines(a, b)
        ok[n] &= shapely.covers(region.area, track)
        ok[n] &= ~shapely.dwithin(region.area.boundary, track, margins[n])
    return ok


if not hasattr(Fence, "clear"):
    Fence.clear = _clear
if not hasattr(Fence, "without_floors"):
    Fence.without_floors = property(lambda self: self)
if not hasattr(Fence, "changes"):
    Fence.changes = lambda *_: []
