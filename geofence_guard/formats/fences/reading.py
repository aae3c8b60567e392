"""Tells fence formats apart by their content, and joins several files into one fence."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from geofence_guard.autopilot.fence_items import zones_from_items
from geofence_guard.errors import InputError
from geofence_guard.formats.documents import mapping, parse_document
from geofence_guard.formats.fences.native import parse_fence
from geofence_guard.formats.fences.plan import parse_plan_fence
from geofence_guard.formats.files import decode, naming, read_bytes
from geofence_guard.formats.wpl import is_wpl, parse_wpl
from geofence_guard.world.zones import Kind, ZoneSet

Paths = Iterable[Path | str]


def read_fences(fence: Paths = (), keep_in: Paths = (), keep_out: Paths = ()) -> ZoneSet:
    """Everything in the files. No files give no zones; files with no zones are refused."""
    groups = ((fence, None), (keep_in, Kind.INCLUSION), (keep_out, Kind.EXCLUSION))
    files = dict.fromkeys((Path(p).expanduser(), kind) for paths, kind in groups for p in paths)
    read = [(path, read_fence(path, kind)) for path, kind in files]
    if read and not any(each.zones for _, each in read):
        path, only = read[0]
        held = "only rally points and no zones" if only.rally_points else "no zones"
        raise InputError(f"{path}: it holds {held}; give a file with a fence in it")
    return joined(read)


def joined(read: list[tuple[Path, ZoneSet]]) -> ZoneSet:
    """One fence from several files. A name that two of them use gains its file's."""
    uses = Counter(name for _, each in read for name in {zone.name for zone in each.zones})
    sets = [each for _, each in read]
    enclosing = [each for each in sets if any(z.kind is Kind.INCLUSION for z in each.zones)]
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
    text = decode(data)
    if is_wpl(text):
        return zones_from_items(parse_wpl(text), kind)
    document = parse_document(text)
    keys = mapping(document, "the fence")
    if keys.keys() & {"geofence", "filetype"}:
        return parse_plan_fence(document, kind)
    return parse_fence(document, kind)
