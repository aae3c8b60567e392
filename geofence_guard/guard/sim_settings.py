"""The built-in vehicle's parameters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SimSettings:
    pass
