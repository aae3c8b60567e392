"""Stops a vehicle whose setpoints have stopped. ArduPilot would fly the last one for 3 s."""

import math

from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.state import Control, Phase, VehicleState

SILENCE = 0.25
"""Seconds without a safe setpoint after which the vehicle is stopped."""
REPEAT_PERIOD = 0.1
REPEATS = 10
"""Setpoints are not acknowledged, so one stop could be lost."""


def asks_for_rest(setpoint: Setpoint) -> bool:
    motion = (*(setpoint.velocity or ()), *(setpoint.acceleration or ()), setpoint.yaw_rate)
    aims = setpoint.position or setpoint.attitude
    return setpoint.velocity is not None and not aims and not any(motion)


class Deadman:
    def __init__(self) -> None:
        self._due = math.inf
        self._sent = 0

    @property
    def just_tripped(self) -> bool:
        """Whether the stop last asked for was the first of its kind."""
        return self._sent == 1

    def forwarded(self, now: float, setpoint: Setpoint) -> None:
        self._due = math.inf if asks_for_rest(setpoint) else now + SILENCE
        self._sent = 0

    def stop_due(self, now: float, state: VehicleState) -> bool:
        """Whether to send a stop now. Ask at least twenty times a second."""
        if now < self._due or not state.connected:
            return False
        # A setpoint would cut a take-off or a landing short.
        flying = state.armed and state.phase in (Phase.UNDER_WAY, Phase.UNKNOWN)
        if not flying or state.control is not Control.SETPOINTS or self._sent == REPEATS:
            self._due = math.inf
            return False
        self._due = now + REPEAT_PERIOD
        self._sent += 1
        return True
