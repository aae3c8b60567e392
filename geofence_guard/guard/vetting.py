"""Asks of a parameter change everything that any node will, so that none refuses it later."""

from collections.abc import Set

from geofence_guard.contingency.settings import WayHomeSettings
from geofence_guard.failsafe.abilities import refuse_missing_actions
from geofence_guard.formats.files import expanded
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.settings import Parameters


def vet(parameters: Parameters, changed: Set[str]) -> None:
    """Raises InputError. It reads each file that the change names, which can take a while."""
    # Most nodes never need the readers, and start faster without them.
    from geofence_guard.formats.fences.reading import read_usable
    from geofence_guard.formats.places import read_landing_zones, read_obstacles
    from geofence_guard.formats.vehicle import read_vehicle

    refuse_missing_actions(parameters)
    if changed & {"fence", "keep_in", "keep_out", "union"}:
        files = parameters[FenceSettings]
        read_usable(files.fence, files.keep_in, files.keep_out, files.union)
    readers = {
        "vehicle_file": read_vehicle,
        "obstacles": read_obstacles,
        "landing_zones": read_landing_zones,
    }
    for name in changed & readers.keys():
        if path := getattr(parameters[WayHomeSettings], name):
            readers[name](expanded(path))
