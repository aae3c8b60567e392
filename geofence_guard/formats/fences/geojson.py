"""GeoJSON, plain or as ED-318 zones."""

import json
from typing import Any

import shapely

from geofence_guard.formats.documents import flag, mapping, numbers, sequence
from geofence_guard.formats.fences import geozones
from geofence_guard.formats.fences.geometry import members, shape_of, type_of
from geofence_guard.formats.fences.properties import (
    draft_of,
    points_with_properties,
    took_point,
    zone_properties,
)
from geofence_guard.formats.fences.values import label, left_out
from geofence_guard.world.drafting import Drafts
from geofence_guard.world.outlines import as_outline, polygons_of
from geofence_guard.world.site import Origin
from geofence_guard.world.zones import Kind, ZoneSet


def parse_geojson(document: object, kind: Kind | None) -> ZoneSet:
    """A collection, a feature or a bare geometry; or a list of ED-269 zones."""
    root = mapping({"features": document} if isinstance(document, list) else document, "the file")
    listed = next((root[key] or [] for key in ("features", "uaszonelist") if key in root), [root])
    drafts = Drafts(kind)
    drafts.notes = ZoneSet(union=flag(root.get("union", False), "union"))
    no_area: list[str] = []
    unrestricted: list[str] = []
    for count, entry in enumerate(sequence(listed, "features"), 1):
        feature = mapping(entry, f"feature {count}")
        if "geometry" not in feature:
            feature = {"geometry": feature}
        properties = mapping(feature.get("properties") or {}, f"feature {count}: properties")
        if geozone := geozones.read(feature, properties, count):
            name, restricts, volumes = geozone
            if not restricts and kind is None:
                unrestricted.append(f"'{name}'")
                continue
            for volume in volumes:
                drafts.add(volume._replace(kind=kind or Kind.EXCLUSION))
        else:
            no_area += _add_feature(feature, properties, count, drafts)
    drafts.warnings += left_out(no_area, "what encloses no area")
    drafts.warnings += left_out(unrestricted, "zones of NO_RESTRICTION (--keep-out takes them)")
    return drafts.finish()


def _add_feature(
    feature: dict[str, Any], properties: dict[str, Any], count: int, drafts: Drafts
) -> list[str]:
    """Returns a name for each of its geometries that was no use."""
    names = (*map(properties.get, ("name", "title", "id", "identifier")), feature.get("id"))
    name = next(filter(None, map(label, names)), "")
    where = f"feature '{name}'" if name else f"feature {count}"
    unused = []
    for geometry in members(feature["geometry"], where):
        if shape := shape_of(geometry, where, properties.get("radius_m", properties.get("radius"))):
            drafts.add(draft_of(properties, name, where, drafts)._replace(shape=shape))
            continue
        if type_of(geometry) == "point":
            lon, lat, *_ = numbers(geometry.get("coordinates"), where, 2, 3)
            if took_point(properties, name, Origin(lat, lon), drafts):
                continue
        unused.append(where)
    return unused


def write_geojson(zones: ZoneSet) -> str:
    """Of zones that are polygons in degrees."""
    features = []
    for zone in zones.zones:
        outline = as_outline([_for_flat_maps(part) for part in polygons_of(zone.shape)])
        features.append(_feature(zone.name, zone_properties(zone), outline))
    for name, (lat, lon), properties in points_with_properties(zones):
        features.append(_feature(name, properties, shapely.Point(lon, lat)))
    union = ' "union": true,' if zones.union else ""
    return (
        f'{{"type": "FeatureCollection",{union} "features": [\n' + ",\n".join(features) + "\n]}\n"
    )


def _for_flat_maps(polygon: shapely.Polygon) -> shapely.Polygon:
    """Wound as RFC 7946 asks, and with no jump in longitude at the date line."""
    west, _, east, _ = polygon.bounds
    if east - west > 180:
        polygon = shapely.transform(polygon, lambda xy: xy + (xy < 0) * (360, 0))
    return shapely.geometry.polygon.orient(polygon)


def _feature(name: str, properties: dict[str, Any], shape: shapely.Geometry) -> str:
    feature = {
        "type": "Feature",
        "properties": {"name": name, **properties},
        "geometry": shapely.geometry.mapping(shape),
    }
    return json.dumps(feature, ensure_ascii=False)
