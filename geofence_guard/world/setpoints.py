"""Every kind of motion command, as one type."""

from enum import Enum
from typing import NamedTuple

from geofence_guard.world.vectors import ZERO, Quaternion, Vec


class Frame(Enum):
    SITE = "site"
    LOCAL = "local"
    """The autopilot's own east, north, up. Positions differ from the site's by `local_offset`."""
    BODY = "body"
    """Forward, left, up, turned by the yaw alone. A position is an offset from the vehicle."""


class Setpoint(NamedTuple):
    """Fields left as None are not commanded."""

    velocity: Vec | None = None
    position: Vec | None = None
    acceleration: Vec | None = None
    attitude: Quaternion | None = None
    thrust: float | None = None
    """0 to 1, with `attitude`."""
    yaw: float | None = None
    yaw_rate: float | None = None
    frame: Frame = Frame.SITE
    unchecked: str = ""
    """Names a form that was received but cannot be expressed here, and so must be refused."""


STOP = Setpoint(velocity=ZERO, yaw_rate=0.0)
