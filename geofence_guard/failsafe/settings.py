"""The supervisor's parameters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FailsafeSettings:
    pass
