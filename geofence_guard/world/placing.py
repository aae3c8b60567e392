"""Puts zones into a site frame."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.errors import InputError
from geofence_guard.world.outlines import (
    as_outline,
    from_rings,
    polygons_of,
    repaired,
    to_degrees,
    to_metres,
)
from geofence_guard.world.site import Floats, Origin
from geofence_guard.world.zones import Circle, Kind, Zone, ZoneSet

if TYPE_CHECKING:
    from pyproj import Geod

TOLERANCE = 0.009
"""The most by which a circle's polygon leaves it near the site, always toward the safe side."""
SEAM = 0.02
"""Neighbouring zones, rounded to 7 decimals of a degree, may leave a crack this wide."""

_NEAR = 20e3
_FAR_SIDE = 15e6
_EARTH_RADIUS = 6.371e6


@cache
def _ellipsoid() -> "Geod":
    from pyproj import Geod

    return Geod(ellps="WGS84")


def place(zone: Zone, origin: Origin | None) -> BaseGeometry:
    """The zone's area in metres from `origin`. With no origin, metres stay as they are."""
    if origin is None and zone.geographic:
        raise InputError(f"zone '{zone.name}' is geographic, and the site's origin is not known")
    if origin is None or not (zone.geographic or zone.origin not in (None, origin)):
        circle = isinstance(zone.shape, Circle)
        return _sound(_planar_circle(zone.shape, zone.kind) if circle else zone.shape, zone.kind)
    shape = in_degrees(zone, origin).shape
    if isinstance(shape, Circle):
        away = math.hypot(*origin.to_site(shape.y, shape.x)) - shape.radius
        shape = geodesic_circle(shape, zone.kind, TOLERANCE + 1e-5 * max(away - _NEAR, 0))
    area = to_metres(shape, origin)
    corners = shapely.get_coordinates(area)
    ranges = np.hypot(*corners.T)
    if ranges.min() > _FAR_SIDE:  # A ring round the antipode would seem to enclose the site.
        return shapely.Point(corners[0]).buffer(1.0)
    if _bow(ranges.max(), np.hypot(*np.diff(corners, axis=0).T).max()) > 1:
        area = as_outline([_follow_geodesics(part, origin) for part in polygons_of(shape)])
    return _sound(area, zone.kind)


def in_degrees(zone: Zone, origin: Origin) -> Zone:
    """The same zone in longitude and latitude. `origin` is for metres that name none."""
    if zone.geographic:
        return zone
    origin = zone.origin or origin
    if isinstance(zone.shape, Circle):
        lat, lon = origin.to_globe(zone.shape.x, zone.shape.y)
        return replace(
            zone, shape=Circle(lon, lat, zone.shape.radius), geographic=True, origin=None
        )
    return replace(zone, shape=to_degrees(zone.shape, origin), geographic=True, origin=None)


def _corners(radius: float, kind: Kind, tolerance: float) -> tuple[Floats, float]:
    """Angles and a radius for a polygon that is exact at the four compass points."""
    sides = 4 * max(4, math.ceil(math.pi / math.acos(radius / (radius + tolerance)) / 4))
    angles = np.linspace(0, 2 * math.pi, sides, endpoint=False, dtype=np.float64)
    if kind is Kind.INCLUSION:
        return angles, radius
    return angles + math.pi / sides, radius / math.cos(math.pi / sides)


def _planar_circle(circle: Circle, kind: Kind) -> shapely.Polygon:
    angles, radius = _corners(circle.radius, kind, TOLERANCE)
    return shapely.polygons(circle[:2] + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def geodesic_circle(circle: Circle, kind: Kind, tolerance: float = TOLERANCE) -> shapely.Polygon:
    """In degrees: a polygon inside an inclusion circle, or around an exclusion one."""
    angles, radius = _corners(circle.radius, kind, tolerance)
    lon, lat, radii = (np.full(len(angles), each) for each in (circle.x, circle.y, radius))
    return shapely.polygons(
        np.column_stack(_ellipsoid().fwd(lon, lat, -np.degrees(angles), radii)[:2])
    )


def _bow(away: float | Floats, length: float | Floats) -> float | Floats:
    """How far a projected geodesic strays from a straight line, in units of what is allowed."""
    return away * length**2 / (12 * _EARTH_RADIUS**2) / (0.002 + 5e-8 * away)


def _follow_geodesics(polygon: shapely.Polygon, origin: Origin) -> shapely.Polygon:
    rings = []
    for ring in shapely.get_rings(polygon):
        lon, lat = shapely.get_coordinates(ring).T
        away = np.hypot(*origin.to_site(lat, lon))
        bearings, _, lengths = _ellipsoid().inv(lon[:-1], lat[:-1], lon[1:], lat[1:])
        bow = _bow(np.maximum(away[:-1], away[1:]), lengths)
        pieces = np.clip(np.ceil(np.sqrt(bow)), 1, 2000).astype(int)
        edge = np.arange(len(pieces)).repeat(pieces)
        share = (np.arange(len(edge)) - (pieces.cumsum() - pieces)[edge]) / pieces[edge]
        lon, lat, _ = _ellipsoid().fwd(lon[edge], lat[edge], bearings[edge], lengths[edge] * share)
        rings.append(np.column_stack(origin.to_site(lat, lon)))
    return from_rings(rings)


def _sound(area: BaseGeometry, kind: Kind) -> BaseGeometry:
    """Join parts that meet, as at the date line, and mend what projection has just made cross."""
    parts = polygons_of(area)
    if len(parts) == 1 and area.is_valid:
        return area
    mend = repaired if kind is Kind.EXCLUSION else shapely.make_valid
    return welded([part if part.is_valid else mend(part) for part in parts])


def welded(areas: Sequence[BaseGeometry]) -> BaseGeometry:
    """The union, without the cracks that rounding leaves between neighbours."""
    pieces = np.array([part for area in areas for part in polygons_of(area)], dtype=object)
    one, other = shapely.STRtree(pieces).query(pieces, "dwithin", distance=SEAM)
    one, other = one[one < other], other[one < other]
    if not len(one):
        return as_outline(list(pieces))
    joined = shapely.union_all(pieces)
    closed = joined.buffer(SEAM / 2, join_style="mitre").buffer(-SEAM / 2, join_style="mitre")
    # Buffering moves every vertex by a rounding error, so it is kept only when it closed a crack.
    return closed if closed.length < joined.length - 10 * SEAM else joined


def anchor(zones: ZoneSet) -> Origin | None:
    """A point on the Earth by the fence: the origin it names, or a point of its first zone."""
    if zones.origin:
        return zones.origin
    for zone in sorted(zones.zones, key=lambda zone: zone.kind is Kind.EXCLUSION):
        if zone.on_globe:
            lon, lat = _points(zone)[0].tolist()
            return zone.origin or Origin(lat, lon)
    return None


def _points(zone: Zone) -> Floats:
    circle = isinstance(zone.shape, Circle)
    points: Floats = np.array([zone.shape[:2]]) if circle else shapely.get_coordinates(zone.shape)
    return points


def ranges(zones: Sequence[Zone], origin: Origin) -> Floats:
    """For each zone, no more than its distance from `origin`; 0 for one not tied to the Earth."""
    found = np.zeros(len(zones))
    tied = {n: in_degrees(zone, origin) for n, zone in enumerate(zones) if zone.on_globe}
    if not tied:
        return found
    points = [_points(zone) for zone in tied.values()]
    firsts = np.cumsum([0, *map(len, points[:-1])])
    lon, lat = np.concatenate(points).T
    placed = np.column_stack(origin.to_site(lat, lon))
    low, high = np.minimum.reduceat(placed, firsts), np.maximum.reduceat(placed, firsts)
    radii = [z.shape.radius if isinstance(z.shape, Circle) else 0.0 for z in tied.values()]
    gaps = np.hypot(*np.maximum(np.maximum(low, -high), 0).T) * 0.99 - radii
    closest = np.minimum.reduceat(np.hypot(*placed.T), firsts)
    found[list(tied)] = np.where(closest > _FAR_SIDE, _FAR_SIDE, np.maximum(gaps, 0))
    return found


def nearby(zones: ZoneSet, origin: Origin, reach: float) -> ZoneSet:
    """Without the exclusions that are surely over `reach` metres farther than the nearest zone."""
    away = ranges(zones.zones, origin)
    limit = away.min(initial=math.inf) + reach
    kept = zip(zones.zones, away, strict=True)
    return replace(
        zones, zones=tuple(z for z, gap in kept if gap <= limit or z.kind is Kind.INCLUSION)
    )


def refuse_swapped(zones: ZoneSet, point: Origin, what: str = "the position") -> None:
    """Raise InputError for a point that is far from the fence, but by it when read otherwise."""
    for zone in zones.zones:
        if not zone.geographic and _is_in_degrees(zone, point):
            raise InputError(
                f"the zone '{zone.name}' is in metres, but its numbers are the latitude and"
                f" longitude of {what}; count metres from an origin, or use GeoJSON"
            )
    tied = [zone for zone in zones.zones if zone.on_globe]
    if not tied or abs(point.lon) > 90 or (away := ranges(tied, point).min()) < 100e3:
        return
    if ranges(tied, Origin(point.lon, point.lat)).min() < min(away / 10, 50e3):
        raise InputError(
            f"{what}, {point.lat:.7g},{point.lon:.7g}, is {away / 1000:,.0f} km from the fence, and"
            f" {point.lon:.7g},{point.lat:.7g} is by it; are latitude and longitude swapped in one?"
        )


def _is_in_degrees(zone: Zone, point: Origin) -> bool:
    shape = zone.shape
    corners = np.reshape(shape[:2] if isinstance(shape, Circle) else shape.bounds, (-1, 2))
    near = any(np.abs(corners - each).max() < 0.25 for each in (point, point[::-1]))
    return near and not np.array_equal(corners, corners.round(2))
