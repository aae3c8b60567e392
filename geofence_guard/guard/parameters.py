"""Every parameter of every node, so that one file serves all and a misspelt name is caught."""

from collections.abc import Mapping

from geofence_guard.autopilot.settings import BridgeSettings
from geofence_guard.bounding.settings import BoundingSettings
from geofence_guard.contingency.settings import WayHomeSettings
from geofence_guard.failsafe.settings import FailsafeSettings
from geofence_guard.guard.recorder_settings import RecorderSettings
from geofence_guard.guard.sim_settings import SimSettings
from geofence_guard.leak.settings import LeakSettings
from geofence_guard.planning.settings import PlannerSettings
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.settings import Parameters
from geofence_guard.world.vehicle import VehicleSettings

GROUPS = (
    FenceSettings,
    VehicleSettings,
    BoundingSettings,
    PlannerSettings,
    FailsafeSettings,
    WayHomeSettings,
    LeakSettings,
    BridgeSettings,
    SimSettings,
    RecorderSettings,
)


def parameters(chosen: Mapping[str, object] | None = None) -> Parameters:
    """The defaults, with `chosen` in their place. Raises InputError for a bad name or value."""
    return Parameters(GROUPS, chosen or {})
