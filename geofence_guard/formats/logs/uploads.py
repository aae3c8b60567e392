"""The fence that a log shows on the autopilot."""

from collections.abc import Iterable

from geofence_guard.autopilot.fence_items import zones_from_items
from geofence_guard.autopilot.items import Item
from geofence_guard.errors import InputError
from geofence_guard.formats.logs.model import FlightLog


def set_fence(log: FlightLog, t: float, items: Iterable[Item]) -> None:
    try:
        log.zones.set(t, zones_from_items(items))
    except InputError as error:
        log.notes.append(f"The fence logged at {t:.1f} s was not used: {error}.")
