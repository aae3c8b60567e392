"""What the guard says: events as they happen, and how each node is."""

from collections.abc import Sequence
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

    @staticmethod
    def worst(troubles: Sequence["Health"], otherwise: str) -> "Health":
        """Every trouble at the worst one's level, or all well."""
        if not troubles:
            return Health(Level.OK, otherwise)
        return Health(max(troubles).level, "; ".join(each.message for each in troubles))
