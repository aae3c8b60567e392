"""The parameters of the way-home check in flight."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WayHomeSettings:
    pass
