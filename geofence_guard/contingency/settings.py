"""The parameters of the way-home check in flight."""

from dataclasses import dataclass

from geofence_guard.errors import InputError
from geofence_guard.world.settings import setting


@dataclass(frozen=True)
class WayHomeSettings:
    vehicle_file: str = setting(
        "", "The vehicle's battery, power and clearances. Without it, energy is not checked."
    )
    obstacles: str = setting("", "A GeoJSON file of masts, wires and buildings.")
    landing_zones: str = setting("", "A GeoJSON file of places to divert to.")
    expected_wind: tuple[float, ...] = setting(
        (), "Where the air moves to, m/s east and north, for the way home.", -100, 100
    )

    def __post_init__(self) -> None:
        if len(self.expected_wind) not in (0, 2):
            raise InputError("expected_wind must be two numbers, east and north")
