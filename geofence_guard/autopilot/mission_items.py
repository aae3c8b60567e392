"""The mission on the autopilot, as points in the site frame."""

import math
from collections.abc import Sequence

from geofence_guard.autopilot.datums import GeoPoint
from geofence_guard.autopilot.items import (
    DATUM_OF_FRAME,
    LANDINGS,
    LOITERS,
    PLACE_PAYLOAD,
    SPLINE,
    TAKEOFFS,
    WAYPOINT,
)
from geofence_guard.wiring.topic import Message
from geofence_guard.world.site import Site
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Datum

COMES_DOWN = (*LANDINGS, PLACE_PAYLOAD)
"""These are flown to at the height that the vehicle has, as is any item with a height of 0."""
GOES_SOMEWHERE = (WAYPOINT, SPLINE, *LOITERS, *TAKEOFFS, *COMES_DOWN)
ABOVE_SEA = (0, 5)
"""MAV_FRAME_GLOBAL and its integer twin."""


def site_point(site: Site, point: GeoPoint, frame: int) -> Vec | None:
    """A point whose height is above sea level or above home. None while that datum is unknown."""
    if frame in ABOVE_SEA:
        datum = None if site.amsl is None else -site.amsl
    else:
        datum = None if site.home is None else site.home[2]
    if site.origin is None or datum is None:
        return None
    return *site.origin.to_site(point.lat, point.lon), point.height + datum


def item_point(item: Message) -> GeoPoint:
    return GeoPoint(item.x_lat, item.y_long, item.z_alt)


def waypoints(items: Sequence[Message], site: Site) -> tuple[Vec, ...]:
    """A height above terrain is not known here, and is NaN."""
    points: list[Vec] = []
    for item in items:
        goes = item.command in GOES_SOMEWHERE and item_point(item).valid
        if goes and (point := site_point(site, item_point(item), item.frame)):
            east, north, up = point
            if item.command in COMES_DOWN or item.z_alt == 0:
                up = points[-1][2] if points else math.nan
            elif DATUM_OF_FRAME.get(item.frame) is Datum.AGL:
                up = math.nan
            points.append((east, north, up))
    return tuple(points)
