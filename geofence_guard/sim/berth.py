"""Finds a legal place to start in any fence."""

from collections.abc import Sequence
from typing import NamedTuple

import shapely

from geofence_guard.errors import InputError
from geofence_guard.world.fence import Fence
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Datum

HOVER_HEIGHT, DIVE_DEPTH, HEADROOM = 20.0, 5.0, 5.0
SEARCH_RADIUS = 1000.0


class Berth(NamedTuple):
    position: Vec
    room: float
    """The least distance from there to the fence."""
    area: shapely.Geometry
    """What the fence allows at that height."""


def usual_height(is_sub: bool) -> float:
    return -DIVE_DEPTH if is_sub else HOVER_HEIGHT


def find_berth(
    fence: Fence, rooms: Sequence[float], is_sub: bool = False, near: complex = 0j
) -> Berth:
    """As close to `near` and to the usual height as leaves the first of `rooms` that fits."""
    ground = fence.site.home[2] if fence.site.home else 0.0
    usual, choices = ground + usual_height(is_sub), []
    for low, high, region in fence.layers((near.real, near.imag, usual)):
        bottom, top = (low, min(high, ground)) if is_sub else (max(low, ground), high)
        pad = min(HEADROOM, (top - bottom) / 2)
        if pad > 0 and not region.area.is_empty:
            choices.append((min(max(usual, bottom + pad), top - pad), region.area))
    wanted = shapely.Point(near.real, near.imag)
    for up, area in sorted(choices, key=lambda choice: abs(choice[0] - usual)):
        around = nearest(area, wanted).buffer(SEARCH_RADIUS + max(rooms))
        nearby = shapely.intersection(area, around).simplify(0.05)
        for room in rooms:
            if not (core := nearby.buffer(-room)).is_empty:
                found = nearest(core, wanted)
                return Berth((found.x, found.y, up), room, area)
    if fence.ground is None and any(Datum.AGL in zone.datums for zone in fence.source.zones):
        cure = "set the parameter terrain, or give its heights above home"
        raise InputError(f"the fence has heights above ground, and the ground is unknown; {cure}")
    side = "under water" if is_sub else "above the ground"
    raise InputError(f"the fence and its margin leave no room {side} to start in; widen the fence")


def nearest(shape: shapely.Geometry, point: shapely.Point) -> shapely.Point:
    return shapely.Point(shapely.shortest_line(shape, point).coords[0])
