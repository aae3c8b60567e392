"""What the guard's nodes tell each other."""

import math
from enum import Enum
from typing import NamedTuple

from geofence_guard.world.events import Level


class FenceReport(NamedTuple):
    status: str
    """ok, margin, breach or unknown."""
    distance: float = math.nan
    zone: str = ""
    time_to_breach: float = math.inf


class Commander(Enum):
    """Whose setpoints the monitor is passing on."""

    NOBODY = "nobody"
    STACK = "stack"
    PLANNER = "planner"


class MonitorReport(NamedTuple):
    """Sent on every change, and at least twice a second."""

    commander: Commander = Commander.NOBODY
    commander_silent: bool = False
    """The last command expired while it still asked for motion, and none has come since."""
    limiting: bool = False
    predicted_breach: str = ""
    """In a mode that takes no setpoints: the zone that only a hold begun now still avoids."""
    enabled: bool = True
    """False while the pilot has switched fence protection off."""


class LeakReport(NamedTuple):
    """The probes in each state."""

    leaking: tuple[str, ...] = ()
    silent: tuple[str, ...] = ()
    noisy: tuple[str, ...] = ()


class NodeReport(NamedTuple):
    node: str
    level: Level
    message: str
