"""Reduces a fence to what an autopilot can hold, only ever toward the safe side."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from geofence_guard.errors import InputError
from geofence_guard.world.outlines import polygons_of, rings_of, to_degrees
from geofence_guard.world.placing import anchor, in_degrees, place, welded
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.zones import Circle, Datum, Height, Kind, Zone, ZoneSet

_ROUNDING = 0.012
"""MAVLink rounds to 7 decimals of a degree, which moves a vertex by less than this."""


class _Outline(NamedTuple):
    """A zone's one ring, in metres from a point near it."""

    zone: Zone
    centre: Origin
    ring: Polygon

    @property
    def size(self) -> int:
        return len(self.ring.exterior.coords) - 1


def for_autopilot(zones: ZoneSet, site: Site, max_vertices: int | None = None) -> ZoneSet:
    """Circles and single rings in degrees, as an intersection, active at all times.

    `warnings` names all that changed. An inclusion keeps its heights, which no item can carry.
    """
    origin = site.origin or anchor(zones)
    if origin is None:
        raise InputError("the fence is in metres with no origin; add `origin: {lat: …, lon: …}`")
    home = Origin(*origin.to_globe(*site.home[:2])) if site.home else origin
    notes: list[str] = []
    found = [in_degrees(zone, origin) for zone in zones.zones]
    inclusions = [zone for zone in found if zone.kind is Kind.INCLUSION]
    if zones.union and len(inclusions) > 1:
        found = [_joined(inclusions, notes), *(z for z in found if z.kind is Kind.EXCLUSION)]
    simple = [each for zone in found for each in _simple(_timeless(zone, notes), home, notes)]
    if max_vertices is not None:
        simple = _within(simple, max_vertices, home, notes)
    rally_points = tuple(
        each for each in zones.rally_points if each.height.datum is not Datum.ELLIPSOID
    )
    if rally_points != zones.rally_points:
        notes.append("rally points with heights above the ellipsoid are left out")
    return ZoneSet(tuple(simple), origin, rally_points, tuple(notes), False, zones.return_point)


def _centre(zone: Zone) -> Origin:
    centre = anchor(ZoneSet((zone,)))
    assert centre is not None
    return centre


def _joined(inclusions: list[Zone], notes: list[str]) -> Zone:
    """A union as one zone, with the heights that all its members allow."""
    lasting = [zone for zone in inclusions if not zone.windows]
    centre = _centre(inclusions[0])
    areas = [place(zone, centre) for zone in lasting or inclusions]
    area = welded(areas) if lasting else shapely.intersection_all(areas)
    floors: list[Height] = [zone.floor for zone in lasting or inclusions if zone.floor]
    ceilings: list[Height] = [zone.ceiling for zone in lasting or inclusions if zone.ceiling]
    floor, ceiling = (
        max(floors, default=None, key=_metres),
        min(ceilings, default=None, key=_metres),
    )
    mixed = any(len({height.datum for height in heights}) > 1 for heights in (floors, ceilings))
    if mixed or not area.area or (floor and ceiling and floor.metres >= ceiling.metres):
        raise InputError("no one zone is safe for its union of inclusions; write GeoJSON or YAML")
    name = " + ".join(zone.name for zone in lasting or inclusions)
    timed = ", without those that have times" if lasting and lasting != inclusions else ""
    notes.append(f"the union of inclusions is written as the one zone '{name}'{timed}")
    return Zone(name, Kind.INCLUSION, to_degrees(area, centre), floor, ceiling, geographic=True)


def _metres(height: Height) -> float:
    return height.metres


def _timeless(zone: Zone, notes: list[str]) -> Zone:
    if zone.windows:
        notes.append(f"the times of '{zone.name}' cannot be held, so it is always active")
    for word, height in (("floor", zone.floor), ("ceiling", zone.ceiling)):
        if height is None:
            continue
        lost = f"the {word} of '{zone.name}' ({height.metres:g} m {height.datum.value})"
        if zone.kind is Kind.EXCLUSION:
            notes.append(f"{lost} cannot be held, so the zone is closed at every height")
        else:
            parameter = "FENCE_ALT_MIN" if word == "floor" else "FENCE_ALT_MAX or GF_MAX_VER_DIST"
            notes.append(f"{lost} will NOT bind the autopilot until you set {parameter}")
    if zone.kind is Kind.EXCLUSION:
        return replace(zone, floor=None, ceiling=None, windows=())
    return replace(zone, windows=())


def _simple(zone: Zone, home: Origin, notes: list[str]) -> Iterator[Zone]:
    """The zone as circles and rings with no holes."""
    if isinstance(zone.shape, Circle):
        yield zone
        return
    parts = polygons_of(zone.shape)
    if zone.kind is Kind.EXCLUSION:
        if any(part.interiors for part in parts):
            notes.append(f"the holes of '{zone.name}' cannot be held, so they are filled")
        yield from (replace(zone, shape=Polygon(part.exterior)) for part in parts)
        return
    if len(parts) > 1:
        centre = _centre(zone)
        area = place(zone, centre)
        if len(polygons_of(area)) > 1:
            notes.append(f"'{zone.name}' has separate parts; only home's, or the largest, is kept")
        parts = [to_degrees(_main_part(area, centre, home), centre)]
    yield replace(zone, shape=Polygon(parts[0].exterior))
    for number, hole in enumerate(parts[0].interiors, 1):
        yield Zone(f"{zone.name} hole {number}", Kind.EXCLUSION, Polygon(hole), geographic=True)


def _main_part(area: BaseGeometry, centre: Origin, home: Origin) -> Polygon:
    point = shapely.Point(centre.to_site(*home))
    parts = polygons_of(area)
    return max(parts, key=lambda part: (part.contains(point), part.area), default=Polygon())


def _within(zones: list[Zone], max_vertices: int, home: Origin, notes: list[str]) -> list[Zone]:
    """Give up the same strip along every outline, as narrow as will do. A circle counts as one."""
    outlines = {
        number: _Outline(zone, centre, polygons_of(place(zone, centre))[0])
        for number, zone in enumerate(zones)
        if not isinstance(zone.shape, Circle) and (centre := _centre(zone))
    }
    room = max_vertices - (len(zones) - len(outlines))
    if sum(len(rings_of(each.zone.shape)[0]) for each in outlines.values()) <= room:
        return zones
    best: dict[int, _Outline] = {}
    too_narrow, wide_enough = _ROUNDING, 1e5
    while wide_enough > 1.03 * too_narrow and room >= 3 * len(outlines):
        strip = (too_narrow * wide_enough) ** 0.5
        tried = {number: _thinned(outline, strip, home) for number, outline in outlines.items()}
        if any(each.ring.is_empty for each in tried.values()):
            wide_enough = strip
        elif sum(each.size for each in tried.values()) > room:
            too_narrow = strip
        else:
            best, wide_enough = tried, strip
    if not best:
        raise InputError(
            f"its zones do not fit in {max_vertices} vertices; use fewer, or allow more"
        )
    fitted = list(zones)
    for number, (zone, centre, ring) in best.items():
        if ring is not outlines[number].ring:
            fitted[number] = replace(zone, shape=to_degrees(ring, centre))
            change = ring.area / outlines[number].ring.area - 1
            sizes = f"{outlines[number].size} vertices to {best[number].size}"
            notes.append(f"'{zone.name}' is cut from {sizes}; its area changes by {change:+.1%}")
    return fitted


def _thinned(outline: _Outline, strip: float, home: Origin) -> _Outline:
    """Move the ring by `strip` toward the safe side, then simplify it by less than that."""
    zone, centre, ring = outline
    if outline.size <= 4:
        return outline
    keep_in = zone.kind is Kind.INCLUSION
    slack = strip - _ROUNDING
    moved = ring.simplify(slack / 8).buffer(-strip if keep_in else strip, join_style="mitre")
    part = _main_part(moved, centre, home)
    if part.is_empty:
        return outline._replace(ring=part)
    thinned = outline._replace(ring=Polygon(part.exterior).simplify(slack * 7 / 8))
    inner, outer = (thinned.ring, ring) if keep_in else (ring, thinned.ring)
    return thinned if thinned.size < outline.size and outer.covers(inner) else outline
