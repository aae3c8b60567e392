"""What is known about the vehicle."""

import math
from enum import Enum
from typing import NamedTuple

from geofence_guard.world.actions import Action
from geofence_guard.world.vectors import LEVEL, ZERO, Quaternion, Vec, is_finite

GROUND_STATION = 6
"""MAV_TYPE_GCS."""


class Motion(NamedTuple):
    """One odometry sample, all in the site frame."""

    stamp: float
    position: Vec
    velocity: Vec = ZERO
    attitude: Quaternion = LEVEL
    uncertainty: float = 0.0
    """One standard deviation of the horizontal position; infinite when only height is known."""

    @property
    def valid(self) -> bool:
        """False for NaN, and for a place or a speed that no vehicle has."""
        possible = math.hypot(*self.position) < 1e8 and math.hypot(*self.velocity) < 1e4
        return possible and is_finite(self.attitude)

    @property
    def located(self) -> bool:
        """False for a vehicle that knows only its height, such as a sub with no DVL."""
        return self.uncertainty < math.inf


class VehicleKind(Enum):
    COPTER = "copter"
    SUB = "sub"
    ROVER = "rover"
    PLANE = "plane"


class Control(Enum):
    """Who steers in the autopilot's present mode."""

    SETPOINTS = "setpoints"
    PILOT = "pilot"
    MISSION = "mission"
    HOLD = "hold"
    RETURN = "return"
    LAND = "land"
    """Landing, or surfacing."""
    UNKNOWN = "unknown"


class Phase(Enum):
    """A sub or a rover is under way whenever it is armed."""

    GROUND = "ground"
    TAKEOFF = "takeoff"
    UNDER_WAY = "under_way"
    LANDING = "landing"
    UNKNOWN = "unknown"


class Link(Enum):
    NEVER_HEARD = "never_heard"
    UP = "up"
    LOST = "lost"


class VehicleState(NamedTuple):
    """Sent on every change, and at least five times a second."""

    kind: VehicleKind = VehicleKind.COPTER
    connected: bool = True
    """While false, the other fields keep their last known values."""
    armed: bool = True
    mode: str = "GUIDED"
    control: Control = Control.SETPOINTS
    phase: Phase = Phase.UNDER_WAY
    position_ok: bool = True
    rc: Link = Link.NEVER_HEARD
    rc_channels: tuple[int, ...] = ()
    own_failsafe: bool = False
    """The autopilot reports a failsafe of its own."""
    own_leak_alarm: bool = False
    obeying: Action | None = None
    """The action for which the guard set the present mode; None once someone else changes it."""
    local_offset: Vec = ZERO
    """The site position less the autopilot's local position, where the vehicle is now."""

    @property
    def needs_rc(self) -> bool:
        """It is in a stick mode. A sub's sticks come down the tether instead."""
        return self.control is Control.PILOT and self.kind is not VehicleKind.SUB


class Battery(NamedTuple):
    level: float
    """0 to 1, or NaN when unknown."""
    voltage: float = math.nan
    pack: str = ""


class Heartbeat(NamedTuple):
    """A MAVLink heartbeat from anyone but the autopilot."""

    system: int = 255
    component: int = 190
    type: int = GROUND_STATION
