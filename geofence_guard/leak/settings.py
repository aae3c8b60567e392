"""The leak debounce's parameters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LeakSettings:
    pass
