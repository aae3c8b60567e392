"""The built-in vehicle's parameters. A scenario's `vehicle` takes the same names."""

from dataclasses import dataclass

from geofence_guard.errors import InputError
from geofence_guard.world.settings import setting

FAR = 1e6


@dataclass(frozen=True)
class Tuning:
    """The simulated autopilot's limits, which it reports to the guard under these names."""

    acceleration: float = setting(2.5, "Horizontal, m/s².", 0.05, 30)
    jerk: float = setting(5.0, "Horizontal, m/s³.", 0.1, 100)
    vertical_acceleration: float = setting(1.0, "m/s².", 0.05, 30)
    vertical_jerk: float = setting(5.0, "m/s³.", 0.1, 100)
    max_tilt: float = setting(30.0, "Degrees.", 1, 80)
    autopilot_speed: float = setting(10.0, "To a position target or home, m/s.", 0.05, 100)
    autopilot_climb_speed: float = setting(2.5, "m/s.", 0.05, 30)
    autopilot_descent_speed: float = setting(1.5, "m/s.", 0.05, 30)
    return_altitude: float = setting(15.0, "Metres above home.", 0, 8000)
    thrust_is_climb_rate: bool = setting(True, "How it reads an attitude setpoint's thrust.")


@dataclass(frozen=True)
class Build:
    """The truth about the built-in vehicle. The guard is told only `limits`."""

    start: tuple[float, ...] = setting(
        (), "East, north, up. By default, well inside the fence.", -FAR, FAR, fixed=True
    )
    home: tuple[float, ...] = setting(
        (), "East, north. By default, below the start.", -FAR, FAR, fixed=True
    )
    yaw: float = setting(0.0, "At the start, degrees left of east.", -360, 360, fixed=True)
    amsl: float = setting(
        0.0, "Height of up = 0 above sea level, if there is no terrain.", -500, 9000, fixed=True
    )
    delay: float = setting(0.1, "Seconds that a setpoint takes to arrive.", 0, 2, fixed=True)
    wind: tuple[float, ...] = setting(
        (0.0, 0.0), "Where the air or the water moves to, m/s.", -50, 50, fixed=True
    )
    drag: float = setting(1.0, "Times the drag of ArduPilot's simulated quad.", 0, 5, fixed=True)
    hover_thrust: float = setting(0.39, "Thrust that carries its weight.", 0.05, 0.9, fixed=True)
    endurance: float = setting(0.0, "Seconds that a battery lasts; 0 for ever.", 0, FAR, fixed=True)
    noise: float = setting(0.0, "Standard deviation of the position, m.", 0, 100, fixed=True)
    velocity_noise: float = setting(0.0, "Likewise of the velocity, m/s.", 0, 10, fixed=True)
    seed: int = setting(0, "Of all noise.", 0, 2**32, fixed=True)
    odom_rate: float = setting(20.0, "Hz.", 1, 50, fixed=True)
    lidar_range: float = setting(40.0, "Metres; 0 for no lidar.", 0, 1000, fixed=True)
    lidar_noise: float = setting(0.0, "Standard deviation of a range, m.", 0, 10, fixed=True)
    limits: Tuning = Tuning()

    def __post_init__(self) -> None:
        if len(self.start) not in (0, 3):
            raise InputError("start must be [east, north, up]")
        if len(self.home) not in (0, 2):
            raise InputError("home must be [east, north]")
        if len(self.wind) != 2:
            raise InputError("wind must be [east, north]")


@dataclass(frozen=True)
class SimSettings:
    sim: Build = Build()
    scenario: str = setting("", "A scenario file for the built-in vehicle to play.", fixed=True)
