"""Each autopilot's flight modes: who steers in them, and which ones carry out an action."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from geofence_guard.world.actions import Action
from geofence_guard.world.state import Control, VehicleKind


class Firmware(Enum):
    """Numbered as MAV_AUTOPILOT."""

    ARDUPILOT = 3
    PX4 = 12


class Mode(NamedTuple):
    name: str
    number: int
    """HEARTBEAT.custom_mode."""
    control: Control


@dataclass(frozen=True, eq=False)
class ModeTable:
    firmware: Firmware
    kind: VehicleKind
    modes: tuple[Mode, ...]
    setpoint_mode: str
    responses: Mapping[Action, tuple[str, ...]]
    """The modes that carry out each action that the vehicle has, best first."""
    needs_position: frozenset[str]
    """Responses not to ask for while the position is in doubt."""

    @property
    def family(self) -> VehicleKind | Firmware:
        """What decides its parameters' names: ArduPilot has a set for each kind, and PX4 one."""
        return Firmware.PX4 if self.firmware is Firmware.PX4 else self.kind

    def find(self, mode: str | int) -> Mode:
        """By number, by name, or by MAVROS's `CMODE(21)` for a number that it cannot name."""
        if isinstance(mode, str) and mode.startswith("CMODE(") and mode[6:-1].isdecimal():
            mode = int(mode[6:-1])
        return self._index.get(mode) or Mode(str(mode), -1, Control.UNKNOWN)

    @cached_property
    def _index(self) -> dict[str | int, Mode]:
        return {key: mode for mode in self.modes for key in (mode.name, mode.number)}


def _modes(numbers: Mapping[Control, Mapping[str, int]]) -> tuple[Mode, ...]:
    return tuple(
        Mode(name, number, control)
        for control, named in numbers.items()
        for name, number in named.items()
    )


def _px4(main: int, sub: int = 0) -> int:
    return main << 16 | sub << 24


# fmt: off
COPTER = ModeTable(
    Firmware.ARDUPILOT, VehicleKind.COPTER,
    _modes({
        Control.SETPOINTS: {"GUIDED": 4, "GUIDED_NOGPS": 20},
        Control.PILOT: {
            "STABILIZE": 0, "ACRO": 1, "ALT_HOLD": 2, "LOITER": 5, "DRIFT": 11, "SPORT": 13,
            "FLIP": 14, "AUTOTUNE": 15, "POSHOLD": 16, "THROW": 18, "FLOWHOLD": 22, "ZIGZAG": 24,
            "SYSTEMID": 25, "TURTLE": 28,
        },
        Control.MISSION: {"AUTO": 3, "CIRCLE": 7, "AVOID_ADSB": 19, "FOLLOW": 23},
        Control.HOLD: {"BRAKE": 17},
        Control.RETURN: {"RTL": 6, "SMART_RTL": 21, "AUTO_RTL": 27},
        Control.LAND: {"LAND": 9, "AUTOROTATE": 26},
    }),
    "GUIDED",
    {Action.HOLD: ("BRAKE", "LOITER"), Action.RETURN: ("RTL",), Action.LAND: ("LAND",)},
    frozenset({"RTL", "LOITER"}),
)

SUB = ModeTable(
    Firmware.ARDUPILOT, VehicleKind.SUB,
    _modes({
        Control.SETPOINTS: {"GUIDED": 4},
        Control.PILOT: {
            "STABILIZE": 0, "ACRO": 1, "ALT_HOLD": 2, "POSHOLD": 16, "MANUAL": 19, "SURFTRAK": 21,
        },
        Control.MISSION: {"AUTO": 3, "CIRCLE": 7, "MOTOR_DETECT": 20},
        Control.LAND: {"SURFACE": 9},
    }),
    "GUIDED",
    # A sub has no brake. POSHOLD ignores setpoints and GUIDED ignores the sticks.
    {Action.HOLD: ("GUIDED", "POSHOLD", "ALT_HOLD"), Action.SURFACE: ("SURFACE",)},
    frozenset({"GUIDED", "POSHOLD"}),
)
SURFACING, AFLOAT = SUB.find("SURFACE"), SUB.find("ALT_HOLD")
"""ArduSub goes from the first to the second by itself, on reaching the surface."""

ROVER = ModeTable(
    Firmware.ARDUPILOT, VehicleKind.ROVER,
    _modes({
        Control.SETPOINTS: {"GUIDED": 15},
        Control.PILOT: {"MANUAL": 0, "ACRO": 1, "STEERING": 3, "SIMPLE": 7},
        Control.MISSION: {"FOLLOW": 6, "DOCK": 8, "CIRCLE": 9, "AUTO": 10},
        Control.HOLD: {"HOLD": 4, "LOITER": 5, "INITIALISING": 16},
        Control.RETURN: {"RTL": 11, "SMART_RTL": 12},
    }),
    "GUIDED",
    {Action.HOLD: ("HOLD", "LOITER"), Action.RETURN: ("RTL", "SMART_RTL")},
    frozenset({"LOITER", "RTL", "SMART_RTL"}),
)

BOAT = replace(ROVER, responses={**ROVER.responses, Action.HOLD: ("LOITER", "HOLD")})
"""A boat drifts in HOLD, which only stops its motors."""

PLANE = ModeTable(
    Firmware.ARDUPILOT, VehicleKind.PLANE,
    _modes({
        Control.SETPOINTS: {"GUIDED": 15},
        Control.PILOT: {
            "MANUAL": 0, "STABILIZE": 2, "TRAINING": 3, "ACRO": 4, "FBWA": 5, "FBWB": 6,
            "CRUISE": 7, "AUTOTUNE": 8, "QSTABILIZE": 17, "QHOVER": 18, "QLOITER": 19,
            "QAUTOTUNE": 22, "QACRO": 23,
        },
        Control.MISSION: {"AUTO": 10, "TAKEOFF": 13, "AVOID_ADSB": 14, "THERMAL": 24},
        Control.HOLD: {"CIRCLE": 1, "LOITER": 12, "INITIALISING": 16},
        Control.RETURN: {"RTL": 11, "QRTL": 21},
        Control.LAND: {"QLAND": 20, "LOITER_ALT_QLAND": 25, "AUTOLAND": 26},
    }),
    "GUIDED",
    {Action.HOLD: ("LOITER", "CIRCLE"), Action.RETURN: ("RTL",), Action.LAND: ("QLAND",)},
    frozenset({"LOITER", "RTL"}),
)

HOVERING_PLANE = replace(
    PLANE,
    responses={Action.HOLD: ("QLOITER",), Action.RETURN: ("QRTL",), Action.LAND: ("QLAND",)},
    needs_position=frozenset({"QLOITER", "QRTL"}),
)
"""A quadplane on its lift motors, which LOITER or RTL would send into forward flight."""

PX4 = ModeTable(
    Firmware.PX4, VehicleKind.COPTER,
    _modes({
        Control.SETPOINTS: {"OFFBOARD": _px4(6)},
        Control.PILOT: {
            "MANUAL": _px4(1), "ALTCTL": _px4(2), "POSCTL": _px4(3), "ACRO": _px4(5),
            "STABILIZED": _px4(7), "RATTITUDE": _px4(8),
        },
        Control.MISSION: {
            "AUTO.TAKEOFF": _px4(4, 2), "AUTO.MISSION": _px4(4, 4),
            "AUTO.FOLLOW_TARGET": _px4(4, 8),
        },
        Control.HOLD: {"AUTO.READY": _px4(4, 1), "AUTO.LOITER": _px4(4, 3)},
        Control.RETURN: {"AUTO.RTL": _px4(4, 5), "AUTO.RTGS": _px4(4, 7)},
        Control.LAND: {"AUTO.LAND": _px4(4, 6), "AUTO.PRECLAND": _px4(4, 9)},
    }),
    "OFFBOARD",
    {
        Action.HOLD: ("AUTO.LOITER", "POSCTL"), Action.RETURN: ("AUTO.RTL",),
        Action.LAND: ("AUTO.LAND",),
    },
    frozenset({"AUTO.RTL", "POSCTL"}),
)
# fmt: on

TABLES = (
    *(COPTER, SUB, ROVER, PLANE, PX4),
    *(replace(PX4, kind=kind) for kind in VehicleKind if kind is not PX4.kind),
)

SURFACE_BOAT = 11
KINDS = {
    **dict.fromkeys((2, 3, 4, 13, 14, 15, 29, 35, 43), VehicleKind.COPTER),
    **dict.fromkeys((1, *range(19, 26)), VehicleKind.PLANE),
    **dict.fromkeys((10, SURFACE_BOAT), VehicleKind.ROVER),
    12: VehicleKind.SUB,
}
"""By MAV_TYPE. A VTOL counts as a plane, since it cannot always stop."""


def table_for(firmware: Firmware, kind: VehicleKind) -> ModeTable:
    return next(each for each in TABLES if (each.firmware, each.kind) == (firmware, kind))


def identify(autopilot: int, vehicle_type: int) -> ModeTable | None:
    """The table for a heartbeat's `autopilot` and `type`, or None if the guard has none."""
    if vehicle_type not in KINDS or autopilot not in [each.value for each in Firmware]:
        return None
    table = table_for(Firmware(autopilot), KINDS[vehicle_type])
    return BOAT if table is ROVER and vehicle_type == SURFACE_BOAT else table
