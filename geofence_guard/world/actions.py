"""What the supervisor can ask of a vehicle."""

from enum import Enum
from typing import NamedTuple

from geofence_guard.world.vectors import Vec


class Action(Enum):
    """In rising severity."""

    HOLD = "hold"
    RETURN = "return"
    DIVERT = "divert"
    LAND = "land"
    SURFACE = "surface"
    DISARM = "disarm"


class Order(NamedTuple):
    """The action in force. It is repeated, and carried out once per serial."""

    serial: int = 0
    action: Action | None = None
    """None when nothing is in force."""
    cause: str = ""
    route: tuple[Vec, ...] = ()
    """If given, the guard flies this itself in the setpoint mode, and then orders a landing."""
    resume: bool = False
    """With no action: go back to the mode that the last hold interrupted."""
    withheld: Action | None = None
    """With no action: what `cause` called for, had the autopilot's own failsafe not come first."""


class Demand(NamedTuple):
    action: Action
    cause: str


class Memory(NamedTuple):
    """What a supervisor that restarts in flight needs from the one before."""

    serial: int = 0
    order: Order = Order()
    demand: Demand | None = None
    overruled: tuple[str, ...] = ()
    mode: str = ""
    heard: tuple[str, ...] = ()
    gcs_lost: bool = False
    wetted: tuple[str, ...] = ()
