"""Tells fence formats apart by their content, and joins several files into one fence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from geofence_guard.autopilot.fence_items import zones_from_items
from geofence_guard.errors import InputError
from geofence_guard.formats.documents import mapping, parse_document
from geofence_guard.formats.fences.geojson import parse_geojson
from geofence_guard.formats.fences.lists import is_list, parse_list
from geofence_guard.formats.fences.native import parse_fence
from geofence_guard.formats.fences.plan import parse_plan_fence
from geofence_guard.formats.files import decode, expanded, naming, read_bytes
from geofence_guard.formats.wpl import is_wpl, parse_wpl
from geofence_guard.world.fence import refuse_empty
from geofence_guard.world.zones import Kind, ZoneSet

Paths = Sequence[Path | str]

_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<")
_FORMATS = "our YAML, .plan, QGC WPL, .fen, .poly, KML, KMZ, GeoJSON, ED-269 or ED-318"


def read_fences(fence: Paths = (), keep_in: Paths = (), keep_out: Paths = ()) -> ZoneSet:
    """Everything in the files. No files give no zones; files with no zones are refused."""
    groups = ((fence, None), (keep_in, Kind.INCLUSION), (keep_out, Kind.EXCLUSION))
    files = dict.fromkeys((expanded(p), kind) for paths, kind in groups for p in paths)
    read = [(path, read_fence(path, kind)) for path, kind in files]
    if read and not any(each.zones for _, each in read):
        path, only = read[0]
        held = "only rally points and no zones" if only.rally_points else "no zones"
        raise InputError(f"{path}: it holds {held}; give a file with a fence in it")
    return joined(read)


def read_usable(fence: Paths, keep_in: Paths, keep_out: Paths, union: bool) -> ZoneSet:
    """`read_fences`, with `union` set, and refused if the zones together allow nowhere."""
    zones = read_fences(fence, keep_in, keep_out)
    try:
        return refuse_empty(replace(zones, union=zones.union or union))
    except InputError as error:
        raise InputError(f"{', '.join(map(str, [*fence, *keep_in]))}: {error}") from error


def joined(read: list[tuple[Path, ZoneSet]]) -> ZoneSet:
    """One fence from several files. A name that two of them use gains its file's."""
    uses = Counter(name for _, each in read for name in {zone.name for zone in each.zones})
    sets = [each for _, each in read]
    enclosing = [each for each in sets if each.encloses]
    unused = [
        f"{path}: it holds no zones" for path, each in read if not (each.zones or each.rally_points)
    ]
    return ZoneSet(
        zones=tuple(
            replace(zone, name=f"{zone.name} ({path.name})") if uses[zone.name] > 1 else zone
            for path, each in read
            for zone in each.zones
        ),
        origin=next((each.origin for each in sets if each.origin), None),
        rally_points=tuple(point for each in sets for point in each.rally_points),
        warnings=(*(warning for each in sets for warning in each.warnings), *unused),
        union=bool(enclosing) and all(each.union for each in enclosing),
        return_point=next((each.return_point for each in sets if each.return_point), None),
    )


def read_fence(path: Path, kind: Kind | None = None) -> ZoneSet:
    """One file, which may hold no zones. `kind` is for zones whose kind it does not give."""
    with naming(path):
        found = _parse(read_bytes(path), kind)
    return replace(found, warnings=tuple(f"{path}: {warning}" for warning in found.warnings))


def _parse(data: bytes, kind: Kind | None) -> ZoneSet:
    if data.startswith(b"PK\x03\x04") or _XML_START.match(data):
        # The XML parser is slow to load, and no other format needs it.
        from geofence_guard.formats.fences.kml import parse_kml
        from geofence_guard.formats.fences.markup import parse_xml, unpack_kmz

        return parse_kml(map(parse_xml, unpack_kmz(data) if data[:2] == b"PK" else [data]), kind)
    text = decode(data)
    if is_wpl(text):
        return zones_from_items(parse_wpl(text), kind)
    if is_list(text):
        return parse_list(text, kind)
    document = parse_document(text)
    keys = mapping(document, "the file").keys() if isinstance(document, dict) else set()
    if keys & {"geofence", "filetype"}:
        return parse_plan_fence(document, kind)
    if keys & {"features", "uaszonelist", "geometry", "type"} or isinstance(document, list):
        return parse_geojson(document, kind)
    if keys:
        return parse_fence(document, kind)
    raise InputError(f"it is {'not a fence' if document else 'empty'}; give one of {_FORMATS}")
