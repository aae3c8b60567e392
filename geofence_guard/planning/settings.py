"""The planner's parameters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PlannerSettings:
    pass
