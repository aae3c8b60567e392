"""The recorder's parameters."""

from dataclasses import dataclass

from geofence_guard.world.settings import setting


@dataclass(frozen=True)
class RecorderSettings:
    bag: str = setting(
        "", "The folder to record into. By default a new one in ~/.ros/geofence_guard.", fixed=True
    )
