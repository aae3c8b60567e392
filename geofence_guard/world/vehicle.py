"""What the vehicle can do. The defaults are ArduCopter's; the bridge reports the real ones."""

import math
from dataclasses import dataclass
from functools import cached_property

from geofence_guard.world.settings import setting
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vectors import GRAVITY


@dataclass(frozen=True)
class VehicleSettings:
    vehicle: VehicleKind = setting(VehicleKind.COPTER, "The kind of vehicle.")
    delay: float = setting(0.2, "Seconds from a setpoint leaving to the autopilot using it.", 0, 2)
    acceleration: float = setting(2.5, "Horizontal limit of the autopilot, m/s².", 0.05, 30)
    jerk: float = setting(5.0, "Horizontal limit of the autopilot, m/s³.", 0.1, 200)
    vertical_acceleration: float = setting(1.0, "Vertical limit of the autopilot, m/s².", 0.05, 30)
    vertical_jerk: float = setting(5.0, "Vertical limit of the autopilot, m/s³.", 0.1, 200)
    max_tilt: float = setting(30.0, "Greatest lean, in degrees.", 1, 80)
    hold_braking: float = setting(
        7.5, "Acceleration limit of a copter's hold mode, m/s².", 0.05, 30
    )
    thrust_is_climb_rate: bool = setting(
        True, "The autopilot reads an attitude setpoint's thrust as a climb rate."
    )
    hover_thrust: float = setting(0.0, "Calibrated thrust in a hover; 0 when unknown.", 0, 1)
    autopilot_climb_speed: float = setting(2.5, "The autopilot's own climb rate, m/s.", 0.05, 30)
    autopilot_descent_speed: float = setting(
        1.5, "The autopilot's own descent rate, m/s.", 0.05, 30
    )
    autopilot_speed: float = setting(
        10.0, "Its speed to a position target or home, m/s.", 0.05, 100
    )
    return_altitude: float = setting(
        15.0, "Least height of its return, metres above home.", 0, 8000
    )

    @cached_property
    def full_lean(self) -> float:
        """The horizontal acceleration at `max_tilt`, m/s²."""
        return GRAVITY * math.tan(math.radians(self.max_tilt))
