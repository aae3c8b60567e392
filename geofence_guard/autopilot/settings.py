"""The bridge's parameters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BridgeSettings:
    pass
