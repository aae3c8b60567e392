"""The policy: one row for each cause."""

from dataclasses import dataclass, fields
from enum import Enum
from typing import cast

from geofence_guard.errors import InputError
from geofence_guard.world.settings import setting


class Response(Enum):
    WARN = "warn"
    HOLD = "hold"
    RETURN = "return"
    LAND = "land"
    SURFACE = "surface"
    DISARM = "disarm"


class Clears(Enum):
    WHEN_GONE = "when_gone"
    """A hold ends by itself, and the mode that it interrupted comes back."""
    ON_MODE_CHANGE = "on_mode_change"
    """The action stands until someone changes the mode."""
    ON_DISARM = "on_disarm"
    """So does the action, and the cause counts as present for the rest of the flight."""


class Source(Enum):
    GCS = "gcs"
    RC = "rc"
    BATTERY = "battery"
    POSITION = "position"
    FENCE_CHECKER = "fence_checker"
    BOUNDING_MONITOR = "bounding_monitor"
    BENDY_RULER = "bendy_ruler"
    LEAK_DEBOUNCE = "leak_debounce"


@dataclass(frozen=True)
class Row:
    action: Response = setting(Response.WARN, "What to do.")
    clears: Clears = setting(Clears.ON_MODE_CHANGE, "When it ends.")
    takeover: bool = setting(True, "A pilot's mode change overrules it.")
    land_after: float = setting(
        0.0, "Seconds until a hold becomes a landing; 0 for never.", 0, 3600
    )


@dataclass(frozen=True)
class TimedRow(Row):
    timeout: float = setting(0.0, "Seconds that it must last.", 0, 3600)


@dataclass(frozen=True)
class BatteryRow(Row):
    level: float = setting(0.0, "The share of charge at or below which it begins.", 0, 1)


@dataclass(frozen=True)
class LeadRow(Row):
    lead: float = setting(0.0, "Seconds before the last way home closes.", 0, 3600)


@dataclass(frozen=True)
class Policy:
    """Of two causes with the same action, the earlier here is the one named."""

    leak: Row = setting(Row(Response.SURFACE, Clears.ON_DISARM), "A debounced leak.")
    battery_critical: BatteryRow = setting(
        BatteryRow(Response.LAND, Clears.ON_DISARM, level=0.1), "The emptiest pack is critical."
    )
    battery_low: BatteryRow = setting(
        BatteryRow(Response.RETURN, Clears.ON_DISARM, level=0.25), "The emptiest pack is low."
    )
    position_loss: TimedRow = setting(
        TimedRow(Response.HOLD, land_after=10.0, timeout=1.0),
        "The position is silent, invalid, disowned by the autopilot, or has jumped.",
    )
    node_loss: TimedRow = setting(
        TimedRow(Response.HOLD, land_after=10.0, timeout=1.5), "A guard node is dead or silent."
    )
    fence_breach: TimedRow = setting(
        TimedRow(Response.RETURN, timeout=0.25), "The vehicle is outside the fence."
    )
    gcs_loss: Row = setting(
        Row(Response.RETURN), "No ground station heartbeat for `link_timeout` seconds."
    )
    rc_loss: TimedRow = setting(TimedRow(), "The autopilot reports no RC.")
    autopilot_loss: TimedRow = setting(
        TimedRow(timeout=0.8), "The autopilot, MAVROS or the bridge is silent."
    )
    way_home: LeadRow = setting(LeadRow(Response.RETURN, lead=15.0), "The way home is closing.")
    way_home_warning: LeadRow = setting(LeadRow(lead=60.0), "The way home will close soon.")
    return_blocked: Row = setting(
        Row(Response.RETURN), "The autopilot is returning along a blocked line."
    )
    predicted_breach: Row = setting(
        Row(Response.HOLD, Clears.WHEN_GONE), "Only a hold begun now avoids a breach."
    )
    commander_silent: TimedRow = setting(
        TimedRow(Response.HOLD, Clears.WHEN_GONE), "Setpoints stopped while asking for motion."
    )
    probe_fault: Row = setting(Row(), "A leak probe is silent, or failed the wet test.")

    def __post_init__(self) -> None:
        if self.battery_critical.level > self.battery_low.level:
            raise InputError("failsafe.battery_critical.level is above failsafe.battery_low.level")

    def __getitem__(self, cause: str) -> Row:
        return cast(Row, getattr(self, cause))


CAUSES = tuple(each.name for each in fields(Policy))


@dataclass(frozen=True)
class FailsafeSettings:
    failsafe: Policy = setting(Policy(), "The policy.")
    link_timeout: float = setting(5.0, "Seconds of silence that lose the ground link.", 0.1, 3600)
    gcs_system: int = setting(255, "The ground station's MAVLink system id.", 1, 255)
    gcs_component: int = setting(0, "Its component id; 0 to work it out.", 0, 255)
    required: tuple[Source, ...] = setting((), "Sources that count as lost even if never heard.")
    autopilot_returns_straight: bool = setting(
        False, "One of the autopilot's own failsafes flies straight home."
    )
