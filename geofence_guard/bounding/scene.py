"""What the monitor is told from outside, apart from odometry and commands."""

import math
from dataclasses import dataclass, field

from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Floats
from geofence_guard.world.state import VehicleState


@dataclass
class Scene:
    vehicle: VehicleState = field(default_factory=VehicleState)
    fence: Fence | None = None
    fence_problem: str = ""
    """Why a fence that should be in force is not."""
    obstacles: Floats | None = None
    sight: float = math.inf
    blind: str = ""
    """Why obstacles that should be sensed are not."""
