"""One small field, written in every format."""

import json

from geofence_guard.formats.fences import read_fence

CORNERS = [(47.0, 8.0), (47.0, 8.01), (47.01, 8.01), (47.01, 8.0)]
RING = [[lon, lat] for lat, lon in [*CORNERS, CORNERS[0]]]
POLYGON = {"type": "Polygon", "coordinates": [RING]}


def feature(geometry=POLYGON, **properties):
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def collection(*features):
    return json.dumps({"type": "FeatureCollection", "features": features}, indent=1)


def placemark(name, ring=RING, up=0, inner="", tag="Polygon"):
    points = " ".join(f"{x},{y},{rest[0] if rest else up}" for x, y, *rest in ring)
    body = f"<coordinates>{points}</coordinates>"
    if tag == "Polygon":
        body = f"<outerBoundaryIs><LinearRing>{body}</LinearRing></outerBoundaryIs>"
    return f"<Placemark><name>{name}</name><{tag}>{inner}{body}</{tag}></Placemark>\n"


def kml(*placemarks):
    head = '<?xml version="1.0"?>\n<kml xmlns="http://www.opengis.net/kml/2.2">\n<Document>\n'
    return f"{head}{''.join(placemarks)}</Document></kml>\n"


WPL = "QGC WPL 110\n" + "".join(
    f"{seq}\t0\t0\t5001\t4\t0\t0\t0\t{lat}\t{lon}\t0\t1\n" for seq, (lat, lon) in enumerate(CORNERS)
)
POLY = "".join(f"{lat}\t{lon}\n" for lat, lon in [*CORNERS, CORNERS[0]])
FEN = f"47.005\t8.005\n{POLY}"
PLAN = json.dumps(
    {"fileType": "Plan", "geoFence": {"polygons": [{"inclusion": True, "polygon": CORNERS}]}},
    indent=1,
)
YAML = """origin: {lat: 47, lon: 8}
zones:
  - {name: field, kind: inclusion, polygon: [[0, 0], [400, 0], [400, 300], [0, 300]], ceiling: 100}
  - {name: mast, kind: exclusion, circle: {center: [60, 240], radius: 10}}
"""
TEXTS = {
    "wpl": WPL,
    "poly": POLY,
    "fen": FEN,
    "plan": PLAN,
    "yaml": YAML,
    "geojson": collection(feature(kind="required")),
    "kml": kml(placemark("field")),
}


def read(folder, content, kind=None):
    """The file's name never helps."""
    path = folder / "fence.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_fence(path, kind)
