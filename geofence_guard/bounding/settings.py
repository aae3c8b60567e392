"""The monitor's parameters."""

from dataclasses import dataclass

from geofence_guard.errors import InputError
from geofence_guard.world.settings import setting


@dataclass(frozen=True)
class BoundingSettings:
    max_speed: float = setting(15.0, "Greatest overall speed, m/s.", 0.05, 100)
    velocity_min: tuple[float, ...] = setting(
        (-100.0, -100.0, -100.0), "Lowest east, north and up velocity, m/s.", -100, 0
    )
    velocity_max: tuple[float, ...] = setting(
        (100.0, 100.0, 100.0), "Highest east, north and up velocity, m/s.", 0, 100
    )
    box_min: tuple[float, ...] = setting(
        (), "Lowest east, north and up of a box to stay in, as well as the fence.", -1e7, 1e7
    )
    box_max: tuple[float, ...] = setting((), "The opposite corner of that box.", -1e7, 1e7)
    back_off_speed: float = setting(0.5, "Speed of leaving the margin or a breach, m/s.", 0.05, 2.5)
    setpoint_timeout: float = setting(
        1.0, "Seconds after which any command but a position becomes a stop.", 0.05, 60
    )
    odom_timeout: float = setting(0.5, "Age in seconds at which odometry is stale.", 0.05, 5)
    watch_braking: bool = setting(True, "Measure the braking, and fly slower if it is weak.")
    override_channel: int = setting(
        0, "An RC channel that switches the monitor off while high; 0 for none.", 0, 18
    )

    def __post_init__(self) -> None:
        boxed = ("box_min", "box_max") if self.box_min or self.box_max else ()
        for name in ("velocity_min", "velocity_max", *boxed):
            if len(getattr(self, name)) != 3:
                raise InputError(f"{name} must be three numbers: east, north and up")
        if any(low >= high for low, high in zip(self.box_min, self.box_max, strict=True)):
            raise InputError("box_min must be below box_max on every axis")
