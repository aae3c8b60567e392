"""The guard's vehicle parameters, from the autopilot's own."""

from collections.abc import Mapping
from typing import Any

from geofence_guard.autopilot.modes import Firmware, ModeTable
from geofence_guard.world.settings import declarations
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vehicle import VehicleSettings

Values = Mapping[str, float]
"""The autopilot's parameters, by name."""
Sources = Mapping[str, Mapping[str, float]]
"""For each limit, the parameters that bound it and their units. The least one present counts."""

CENTI = 0.01
# ArduPilot 4.7 renamed most of these when it moved to metres and degrees.
_THRUSTERS: Sources = {
    "acceleration": {"WPNAV_ACCEL": CENTI, "WP_ACC": 1},
    "jerk": {"PSC_JERK_XY": 1, "PSC_JERK_NE": 1, "PSC_NE_JERK": 1},
    "vertical_acceleration": {"WPNAV_ACCEL_Z": CENTI, "WP_ACC_Z": 1},
    "vertical_jerk": {"PSC_JERK_Z": 1, "PSC_JERK_D": 1, "PSC_D_JERK": 1},
    "max_tilt": {"ANGLE_MAX": CENTI, "ATC_ANGLE_MAX": 1, "PSC_ANGLE_MAX": 1},
    "autopilot_speed": {"WPNAV_SPEED": CENTI, "WP_SPD": 1},
    "autopilot_climb_speed": {"WPNAV_SPEED_UP": CENTI, "WP_SPD_UP": 1},
    "autopilot_descent_speed": {"WPNAV_SPEED_DN": CENTI, "WP_SPD_DN": 1},
}
_ARDUPILOT: Mapping[VehicleKind, Sources] = {
    VehicleKind.COPTER: {
        **_THRUSTERS,
        "hover_thrust": {"MOT_THST_HOVER": 1},
        "return_altitude": {"RTL_ALT": CENTI, "RTL_ALT_M": 1},
    },
    VehicleKind.SUB: {
        **_THRUSTERS,
        "vertical_acceleration": {
            **_THRUSTERS["vertical_acceleration"],
            "PILOT_ACCEL_Z": CENTI,
            "PILOT_ACC_Z": 1,
        },
    },
    VehicleKind.ROVER: {
        "acceleration": {"ATC_ACCEL_MAX": 1, "ATC_DECEL_MAX": 1},
        "hold_braking": {"ATC_ACCEL_MAX": 1, "ATC_DECEL_MAX": 1},
        "autopilot_speed": {"WP_SPEED": 1},
    },
    VehicleKind.PLANE: {
        "autopilot_speed": {"AIRSPEED_CRUISE": 1, "TRIM_ARSPD_CM": CENTI},
        "return_altitude": {"RTL_ALTITUDE": 1, "ALT_HOLD_RTL": CENTI},
    },
}
_PX4: Sources = {
    "acceleration": {"MPC_ACC_HOR": 1},
    "hold_braking": {"MPC_ACC_HOR": 1},
    "jerk": {"MPC_JERK_AUTO": 1},
    "vertical_acceleration": {"MPC_ACC_UP_MAX": 1, "MPC_ACC_DOWN_MAX": 1},
    "vertical_jerk": {"MPC_JERK_AUTO": 1},
    "max_tilt": {"MPC_TILTMAX_AIR": 1},
    "hover_thrust": {"MPC_THR_HOVER": 1},
    "autopilot_speed": {"MPC_XY_CRUISE": 1},
    "autopilot_climb_speed": {"MPC_Z_VEL_MAX_UP": 1},
    "autopilot_descent_speed": {"MPC_Z_VEL_MAX_DN": 1},
    "return_altitude": {"RTL_RETURN_ALT": 1},
}
_ZERO_IS_A_VALUE = ("RTL_ALT", "RTL_ALT_M", "RTL_RETURN_ALT")
"""In the others, zero means "use another parameter"."""

GROUND_STATION_IDS = ("MAV_GCS_SYSID", "SYSID_MYGCS")
THRUST_IS_THRUST = 8
"""A bit of GUID_OPTIONS."""
PLANS_AROUND_FENCES = (1, 2, 3)
"""Values of OA_TYPE."""

BATTERY_FAILSAFES = ("BATT_FS_LOW_ACT", "BATT_FS_CRT_ACT")
_RETURNS: Mapping[VehicleKind | Firmware, Mapping[str, tuple[int, ...]]] = {
    VehicleKind.COPTER: {
        "FS_THR_ENABLE": (1, 2, 4, 6),
        "FS_GCS_ENABLE": (1, 2, 3, 6),
        "FENCE_ACTION": (1, 3),
        **dict.fromkeys(BATTERY_FAILSAFES, (2, 3, 6)),
    },
    VehicleKind.SUB: {},
    VehicleKind.ROVER: dict.fromkeys(("FS_ACTION", "FENCE_ACTION", *BATTERY_FAILSAFES), (1, 3)),
    VehicleKind.PLANE: {
        "FS_LONG_ACTN": (0, 1),
        **dict.fromkeys(("FENCE_ACTION", *BATTERY_FAILSAFES), (1,)),
    },
    Firmware.PX4: {
        "NAV_RCL_ACT": (2,),
        "NAV_DLL_ACT": (2,),
        "COM_LOW_BAT_ACT": (1, 3),
        "GF_ACTION": (3,),
    },
}
"""The values with which each failsafe flies straight home."""

NAMES = frozenset(
    {name for table in (*_ARDUPILOT.values(), _PX4) for units in table.values() for name in units}
    | {name for table in _RETURNS.values() for name in table}
    | {*GROUND_STATION_IDS, "GUID_OPTIONS", "OA_TYPE", "FENCE_ENABLE"}
)


def _sources(table: ModeTable) -> Sources:
    return _PX4 if table.firmware is Firmware.PX4 else _ARDUPILOT[table.kind]


def read_limits(table: ModeTable, values: Values) -> dict[str, Any]:
    """Only what `values` shows. A limit beyond the guard's range is taken at the range's end."""
    limits: dict[str, Any] = {"vehicle": table.kind.value}
    ranges = {each.name: each for each in declarations(VehicleSettings)}
    for limit, units in _sources(table).items():
        bounds = [
            values[name] * unit
            for name, unit in units.items()
            if values.get(name, -1) > 0 or (values.get(name) == 0 and name in _ZERO_IS_A_VALUE)
        ]
        if bounds:
            within = min(max(min(bounds), ranges[limit].low), ranges[limit].high)
            limits[limit] = round(float(within), 4)
    if table.firmware is Firmware.PX4:
        limits["thrust_is_climb_rate"] = False
    elif "GUID_OPTIONS" in values:
        limits["thrust_is_climb_rate"] = not int(values["GUID_OPTIONS"]) & THRUST_IS_THRUST
    for name in GROUND_STATION_IDS:
        if 1 <= values.get(name, 0) <= 255:
            limits["gcs_system"] = int(values[name])
    if values:
        limits["autopilot_returns_straight"] = _returns_straight(table, values)
    return limits


def unread_limits(table: ModeTable, values: Values) -> list[str]:
    """The limits that the autopilot should have had a parameter for."""
    return [limit for limit, units in _sources(table).items() if not units.keys() & values.keys()]


def _returns_straight(table: ModeTable, values: Values) -> bool:
    return values.get("OA_TYPE") not in PLANS_AROUND_FENCES and any(
        values.get(name) in returning and (name != "FENCE_ACTION" or values.get("FENCE_ENABLE"))
        for name, returning in _RETURNS[table.family].items()
    )
