"""The monitor's parameters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BoundingSettings:
    pass
