"""Obstacles and landing zones, from GeoJSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.contingency.places import LandingZone, Obstacle
from geofence_guard.errors import InputError
from geofence_guard.formats.documents import choice, mapping, number, read_document, sequence
from geofence_guard.formats.fences.geometry import members
from geofence_guard.formats.fences.values import given, label, ring_of
from geofence_guard.formats.files import naming
from geofence_guard.world.drafting import check_degrees, printable

MAX_OBSTACLES = 200_000
MAX_LANDING_ZONES = 1000
HEIGHTS = -11_000, 20_000
SHAPES = {
    "point": (0, False),
    "multipoint": (0, True),
    "linestring": (1, False),
    "multilinestring": (1, True),
    "polygon": (2, False),
    "multipolygon": (2, True),
}
"""Each type's dimension, and whether it has several parts."""


def read_obstacles(path: Path) -> list[Obstacle]:
    document, found = read_document(path), []
    with naming(path):
        for name, values, shape in _features(document, "obstacle", MAX_OBSTACLES):
            where = f"obstacle '{name}'"
            if not given(values.get("height_m")):
                raise InputError(f"{where} has no height_m; add its top, in metres above sea level")
            top = number(values["height_m"], f"{where}: height_m", *HEIGHTS)
            values.setdefault("radius_m", values.get("radius"))
            radius, doubt = (
                number(values.get(key) or 0, f"{where}: {key}", 0, 10_000)
                for key in ("radius_m", "uncertainty_m")
            )
            found.append(Obstacle(name, shape, top + doubt, radius + doubt))
    return found


def read_landing_zones(path: Path) -> list[LandingZone]:
    """An area is aimed at in its middle."""
    document, found = read_document(path), []
    with naming(path):
        for name, values, shape in _features(document, "landing zone", MAX_LANDING_ZONES):
            height = values.get("altitude_amsl_m")
            where = f"landing zone '{name}': altitude_amsl_m"
            amsl = number(height, where, *HEIGHTS) if given(height) else None
            middle = shape.centroid if shape.contains(shape.centroid) else shape.point_on_surface()
            found.append(LandingZone(name, middle.y, middle.x, amsl))
    return found


def _features(
    document: object, noun: str, most: int
) -> Iterator[tuple[str, dict[str, Any], BaseGeometry]]:
    top = mapping(document, "the GeoJSON")
    if not top.keys() & {"features", "geometry"}:
        raise InputError(f"it is not GeoJSON; give a FeatureCollection with a feature per {noun}")
    features = sequence(top.get("features", [top]), "features")
    if len(features) > most:
        raise InputError(f"it is over the limit of {most:,} {noun}s; cut it to your area")
    for count, entry in enumerate(features, 1):
        feature = mapping(entry, f"feature {count}", needed=("geometry",))
        values = mapping(feature.get("properties") or {}, f"feature {count}: properties")
        name = printable(label(values.get("name")) or label(feature.get("id")) or f"{noun} {count}")
        where = f"{noun} '{name}'"
        shapes = [
            shape for each in members(feature["geometry"], where) for shape in _shapes(each, where)
        ]
        if not shapes:
            raise InputError(f"{where} has no points; draw it again or remove it")
        yield name, values, shapes[0] if len(shapes) == 1 else shapely.union_all(shapes)


def _shapes(value: object, where: str) -> Iterator[BaseGeometry]:
    geometry = mapping(value, f"{where}: geometry", needed=("type", "coordinates"))
    dimension, several = choice(geometry["type"], f"{where}: its type", SHAPES)
    parts = sequence(geometry["coordinates"], where) if several else [geometry["coordinates"]]
    for part in parts:
        nested = ([[part]], [part], part)[dimension]
        rings = [ring_of(ring, where) for ring in sequence(nested, where)]
        if not rings or any(len(ring) <= dimension for ring in rings):
            raise InputError(f"{where} has too few points; draw it again or remove it")
        for ring in rings:
            check_degrees(ring, where)
        if dimension == 2:
            yield shapely.make_valid(shapely.Polygon(rings[0], rings[1:]))
        else:
            yield (shapely.LineString if dimension else shapely.Point)(rings[0])
