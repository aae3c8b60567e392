"""Dates, hours and schedules as fence files write them."""

import math
import re
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from typing import Any

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import choice, mapping, sequence, shown
from geofence_guard.formats.fences.values import given
from geofence_guard.world.schedule import DAY, DAY_NAMES, EVERY_DAY, WEEKDAYS, Window

SCHEDULE_KEYS = ("active_from", "active_until", "recurrence", "schedule")

_WINDOW_KEYS = ("from", "until", "days", "opens", "closes")
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?(?:\.0+)?\s*(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?"
_MOMENT = re.compile(rf"(\d{{4}})-(\d\d)-(\d\d)(?:[T ]{_CLOCK})?", re.IGNORECASE)
_RECURRENCES = {"daily": EVERY_DAY, "weekdays": WEEKDAYS}
_DAYS = {name: (day,) for day, name in enumerate(DAY_NAMES)} | {"any": EVERY_DAY} | _RECURRENCES


def parse_time(value: object, where: str) -> float:
    """An ISO 8601 date and time as Unix time. With no offset it is UTC."""
    found = _MOMENT.fullmatch(value.strip()) if isinstance(value, str) else None
    try:
        if not found:
            raise ValueError
        midnight = datetime(int(found[1]), int(found[2]), int(found[3]), tzinfo=timezone.utc)
        seconds, offset = _seconds(found.groups()[3:])
    except ValueError:
        example = "a time such as 2030-05-17T14:00:00Z"
        raise InputError(f"{where} must be {example}, not {shown(value)}") from None
    return midnight.timestamp() + seconds - offset


def _clock(value: object, where: str) -> tuple[float, float]:
    """Seconds after midnight, and the offset from UTC."""
    found = re.fullmatch(_CLOCK, value.strip(), re.IGNORECASE) if isinstance(value, str) else None
    try:
        if not found:
            raise ValueError
        return _seconds(found.groups())
    except ValueError:
        raise InputError(f"{where} must be a time such as 14:00Z, not {shown(value)}") from None


def _seconds(parts: tuple[Any, ...]) -> tuple[float, float]:
    hour, minute, second, ahead, ahead_minutes = (float(n or 0) for n in parts[:3] + parts[4:])
    seconds, offset = hour * 3600 + minute * 60 + second, ahead * 3600 + ahead_minutes * 60
    if seconds > DAY or minute > 59 or second > 60 or offset >= DAY:
        raise ValueError
    return seconds, -offset if parts[3] == "-" else offset


def period(start: object, end: object, where: str) -> Window:
    """Either end may be open. An end with no time of day includes that day."""
    first = parse_time(start, f"{where}: its start") if given(start) else -math.inf
    last = parse_time(end, f"{where}: its end") if given(end) else math.inf
    if isinstance(end, str) and ":" not in end:
        last += DAY
    if last < first:
        raise InputError(f"{where} ends at {end}, before it starts at {start}; correct one of them")
    return Window(first, last)


def with_hours(window: Window, days: object, opens: object, closes: object, where: str) -> Window:
    """Narrow a period to some days of the week and some hours of the day."""
    names = [days] if isinstance(days, str) else sequence(days, f"{where}: its days")
    chosen = {day for name in names for day in choice(name, f"{where}: a day", _DAYS)}
    start, offset = _clock(opens, f"{where}: its opening") if given(opens) else (0.0, 0.0)
    end, end_offset = _clock(closes, f"{where}: its closing") if given(closes) else (DAY, offset)
    return window._replace(
        days=tuple(sorted(chosen)) or EVERY_DAY,
        opens=start,
        closes=(end + offset - end_offset) % DAY or DAY,
        utc_offset=offset,
    )


def windows_of(keys: Mapping[str, Any], where: str) -> tuple[Window, ...]:
    """From the `SCHEDULE_KEYS` of a zone in our YAML, GeoJSON or KML."""
    start, end, recurrence, schedule = map(keys.get, SCHEDULE_KEYS)
    windows = []
    if given(recurrence):
        windows.append(_recurring(start, end, recurrence, where))
    elif given(start) or given(end):
        windows.append(period(start, end, where))
    for entry in sequence(schedule, f"{where}: schedule"):
        window = mapping(entry, f"{where}: schedule", _WINDOW_KEYS)
        first, last, days, opens, closes = map(window.get, _WINDOW_KEYS)
        windows.append(with_hours(period(first, last, where), days, opens, closes, where))
    return tuple(windows)


def _recurring(start: object, end: object, recurrence: object, where: str) -> Window:
    """Only the times of day count, as in the geofence-geojson.v1 schema that these keys follow."""
    days = choice(recurrence, f"{where}: recurrence", _RECURRENCES)
    opens, closes = (
        re.sub(r"^\s*\d{4}-\d\d-\d\d[Tt ]?", "", time) if isinstance(time, str) else time
        for time in (start, end)
    )
    return with_hours(Window(), None, opens, closes, where)._replace(days=days)


def schedule_keys(windows: tuple[Window, ...]) -> dict[str, Any]:
    """What `windows_of` reads back as the same windows."""
    if len(windows) == 1 and not windows[0].recurs:
        return {f"active_{key}": text for key, text in _entry(windows[0]).items()}
    return {"schedule": [_entry(window) for window in windows]} if windows else {}


def _entry(window: Window) -> dict[str, Any]:
    epoch = datetime(1970, 1, 1, tzinfo=timezone.utc)
    latest = datetime.max.replace(microsecond=0, tzinfo=timezone.utc).timestamp()
    entry: dict[str, Any] = {
        key: (epoch + timedelta(seconds=time)).isoformat().replace("+00:00", "Z")
        for key, time in (("from", window.start), ("until", window.end))
        if -62e9 < time <= latest
    }
    if window.recurs:
        clock = timezone(timedelta(seconds=window.utc_offset))
        entry["days"] = [DAY_NAMES[day] for day in window.days]
        for key, seconds in (("opens", window.opens), ("closes", window.closes)):
            time = (epoch + timedelta(seconds=seconds)).replace(tzinfo=clock).timetz()
            entry[key] = time.isoformat().replace("+00:00", "Z")
    return entry
