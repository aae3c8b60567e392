"""Reads what an attitude setpoint's thrust asks for. The monitor never sends one of its own."""

from geofence_guard.world.vectors import GRAVITY
from geofence_guard.world.vehicle import VehicleSettings

UNKNOWN = (0.15, 0.75)
"""The hover thrust of any copter that flies lies between these."""
CALIBRATED, LEARNED = 1.5, 1.08
"""The factor by which each may be wrong."""
STEADY = 0.4
"""Seconds, beyond the delay, for which a thrust must stand before its effect is measured."""


class ThrustMap:
    def __init__(self) -> None:
        self._learned = 0.0
        self._thrust, self._since = 0.0, 0.0

    def lifts(self, thrust: float, vehicle: VehicleSettings) -> tuple[float, float]:
        """The least and the greatest vertical acceleration that a thrust may give."""
        low, high = UNKNOWN
        if hover := self._learned or vehicle.hover_thrust:
            doubt = LEARNED if self._learned else CALIBRATED
            low, high = hover / doubt, hover * doubt
        return GRAVITY * (thrust / high - 1), GRAVITY * min(thrust / low - 1, 2.0)

    def passed(self, now: float, thrust: float, lift: float, delay: float) -> None:
        """A thrust went to the autopilot, and `lift` is the measured vertical acceleration."""
        if abs(thrust - self._thrust) > 0.05 * thrust:
            self._thrust, self._since = thrust, now
        elif now - self._since > delay + STEADY and abs(lift) < GRAVITY / 3:
            hover = thrust / (1 + lift / GRAVITY)
            if UNKNOWN[0] / CALIBRATED < hover < 1:
                self._learned += (hover - self._learned) * (0.1 if self._learned else 1.0)

    def interrupted(self) -> None:
        self._thrust = -1.0


def climb_rate(thrust: float, vehicle: VehicleSettings) -> float:
    """How ArduPilot reads the field by default: 0.5 holds the height."""
    full = vehicle.autopilot_climb_speed if thrust > 0.5 else vehicle.autopilot_descent_speed
    return (2 * thrust - 1) * full
