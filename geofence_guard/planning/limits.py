"""What the parameters allow the planner, worked out once."""

import math
from dataclasses import dataclass, replace

from geofence_guard.planning.settings import LEAST_CLEARANCE, PlannerSettings
from geofence_guard.world import stopping
from geofence_guard.world.vectors import Vec
from geofence_guard.world.vehicle import VehicleSettings

TURNING_SHARE = 0.85
"""Of the acceleration limit; the rest is left for correcting errors."""


@dataclass(frozen=True)
class Limits:
    settings: PlannerSettings
    vehicle: VehicleSettings
    margin: float
    max_speed: float = math.inf
    box: tuple[Vec, Vec] | None = None
    """The monitor's box, which binds as a fence does."""

    @property
    def clearance(self) -> float:
        return max(self.settings.clearance, self.margin)

    @property
    def vertical_clearance(self) -> float:
        return max(self.settings.vertical_clearance, self.margin)

    @property
    def speed(self) -> float:
        return min(self.settings.cruise_speed, self.max_speed)

    def tightest(self) -> "Limits":
        """With no more clearance than the monitor insists on."""
        return replace(self, settings=replace(self.settings, clearance=LEAST_CLEARANCE))

    def vertical_speed(self, rise: float) -> float:
        vehicle = self.vehicle
        return vehicle.autopilot_climb_speed if rise > 0 else vehicle.autopilot_descent_speed


class Handling:
    """How the vehicle answers a velocity setpoint, from the one stopping model."""

    def __init__(self, limits: Limits) -> None:
        across = stopping.horizontal(limits.vehicle)
        self.stopping = across.stopping
        self.vertical_stopping = stopping.vertical(limits.vehicle).stopping
        self.lag = across.dead_time + across.settling
        self.turning = TURNING_SHARE * across.acceleration
        self.lookahead = max(limits.settings.lookahead, self.stopping.distance(limits.speed))
