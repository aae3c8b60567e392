"""What the fault finder hands to the arbiter."""

import math
from enum import Enum, auto
from typing import NamedTuple

from geofence_guard.world.actions import Action
from geofence_guard.world.state import Control, Phase, VehicleState
from geofence_guard.world.vectors import Vec

JOURNEYS = (Action.RETURN, Action.DIVERT)


class Fault(NamedTuple):
    detail: str
    acts: bool = True
    """False where the circumstances call for no more than a warning."""
    early: bool = False
    """It has not lasted long enough to act, but keeps alive an episode that already does."""
    places: tuple[str, ...] = ()
    """The probes that have it. When it spreads to another, it counts as new."""


class Trust(Enum):
    GOOD = auto()
    DOUBTFUL = auto()
    """Not believed just now, but not for long enough to be lost."""
    NONE = auto()


class Ways(NamedTuple):
    """How the vehicle could get down. Until anything is known, the autopilot's return is open."""

    direct_open: bool = True
    detour: tuple[Vec, ...] = ()
    divert: tuple[Vec, ...] = ()
    closing_in: float = math.inf
    """Seconds until the last of them closes."""
    why: str = ""
    known: bool = False
    divert_name: str = ""


class Situation(NamedTuple):
    vehicle: VehicleState
    faults: dict[str, Fault]
    """By cause."""
    under_way: bool = True
    trust: Trust = Trust.GOOD
    position: Vec = (0.0, 0.0, 0.0)
    at_rest: bool = True
    ways: Ways = Ways()
    can_fly_routes: bool = True
    """It can stop, and the planner and the monitor are both alive."""
    attended: bool = True
    """False when the ground link is lost and there is no RC, so that no person can act."""
    limited: bool = False
    """The monitor is changing the setpoints, as it does to brake for a fence."""

    @property
    def landing(self) -> bool:
        return self.vehicle.control is Control.LAND or self.vehicle.phase is Phase.LANDING
