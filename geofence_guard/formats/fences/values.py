"""The words, coordinates and heights that several fence formats share."""

from typing import Any

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import choice, number, numbers, sequence, shown
from geofence_guard.world.site import Floats
from geofence_guard.world.zones import Datum, Height, Kind

KINDS = {
    **dict.fromkeys(("inclusion", "required", "keep-in", "keep_in"), Kind.INCLUSION),
    **dict.fromkeys(("exclusion", "forbidden", "keep-out", "keep_out"), Kind.EXCLUSION),
}
DATUMS = {datum.value: datum for datum in Datum} | {"msl": Datum.AMSL, "wgs84": Datum.ELLIPSOID}
UNITS = {"m": 1.0, "ft": 0.3048}


def given(value: object) -> bool:
    return value is not None and value != ""


def label(value: object) -> str:
    """A name, which may have been typed as a number."""
    return str(value) if isinstance(value, str | int | float) else ""


def kind_of(value: object, where: str) -> Kind | None:
    return choice(value, f"{where}: kind", KINDS) if given(value) else None


def ring_of(value: Any, where: str) -> Floats:
    """The first two numbers of each point in a list."""
    points = sequence(value, where)
    try:
        ring = np.array(points)
    except ValueError:
        ring = np.empty(0)
    if ring.ndim != 2 or not 2 <= ring.shape[1] <= 4 or ring.dtype.kind not in "if":
        rows = [numbers(row, f"{where}: vertex {n}", 2, 3)[:2] for n, row in enumerate(points, 1)]
        ring = np.array(rows).reshape(-1, 2)
    return ring[:, :2].astype(float)


def height_of(value: object, where: str, datum: Datum, unit: float = 1.0) -> Height | None:
    """A number, or text such as `400 ft agl` that overrides the unit and the datum."""
    if not given(value):
        return None
    if isinstance(value, str):
        size = value.lower().rstrip("abcdefghijklmnopqrstuvwxyz ")
        for word in value[len(size) :].lower().split():
            if word not in UNITS and word not in DATUMS:
                raise InputError(f"{where} must be like 120 or '400 ft agl', not {shown(value)}")
            unit, datum = UNITS.get(word, unit), DATUMS.get(word, datum)
        value = size
    return Height(round(number(value, where, -1e6, 1e6) * unit, 9), datum)


def is_closed(line: Floats) -> bool:
    """Whether a line of degrees ends where it began, and so bounds an area."""
    return len(line) > 3 and bool(np.abs(line[0, :2] - line[-1, :2]).max() < 1e-6)


def left_out(names: list[str], what: str) -> list[str]:
    """One warning for any number of things that were not used."""
    listed = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return [f"left out {what}: {listed}"] if names else []


def height_text(height: Height) -> str:
    """What `height_of` reads back as the same height."""
    return f"{height.metres:.12g} m {height.datum.value}"
