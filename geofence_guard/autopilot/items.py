"""A MAVLink mission item, the unit of missions, fences and rally lists alike."""

from typing import NamedTuple

from geofence_guard.world.zones import Datum

DATUM_OF_FRAME = {
    0: Datum.AMSL,
    3: Datum.HOME,
    5: Datum.AMSL,
    6: Datum.HOME,
    10: Datum.AGL,
    11: Datum.AGL,
}
"""The global members of MAV_FRAME."""


class Item(NamedTuple):
    seq: int
    frame: int
    command: int
    params: tuple[float, float, float, float]
    lat: float
    lon: float
    alt: float
