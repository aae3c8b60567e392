"""Our own YAML."""

from dataclasses import replace
from typing import Any

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import choice, flag, mapping, number, numbers, sequence
from geofence_guard.formats.fences.times import SCHEDULE_KEYS, schedule_keys, windows_of
from geofence_guard.formats.fences.values import (
    DATUMS,
    UNITS,
    height_of,
    height_text,
    kind_of,
    label,
    ring_of,
)
from geofence_guard.formats.yaml_text import dump_yaml
from geofence_guard.world.drafting import Draft, Drafts, check_metres, checked_origin
from geofence_guard.world.outlines import Rings, polygons_of, rings_of
from geofence_guard.world.placing import anchor
from geofence_guard.world.site import Floats, Origin
from geofence_guard.world.zones import Circle, Datum, Height, Kind, Zone, ZoneSet

_KEYS = ("origin", "zones", "union", "datum", "unit", "rally_points", "return_point")
_SHAPES = ("polygon", "circle", "parts")
_ZONE_KEYS = ("name", "kind", *_SHAPES, "holes", "floor", "ceiling", "datum", "unit")


def parse_fence(document: object, kind: Kind | None = None) -> ZoneSet:
    """A fence from a mapping that is already loaded, such as a scenario's."""
    fence = mapping(document, "the fence", _KEYS)
    drafts = Drafts(kind)
    origin = _place(fence["origin"], "origin") if fence.get("origin") is not None else None
    drafts.notes = ZoneSet(origin=origin, union=flag(fence.get("union", False), "union"))
    if fence.get("return_point") is not None:
        point = _place(fence["return_point"], "return_point")
        drafts.notes = replace(drafts.notes, return_point=point)
    defaults = {key: fence[key] for key in ("datum", "unit") if key in fence}
    for count, entry in enumerate(sequence(fence.get("zones"), "zones"), 1):
        name = label(mapping(entry, f"zone {count}").get("name"))
        where = f"zone '{name}'" if name else f"zone {count}"
        zone = defaults | mapping(entry, where, _ZONE_KEYS + SCHEDULE_KEYS)
        datum = choice(zone.get("datum", "home"), f"{where}: datum", DATUMS)
        unit = choice(zone.get("unit", "m"), f"{where}: unit", UNITS)
        floor, ceiling = (
            height_of(zone.get(key), f"{where}: {key}", datum, unit) for key in ("floor", "ceiling")
        )
        shape, windows = _shape(zone, where), windows_of(zone, where)
        stated = kind_of(zone.get("kind"), where)
        drafts.add(Draft(name, stated, shape, floor, ceiling, windows, False, origin))
    for count, entry in enumerate(sequence(fence.get("rally_points"), "rally_points"), 1):
        where = f"rally point {count}"
        rally = mapping(entry, where, ("name", "lat", "lon", "height"))
        height = height_of(rally.pop("height", None), f"{where}: height", Datum.HOME)
        name = label(rally.pop("name", ""))
        drafts.add_rally_point(name, *_place(rally, where), height or Height(0.0))
    return drafts.finish()


def _place(value: object, where: str) -> Origin:
    place = mapping(value, where, ("lat", "lon"), needed=("lat", "lon"))
    lat, lon = (number(place[key], f"{where}: {key}") for key in ("lat", "lon"))
    return checked_origin(lat, lon, where)


def _shape(zone: dict[str, Any], where: str) -> list[Rings] | Circle:
    if sum(key in zone for key in _SHAPES) != 1:
        raise InputError(f"{where} needs either a polygon or a circle; give it one")
    if "polygon" in zone:
        return [_rings(zone, where)]
    if "holes" in zone:
        raise InputError(f"{where}: only a polygon has holes; make them exclusion zones")
    if "parts" in zone:
        parts = sequence(zone["parts"], f"{where}: parts")
        return [_rings(mapping(part, where, ("polygon", "holes")), where) for part in parts]
    circle = mapping(zone["circle"], f"{where}: circle", ("center", "radius"), ("center", "radius"))
    east, north = numbers(circle["center"], f"{where}: center", 2)
    return Circle(east, north, number(circle["radius"], f"{where}: radius"))


def _rings(part: dict[str, Any], where: str) -> Rings:
    holes = sequence(part.get("holes"), f"{where}: holes")
    shell = ring_of(part.get("polygon"), f"{where}: polygon")
    return [shell, *(ring_of(hole, f"{where}: hole {n}") for n, hole in enumerate(holes, 1))]


def write_yaml(zones: ZoneSet) -> str:
    origin = anchor(zones)
    fence: dict[str, Any] = {"origin": origin._asdict()} if origin else {}
    if zones.union:
        fence["union"] = True
    fence["zones"] = [_zone_entry(zone, origin) for zone in zones.zones]
    if zones.rally_points:
        fence["rally_points"] = [
            point._asdict() | {"height": height_text(point.height)} for point in zones.rally_points
        ]
    if zones.return_point:
        fence["return_point"] = zones.return_point._asdict()
    return dump_yaml(fence)


def _zone_entry(zone: Zone, origin: Origin | None) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": zone.name, "kind": zone.kind.value}
    if len(zone.datums) == 1 and zone.datums != {Datum.HOME}:
        entry["datum"] = zone.datums.pop().value
    for key, height in (("floor", zone.floor), ("ceiling", zone.ceiling)):
        if height:
            entry[key] = height.metres if len(zone.datums) == 1 else height_text(height)
    return entry | schedule_keys(zone.windows) | _shape_entry(zone, origin)


def _shape_entry(zone: Zone, origin: Origin | None) -> dict[str, Any]:
    def metres(points: Floats) -> Any:
        if origin and zone.on_globe and zone.origin != origin:
            lat, lon = zone.origin.to_globe(*points.T) if zone.origin else points.T[::-1]
            points = np.column_stack(origin.to_site(lat, lon)).round(4)
            check_metres(points, f"zone '{zone.name}' is too far from the rest to write in metres")
        return points.tolist()

    if isinstance(zone.shape, Circle):
        (center,) = metres(np.array([zone.shape[:2]]))
        return {"circle": {"center": center, "radius": zone.shape.radius}}
    parts = []
    for part in polygons_of(zone.shape):
        shell, *holes = map(metres, rings_of(part))
        parts.append({"polygon": shell, "holes": holes} if holes else {"polygon": shell})
    return parts[0] if len(parts) == 1 else {"parts": parts}
