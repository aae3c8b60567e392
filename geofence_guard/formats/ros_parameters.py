"""The guard's parameters, from a ROS 2 parameter file."""

from collections.abc import Mapping
from pathlib import Path

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import read_document
from geofence_guard.world.settings import flatten

SECTION = "ros__parameters."


def read_ros_parameters(path: Path) -> dict[str, object]:
    """Every node's section is taken, since a name means the same on all. Bare names do too."""
    document = read_document(path)
    if not isinstance(document, Mapping):
        raise InputError(f"{path}: expected a ROS 2 parameter file, with a ros__parameters section")
    values = {name.rpartition(SECTION)[2]: value for name, value in flatten(document).items()}
    values.pop("use_sim_time", None)
    return values
