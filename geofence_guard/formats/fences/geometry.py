"""GeoJSON geometry objects, which ED-269 and ED-318 use too."""

from collections.abc import Iterator
from typing import Any

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import mapping, number, numbers, sequence
from geofence_guard.formats.fences.values import given, is_closed, label, ring_of
from geofence_guard.world.outlines import Rings
from geofence_guard.world.zones import Circle

MAX_DEPTH = 64


def type_of(thing: dict[str, Any]) -> str:
    return label(thing.get("type")).lower()


def members(value: object, where: str, depth: int = 0) -> Iterator[dict[str, Any]]:
    """A geometry, or all those of a collection, which share its `layer` if they have none."""
    geometry = mapping({} if value is None else value, f"{where}: geometry")
    if type_of(geometry) != "geometrycollection":
        yield geometry
    elif depth == MAX_DEPTH:
        raise InputError(f"{where}: its nesting is over the limit of {MAX_DEPTH}; flatten it")
    else:
        for each in sequence(geometry.get("geometries"), f"{where}: geometries") or [None]:
            for member in members(each, where, depth + 1):
                yield {"layer": geometry.get("layer")} | member


def shape_of(
    geometry: dict[str, Any], where: str, radius: object = None, unit: float = 1.0
) -> list[Rings] | Circle | None:
    """None if it encloses nothing. A point with a `radius` is a circle."""
    kind, coordinates = type_of(geometry), geometry.get("coordinates")
    parts = sequence(coordinates, where) if kind.startswith("multi") else [coordinates]
    if kind in ("polygon", "multipolygon"):
        polygons = [[ring_of(ring, where) for ring in sequence(part, where)] for part in parts]
        return [rings for rings in polygons if rings] or None
    if kind in ("linestring", "multilinestring"):
        lines = [ring_of(part, where) for part in parts]
        return [[line] for line in lines] if lines and all(map(is_closed, lines)) else None
    extent = mapping(geometry.get("extent") or geometry, f"{where}: extent")
    radius = extent.get("radius", radius)
    if kind == "circle" or (kind == "point" and (given(radius) or "extent" in geometry)):
        lon, lat, *_ = numbers(geometry.get("center", coordinates), f"{where}: its centre", 2, 3)
        return Circle(lon, lat, number(radius, f"{where}: radius") * unit)
    if geometry.get("type") is not None and kind not in ("point", "multipoint"):
        raise InputError(f"{where}: a geometry of type '{kind:.40}' is unknown; use a Polygon")
    return None
