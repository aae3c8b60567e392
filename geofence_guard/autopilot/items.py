"""A MAVLink mission item, the unit of missions, fences and rally lists alike."""

from typing import NamedTuple

from geofence_guard.world.zones import Datum

# MAV_CMD.
WAYPOINT, LOITER_FOREVER, LOITER_TURNS, LOITER_TIME, RETURN, LAND, TAKEOFF = range(16, 23)
LOITER_TO_HEIGHT, SPLINE, VTOL_TAKEOFF, VTOL_LAND, DELAY, PLACE_PAYLOAD = 31, 82, 84, 85, 93, 94
JUMP, CHANGE_SPEED, SET_HOME, TAG, JUMP_TO_TAG = 177, 178, 179, 600, 601
LOITERS = (LOITER_FOREVER, LOITER_TURNS, LOITER_TIME, LOITER_TO_HEIGHT)
TAKEOFFS, LANDINGS = (TAKEOFF, VTOL_TAKEOFF), (LAND, VTOL_LAND)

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
