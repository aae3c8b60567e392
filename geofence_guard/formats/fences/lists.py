"""Plain lists of latitude and longitude: ArduPilot's old .fen and Mission Planner's .poly."""

import re

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import shown
from geofence_guard.formats.wpl import rows
from geofence_guard.world.drafting import MAX_VERTICES, Draft, Drafts, checked_origin
from geofence_guard.world.zones import Height, Kind, ZoneSet

_FIRST_ROW = re.compile(
    r'^[ \t"]*([-+]?\d+[.,]?\d*"?[\s,;]+"?[-+]?\d|rally\s+[-+]?\d)', re.I | re.M
)
_STRUCTURED = re.compile(r"^[^#/\n]*[:{\[]", re.MULTILINE)
_LATITUDE = ("lat", "latitude")
_LONGITUDE = ("lon", "lng", "long", "longitude")


def is_list(text: str) -> bool:
    first = _FIRST_ROW.search(text, 0, 4096)
    return first is not None and not _STRUCTURED.search(text, 0, first.start())


def parse_list(text: str, kind: Kind | None) -> ZoneSet:
    if text.count("\n") > MAX_VERTICES:
        raise InputError(f"it is over the limit of {MAX_VERTICES:,} vertices; simplify it")
    drafts = Drafts(kind)
    points: list[tuple[float, float]] = []
    lon_first = False
    for line, words in rows(text):
        first = words[0].lower()
        if first == "rally":
            lat, lon, height = _numbers(words[1:4], 3, line)
            drafts.add_rally_point("", lat, lon, Height(height))
        elif first in _LATITUDE + _LONGITUDE and not points:
            lon_first = first in _LONGITUDE
        else:
            lat, lon = _numbers(words, 2, line)[:: -1 if lon_first else 1]
            if not (abs(lat) <= 90 and abs(lon) <= 180):
                checked_origin(lat, lon, f"line {line}")
            points.append((lon, lat))
    # A .fen starts with a return point, so its ring closes on the second row and not the first.
    if len(points) > 4 and points[1] == points[-1] != points[0]:
        lon, lat = points.pop(0)
        drafts.notes = ZoneSet(return_point=checked_origin(lat, lon, "the return point"))
        kind = kind or Kind.INCLUSION
    if points:
        drafts.add(Draft("", kind, [[np.array(points)]]))
    return drafts.finish()


def _numbers(words: list[str], count: int, line: int) -> list[float]:
    try:
        if len(words) == count:
            return [float(word) for word in words]
    except ValueError:
        pass
    wanted = "a latitude and a longitude in degrees" + ", then a height" * (count == 3)
    raise InputError(f"line {line} must be {wanted}, not {shown(' '.join(words))}")
