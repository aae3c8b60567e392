"""Reads what an attitude setpoint's thrust asks for. The monitor never sends one of its own."""

from geofence_guard.world.vectors import GRAVITY
from geofence_guard.world.vehicle import VehicleSettings

POSSIBLE, LIKELY = (0.12, 0.75), (0.25, 0.65)
"""The hover thrusts of any copter that flies, and of most."""
CALIBRATED, LEARNED = 1.5, 1.08
"""The factor by which a hover thrust from each source may be wrong."""
HIGHEST = 0.9
STEADY = 0.4
"""Seconds, beyond the delay, for which a thrust must stand before its effect is measured."""


class ThrustMap:
    def __init__(self) -> None:
        self._learned = 0.0
        self._thrust, self._since = 0.0, 0.0

    def lifts(self, thrust: float, vehicle: VehicleSettings) -> tuple[float, float]:
        """The least and the greatest vertical acceleration to expect of a thrust."""
        low, high = self._hover(vehicle) or LIKELY
        return GRAVITY * (thrust / high - 1), GRAVITY * (thrust / low - 1)

    def climb(self, thrust: float, vehicle: VehicleSettings) -> float:
        """The climb rate to send in its place.

        A thrust that may be a hover holds the height, so a wrong map cannot cause a fall.
        """
        low, high = self._hover(vehicle) or POSSIBLE
        surely = GRAVITY * (max(thrust / high - 1, 0.0) + min(thrust / low - 1, 0.0))
        return min(max(2 * surely, -vehicle.autopilot_descent_speed), vehicle.autopilot_climb_speed)

    def passed(self, now: float, thrust: float, lift: float, delay: float) -> None:
        """A thrust went to the autopilot, and `lift` is the measured vertical acceleration."""
        if abs(thrust - self._thrust) > 0.05 * thrust:
            self._thrust, self._since = thrust, now
        elif now - self._since > delay + STEADY and abs(lift) < GRAVITY / 3:
            hover = thrust / (1 + lift / GRAVITY)
            if hover > POSSIBLE[0]:
                self._learned += (hover - self._learned) * (0.1 if self._learned else 1.0)

    def interrupted(self) -> None:
        self._thrust = -1.0

    def _hover(self, vehicle: VehicleSettings) -> tuple[float, float] | None:
        hover, doubt = (
            (self._learned, LEARNED) if self._learned else (vehicle.hover_thrust, CALIBRATED)
        )
        return (hover / doubt, min(hover * doubt, HIGHEST)) if hover else None


def climb_rate(thrust: float, vehicle: VehicleSettings) -> float:
    """How ArduPilot reads the field by default: 0.5 holds the height."""
    full = vehicle.autopilot_climb_speed if thrust > 0.5 else vehicle.autopilot_descent_speed
    return (2 * thrust - 1) * full
