"""A zone's kind, heights and times as the flat properties that GeoJSON and KML both carry."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import choice, number
from geofence_guard.formats.fences.times import schedule_keys, windows_of
from geofence_guard.formats.fences.values import DATUMS, KINDS, UNITS, given, label
from geofence_guard.world.drafting import Draft, Drafts, checked_origin
from geofence_guard.world.site import Origin
from geofence_guard.world.zones import Datum, Height, Kind, Zone, ZoneSet

_HEIGHT_KEY = re.compile(rf"(floor|ceiling|height)(?:_({'|'.join(DATUMS)}))?_({'|'.join(UNITS)})")
_WORD = "(alt(itude)?|height)"
_TAIL = f"({_WORD}|limit|level)?(a[gm]s?l|msl|home|ellipsoid|m|met(re|er)s|ft|feet){{0,2}}"
_MEANT_AS = {
    "floor": re.compile(f"(floor|lower|min(imum)?{_WORD}|{_WORD}min|max(imum)?depth){_TAIL}"),
    "ceiling": re.compile(f"(ceil+ing|upper|max(imum)?{_WORD}|{_WORD}(max|limit)){_TAIL}"),
}
"""The letters of keys that users write for a height, but without both its datum and its unit."""
_KIND_WORDS = {Kind.INCLUSION: "required", Kind.EXCLUSION: "forbidden"}
_RALLY, _RETURN = "rally", "return_point"


def draft_of(properties: Mapping[str, Any], name: str, where: str, drafts: Drafts) -> Draft:
    """A draft that still lacks its shape. `properties` has its keys in lower case."""
    # Other software uses `kind` for its own ends, and a word that is not ours says nothing.
    kind = KINDS.get(_kind_word(properties))
    heights = _heights(properties, where)
    unread = [key for key, value in properties.items() if given(value)]
    for side, pattern in _MEANT_AS.items():
        meant = (key for key in unread if pattern.fullmatch(re.sub("[^a-z]", "", key)))
        if side not in heights and (key := next(meant, None)):
            vague = f"{where}: '{key}' does not say both its datum and its unit"
            if (kind or drafts.kind) is Kind.INCLUSION:
                raise InputError(
                    f"{vague}; name a {side} {side}_m (above sea level), {side}_home_m or"
                    f" {side}_agl_m"
                )
            drafts.warnings.append(f"{vague}, so the zone is taken to have no {side}")
    windows = windows_of(properties, where)
    return Draft(name, kind, (), heights.get("floor"), heights.get("ceiling"), windows)


def took_point(properties: Mapping[str, Any], name: str, point: Origin, drafts: Drafts) -> bool:
    """Add a rally point or a return point, if that is what the properties describe."""
    kind, where = _kind_word(properties), f"point '{name}'"
    if kind == _RALLY:
        drafts.add_rally_point(name, *point, _heights(properties, where).get("height", Height(0.0)))
    elif kind == _RETURN:
        drafts.notes = replace(drafts.notes, return_point=checked_origin(*point, where))
    return kind in (_RALLY, _RETURN)


def _kind_word(properties: Mapping[str, Any]) -> str:
    return label(properties.get("kind")).strip().lower()


def _heights(properties: Mapping[str, Any], where: str) -> dict[str, Height]:
    heights = {}
    for key, value in properties.items():
        if given(value) and (found := _HEIGHT_KEY.fullmatch(key)):
            datum = choice(found[2] or properties.get("datum") or "amsl", f"{where}: datum", DATUMS)
            metres = number(value, f"{where}: {key}", -1e6, 1e6) * UNITS[found[3]]
            heights[found[1]] = Height(round(metres, 9), datum)
    return heights


def zone_properties(zone: Zone) -> dict[str, Any]:
    heights = _height_properties("floor", zone.floor) | _height_properties("ceiling", zone.ceiling)
    return {"kind": _KIND_WORDS[zone.kind], **heights, **schedule_keys(zone.windows)}


def points_with_properties(zones: ZoneSet) -> Iterator[tuple[str, Origin, dict[str, Any]]]:
    for name, lat, lon, height in zones.rally_points:
        yield name, Origin(lat, lon), {"kind": _RALLY, **_height_properties("height", height)}
    if zones.return_point:
        yield "return point", zones.return_point, {"kind": _RETURN}


def _height_properties(key: str, height: Height | None) -> dict[str, float]:
    if height is None:
        return {}
    datum = "" if height.datum is Datum.AMSL else f"_{height.datum.value}"
    return {f"{key}{datum}_m": height.metres}
