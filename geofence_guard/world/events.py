"""What the guard says: events as they happen, and how each node is."""

from enum import IntEnum
from typing import NamedTuple


class Level(IntEnum):
    """Numbered as in diagnostic_msgs."""

    OK = 0
    WARN = 1
    ERROR = 2


class Event(NamedTuple):
    t: float
    source: str
    kind: str
    message: str
    level: Level = Level.OK


class Health(NamedTuple):
    level: Level
    message: str
