"""Small fences and grounds for tests."""

import numpy as np

from geofence_guard.formats.fences import parse_fence
from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Site


def box(name, kind, west, south, east, north, **more):
    corners = [[west, south], [east, south], [east, north], [west, north]]
    return {"name": name, "kind": kind, "polygon": corners, **more}


def field(**more):
    return box("field", "inclusion", 0, 0, 400, 300, **more)


def building(**more):
    return box("building", "exclusion", 250, 120, 320, 200, **more)


def fence_of(*zones, site=Site(), ground=None, union=False):
    return Fence(parse_fence({"zones": list(zones)}), site, ground, union=union)


class Slope:
    """Ground that rises toward the east, and is unknown past `ends`."""

    def __init__(self, rise, ends=np.inf):
        self.rise, self.ends = rise, ends

    def heights(self, points):
        return np.where(points[:, 0] > self.ends, np.nan, points[:, 0] * self.rise)

    def extremes(self, starts, ends, radius=0.0):
        west, east = np.minimum(starts, ends) - radius, np.maximum(starts, ends) + radius
        both = self.heights(west), self.heights(east)
        return np.minimum(*both), np.maximum(*both)
