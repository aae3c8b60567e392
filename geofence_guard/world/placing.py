"""Puts zones into a site frame."""

import shapely

from geofence_guard.world.site import Origin
from geofence_guard.world.zones import Circle, Kind, ZoneSet


def anchor(zones: ZoneSet) -> Origin | None:
    """A point on the Earth by the fence: the origin it names, or a point of its first zone."""
    if zones.origin:
        return zones.origin
    for zone in sorted(zones.zones, key=lambda zone: zone.kind is Kind.EXCLUSION):
        if zone.origin:
            return zone.origin
        if zone.geographic:
            circle = isinstance(zone.shape, Circle)
            lon, lat = zone.shape[:2] if circle else shapely.get_coordinates(zone.shape)[0]
            return Origin(float(lat), float(lon))
    return None
