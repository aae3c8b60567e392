"""KML, as Google Earth and airspace converters write it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import flag, parse_json, shown
from geofence_guard.formats.fences.properties import draft_of, took_point
from geofence_guard.formats.fences.values import is_closed, left_out
from geofence_guard.world.drafting import MAX_VERTICES, Draft, Drafts
from geofence_guard.world.outlines import Rings
from geofence_guard.world.site import Floats, Origin
from geofence_guard.world.zones import Datum, Height, Kind, ZoneSet

_DATUMS = {"absolute": Datum.AMSL, "relativetoground": Datum.AGL}
_SPACED_COMMA = re.compile(r"\s+,\s*|,\s+")
_UPRIGHT = 2e-4
"""Degrees by which the top of a wall may stand off its foot."""


@dataclass
class _Solid:
    """An outline, and the heights between which it was drawn."""

    placemark: int
    rings: list[Floats]
    datum: Datum | None
    levels: list[tuple[float, float]]
    """The least and the greatest altitude of each face."""

    def heights(self, kind: Kind | None) -> tuple[Height | None, Height | None]:
        """A sloping face counts toward the safe side. A lone face bounds no height."""
        bottom, top = min(self.levels), max(self.levels)
        low, high = (bottom[1], top[0]) if kind is Kind.INCLUSION else (bottom[0], top[1])
        if self.datum is None or bottom == top or low >= high:
            return None, None
        return Height(low, self.datum) if low else None, Height(high, self.datum)


def parse_kml(roots: Iterable[Element], kind: Kind | None) -> ZoneSet:
    drafts = Drafts(kind)
    described: list[Draft] = []
    solids: dict[object, _Solid] = {}
    no_area: list[str] = []
    walls: list[str] = []
    for placemark in _placemarks(roots, drafts):
        name = (placemark.findtext("name") or "").strip()
        where = f"placemark '{name}'" if name else f"placemark {len(described) + 1}"
        properties = _properties(placemark)
        faces = list(_faces(placemark, len(described), where))
        described.append(draft_of(properties, name, where, drafts))
        for face in faces:
            if face.datum and _is_wall(face.rings[0]):
                walls.append(where)
                continue
            # A volume is often drawn as a roof and a base, each a placemark of its own.
            outline = tuple(np.unique(ring[:, :2], axis=0).tobytes() for ring in face.rings)
            key = (outline, face.datum, described[-1][1:]) if face.datum else len(solids)
            if solids.setdefault(key, face) is not face:
                solids[key].levels += face.levels
        if not faces and not _took_point(placemark, properties, name, where, drafts):
            no_area.append(where)
    _add_solids(solids.values(), described, drafts)
    drafts.warnings += left_out(no_area, "points and open lines")
    drafts.warnings += left_out(walls, "the upright walls of volumes")
    return drafts.finish()


def _placemarks(roots: Iterable[Element], drafts: Drafts) -> Iterator[Element]:
    for root in roots:
        if root.tag not in ("kml", "document", "folder", "placemark"):
            raise InputError(f"it is XML, but <{root.tag:.40}> does not start KML; export as KML")
        if sum(_count(each.text or "") for each in root.iter("coordinates")) > MAX_VERTICES:
            raise InputError(f"it is over the limit of {MAX_VERTICES:,} vertices; cut it down")
        links = [shown(link.findtext(".//href")) for link in root.iter("networklink")]
        drafts.warnings += left_out(links, "network links, which are never followed")
        for document in root.iter("document"):
            if flag(_properties(document).get("union", False), "union"):
                drafts.notes = replace(drafts.notes, union=True)
        yield from root.iter("placemark")


def _add_solids(solids: Iterable[_Solid], described: list[Draft], drafts: Drafts) -> None:
    """The outlines of a placemark make one zone, if their heights agree."""
    parts: dict[tuple[int, Draft], list[Rings]] = {}
    for solid in solids:
        draft = described[solid.placemark]
        kind = draft.kind or drafts.kind
        if not (draft.floor or draft.ceiling):
            floor, ceiling = solid.heights(kind)
            draft = draft._replace(floor=floor, ceiling=ceiling)
            if kind is Kind.INCLUSION and solid.datum and not ceiling and any(max(solid.levels)):
                drafts.warnings.append(
                    f"placemark '{draft.name}' floats at an altitude, and so has no ceiling;"
                    " extend its sides to the ground to make that its ceiling"
                )
        parts.setdefault((solid.placemark, draft), []).append([ring[:, :2] for ring in solid.rings])
    for (_, draft), shape in parts.items():
        drafts.add(draft._replace(shape=shape))


def _properties(feature: Element) -> dict[str, Any]:
    pairs = [(each, each.findtext("value")) for each in feature.iterfind("extendeddata/data")]
    pairs += [(each, each.text) for each in feature.iterfind("extendeddata/schemadata/simpledata")]
    found: dict[str, Any] = {e.get("name", "").lower(): (text or "").strip() for e, text in pairs}
    schedule = found.pop("schedule", "")
    return found | {"schedule": parse_json(schedule)} if schedule.startswith("[") else found


def _faces(placemark: Element, number: int, where: str) -> Iterator[_Solid]:
    in_polygons = {ring for each in placemark.iter("polygon") for ring in each.iter("linearring")}
    for geometry in placemark.iter():
        if geometry.tag == "polygon":
            shell = _coordinates(geometry.find("outerboundaryis//coordinates"), where)
            holes = geometry.iterfind("innerboundaryis//coordinates")
            rings = [shell, *(_coordinates(hole, where) for hole in holes)]
        elif geometry.tag in ("linestring", "linearring") and geometry not in in_polygons:
            rings = [_coordinates(geometry.find("coordinates"), where)]
            if geometry.tag == "linestring" and not is_closed(rings[0]):
                continue
        else:
            continue
        mode, extrude = (
            (geometry.findtext(tag) or "").strip().lower() for tag in ("altitudemode", "extrude")
        )
        levels = [(float(rings[0][:, 2].min()), float(rings[0][:, 2].max()))]
        levels += [(0.0, 0.0)] if extrude in ("1", "true") else []
        yield _Solid(number, rings, _DATUMS.get(mode), levels)


def _count(coordinates: str) -> float:
    """About how many points there are, going by the commas of the first."""
    first = coordinates[:200].split()[:1]
    return coordinates.count(",") / (1 if first and re.fullmatch("[^,]+,[^,]+", first[0]) else 2)


def _coordinates(element: Element | None, where: str) -> Floats:
    """Rows of longitude, latitude and altitude."""
    text = "" if element is None else element.text or ""
    rows = [word.split(",") for word in _SPACED_COMMA.sub(",", " ".join(text.split())).split()]
    try:
        points = np.array([[*row, "0"] if len(row) == 2 else row for row in rows], dtype=float)
    except ValueError:
        points = np.empty(0)
    if points.shape[1:] != (3,) or not np.isfinite(points).all():
        form = "longitude,latitude[,altitude] with spaces between the points"
        raise InputError(f"{where}: its coordinates must be {form}, not {shown(text.strip())}")
    return points


def _is_wall(ring: Floats) -> bool:
    """Whether each corner of a quadrilateral has another straight above or below it."""
    if len(ring) > 5:
        return False
    apart = np.abs(ring[:, None] - ring)
    return bool(((apart[..., :2].max(axis=2) < _UPRIGHT) & (apart[..., 2] > 5)).any(axis=1).all())


def _took_point(
    placemark: Element, properties: dict[str, Any], name: str, where: str, drafts: Drafts
) -> bool:
    point = placemark.find("point/coordinates")
    if point is None or "kind" not in properties:
        return False
    lon, lat, _ = _coordinates(point, where)[0].tolist()
    return took_point(properties, name, Origin(lat, lon), drafts)
