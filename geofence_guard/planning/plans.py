"""A search for the next few legs, with all that it needs to run on another thread."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from geofence_guard.planning.airspace import Airspace
from geofence_guard.planning.legs import Leg, plan_leg
from geofence_guard.planning.limits import Limits
from geofence_guard.planning.memory import Obstacles
from geofence_guard.planning.route import length
from geofence_guard.world.fence import Fence
from geofence_guard.world.vectors import Vec

BY_FENCE = "the fence leaves no way to it with the clearance"
BY_OBSTACLES = "obstacles leave no way to it with the clearance"


class Stop(NamedTuple):
    """Where a leg ends."""

    vertex: int
    shortfall: float
    """From there to its waypoint."""
    why: str = ""
    """Set when that is too far for the waypoint to count as reached."""


class Plan(NamedTuple):
    points: list[Vec]
    stops: list[Stop]
    over: bool


@dataclass(frozen=True, eq=False)
class Search:
    fence: Fence | None
    sensed: Obstacles
    limits: Limits
    start: Vec
    waypoints: tuple[Vec, ...]
    horizon: float
    """Metres to plan beyond the first waypoint."""
    bias: complex = 0j
    vetted: bool = False
    """The waypoints are a route that is known to clear the fence by the margin.

    It must be flown if it can be, so if need be the margin will do for obstacles too.
    """

    def run(self) -> Plan:
        points: list[Vec] = []
        stops: list[Stop] = []
        over, onward = False, 0.0
        for waypoint in self.waypoints:
            leg, why = self._leg(points[-1] if points else self.start, waypoint, first=not points)
            if stops and why == BY_OBSTACLES:
                break  # They may look different from nearer by.
            if stops:
                onward += length(leg.points)
            points += leg.points
            over |= leg.over
            stops.append(Stop(len(points) - 1, math.dist(points[-1], waypoint), why))
            if onward > self.horizon or why == BY_OBSTACLES:
                break
        return Plan(points, stops, over)

    def _leg(self, start: Vec, goal: Vec, *, first: bool) -> tuple[Leg, str]:
        limits, radius = self.limits, self.limits.settings.goal_radius
        clearance = limits.margin if self.vetted else limits.clearance
        space = Airspace(self.fence, self.sensed, limits, clearance, start, goal)
        if self.vetted and space.is_open(goal):
            return Leg([start, goal]), ""
        leg = plan_leg(space, self.bias if first else 0j)
        if self.vetted and math.dist(leg.points[-1], goal) > radius:
            leg = plan_leg(replace(space, limits=limits.tightest()))
        if math.dist(leg.points[-1], goal) <= radius:
            return leg, ""
        bare = plan_leg(replace(space, sensed=Obstacles())) if len(self.sensed.points) else leg
        return leg, BY_FENCE if math.dist(bare.points[-1], goal) > radius else BY_OBSTACLES
