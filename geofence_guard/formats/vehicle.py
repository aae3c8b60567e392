"""The vehicle file: battery, speeds, powers and clearances."""

from pathlib import Path
from typing import Any

from geofence_guard.contingency.aircraft import Aircraft, Rate
from geofence_guard.errors import InputError
from geofence_guard.formats.documents import flag, mapping, number, read_document
from geofence_guard.formats.files import naming

LIMITS = {
    "battery_wh": (0.1, 1e7),
    "reserve": (0, 100),
    "hover_power": (0.1, 1e7),
    "return_altitude": (0, 8000),
    "turn_radius": (0, 5000),
    "min_terrain_clearance": (0, 5000),
    "min_obstacle_clearance": (0, 5000),
}
PHASES = ("cruise", "climb", "descent")


def read_vehicle(path: Path) -> Aircraft:
    document = read_document(path)
    with naming(path):
        known = (*LIMITS, *PHASES, "return_descends", "name")
        given = mapping(document, "the vehicle", known, needed=("battery_wh", *PHASES))
        values: dict[str, Any] = {
            key: number(given[key], key, *limits) for key, limits in LIMITS.items() if key in given
        }
        if values.get("reserve", 0) >= 1:
            percent = values["reserve"]
            raise InputError(f"reserve is a share: for {percent:g}% write {percent / 100:g}")
        rates = {phase: _rate(given[phase], phase) for phase in PHASES}
        values.setdefault("hover_power", max(rate.power for rate in rates.values()))
        descends = flag(given.get("return_descends", False), "return_descends")
        values.update(rates, return_descends=descends)
        return Aircraft(**values)


def _rate(value: object, phase: str) -> Rate:
    rate = mapping(value, phase, Rate._fields, needed=Rate._fields)
    return Rate(
        number(rate["speed"], f"{phase}: speed", 0.01, 300),
        number(rate["power"], f"{phase}: power", 0, 1e7),
    )
