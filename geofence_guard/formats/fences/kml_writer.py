"""Writes KML. Kinds, heights and times go in each placemark's ExtendedData."""

import json
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import shapely

from geofence_guard.formats.fences.properties import points_with_properties, zone_properties
from geofence_guard.world.outlines import polygons_of
from geofence_guard.world.zones import Kind, Zone, ZoneSet

_COLOURS = {Kind.INCLUSION: "00c000", Kind.EXCLUSION: "0000ff"}


def write_kml(zones: ZoneSet) -> str:
    """Of zones that are polygons in degrees."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    for kind, colour in _COLOURS.items():
        style = SubElement(document, "Style", id=kind.value)
        _put(style, "LineStyle/color", f"ff{colour}")
        _put(style, "PolyStyle/color", f"40{colour}")
    _put_properties(document, {"union": "true"} if zones.union else {})
    for zone in zones.zones:
        _put_zone(SubElement(document, "Placemark"), zone)
    for name, (lat, lon), properties in points_with_properties(zones):
        placemark = SubElement(document, "Placemark")
        _put(placemark, "name", name)
        _put_properties(placemark, properties)
        _put(placemark, "Point/coordinates", f"{lon},{lat}")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _put_zone(placemark: Element, zone: Zone) -> None:
    _put(placemark, "name", zone.name)
    _put(placemark, "styleUrl", f"#{zone.kind.value}")
    _put_properties(placemark, zone_properties(zone))
    parts = polygons_of(zone.shape)
    parent = SubElement(placemark, "MultiGeometry") if len(parts) > 1 else placemark
    for part in parts:
        polygon = SubElement(parent, "Polygon")
        _put(polygon, "tessellate", "1")
        for number, ring in enumerate(shapely.get_rings(shapely.geometry.polygon.orient(part))):
            points = " ".join(f"{lon},{lat}" for lon, lat in ring.coords)
            side = "inner" if number else "outer"
            _put(polygon, f"{side}BoundaryIs/LinearRing/coordinates", points)


def _put_properties(parent: Element, properties: dict[str, Any]) -> None:
    if properties:
        extended = SubElement(parent, "ExtendedData")
        for name, value in properties.items():
            text = value if isinstance(value, str) else json.dumps(value)
            _put(SubElement(extended, "Data", name=name), "value", text)


def _put(parent: Element, path: str, text: str) -> None:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
