"""Writes a fence in any format, and says what that format could not hold."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import shapely

from geofence_guard.autopilot.fence_items import fence_items, rally_items
from geofence_guard.errors import InputError
from geofence_guard.formats.fences.geojson import write_geojson
from geofence_guard.formats.fences.kml_writer import write_kml
from geofence_guard.formats.fences.native import write_yaml
from geofence_guard.formats.fences.plan import write_plan
from geofence_guard.formats.wpl import MAX_ROWS, write_wpl
from geofence_guard.world.fitting import for_autopilot
from geofence_guard.world.placing import anchor, geodesic_circle, in_degrees
from geofence_guard.world.site import Site
from geofence_guard.world.zones import Circle, Datum, Kind, ZoneSet

FORMATS = {
    ".plan": "plan",
    ".waypoints": "wpl",
    ".wpl": "wpl",
    ".txt": "wpl",
    ".geojson": "geojson",
    ".json": "geojson",
    ".kml": "kml",
    ".yaml": "yaml",
    ".yml": "yaml",
}


def write_fence(
    zones: ZoneSet, form: str, max_vertices: int | None = None
) -> tuple[str, list[str]]:
    """The text, and a note for each thing that it holds only in part."""
    notes: list[str] = []
    if form != "yaml" and not anchor(zones) and zones.zones:
        raise InputError("the fence is in metres with no origin; add --origin LAT,LON")
    if zones.zones and (form in ("plan", "wpl") or max_vertices is not None):
        zones = for_autopilot(zones, Site(), max_vertices)
        notes += zones.warnings
    writers: dict[str, Callable[[], str]] = {
        "plan": lambda: write_plan(_rally_above_home(zones, notes)),
        "wpl": lambda: _wpl(zones, notes),
        "geojson": lambda: write_geojson(_polygons(zones, notes)),
        "kml": lambda: write_kml(_polygons(zones, notes)),
        "yaml": lambda: write_yaml(zones),
    }
    return writers[form](), notes


def _rally_above_home(zones: ZoneSet, notes: list[str]) -> ZoneSet:
    kept = tuple(point for point in zones.rally_points if point.height.datum is Datum.HOME)
    if lost := len(zones.rally_points) - len(kept):
        notes.append(f"{lost} rally points are left out: a .plan holds only heights above home")
    return replace(zones, rally_points=kept)


def _wpl(zones: ZoneSet, notes: list[str]) -> str:
    if not zones.zones:
        return write_wpl(rally_items(zones))
    if zones.rally_points:
        notes.append("the rally points are left out: an autopilot refuses them in a fence list")
    numbered = [f"{zone.kind.value} {n}" for n, zone in enumerate(zones.zones, 1)]
    if numbered != [zone.name for zone in zones.zones]:
        notes.append("the names of the zones cannot be held")
    if len(items := fence_items(zones)) >= MAX_ROWS:
        raise InputError(
            f"{len(items):,} vertices are more than MAVLink counts; add --max-vertices"
        )
    return write_wpl(items)


def _polygons(zones: ZoneSet, notes: list[str]) -> ZoneSet:
    origin = anchor(zones)
    drawn = []
    for zone in (in_degrees(zone, origin) for zone in zones.zones if origin):
        shape = zone.shape
        if isinstance(shape, Circle):
            side = "inside" if zone.kind is Kind.INCLUSION else "around"
            notes.append(f"the circle '{zone.name}' is written as a polygon {side} it, within 1 cm")
            shape = geodesic_circle(shape, zone.kind)
        drawn.append(replace(zone, shape=shapely.transform(shape, lambda xy: np.round(xy, 10))))
    return replace(zones, zones=tuple(drawn))
