"""The two ways in which a copter strays from its autopilot's target."""

import math

from geofence_guard.bounding.odometry import Odometry
from geofence_guard.bounding.plane import dot

SATURATED = 0.9
"""The share of the greatest lean from which none is left to steer with."""
USUAL_ERROR = 0.3
"""The m/s by which any vehicle trails its target."""
BERTH = 1.5
"""Metres of extra margin for each m/s beyond that."""
CARRY = 0.35
"""Metres that the vehicle strays for each m/s² it had when the form of setpoint changed."""
FADING = 2.5


class Strain:
    def __init__(self) -> None:
        self.saturated = False
        self.berth = 0.0
        """Extra margin while drag or wind take all the lean, and it goes where it can."""
        self.carry = 0j
        """ArduPilot takes the lean it has at a change of form for wind, and unlearns it slowly."""

    def update(self, odometry: Odometry, error: complex, most: float, steering: bool) -> None:
        """`most` is the acceleration at full lean, and `error` the velocity less the target's."""
        kept = math.exp(-odometry.elapsed / FADING)
        self.berth = self.berth * kept if self.berth > 0.02 else 0.0
        self.saturated = abs(odometry.lean) > SATURATED * most
        if self.saturated:
            self.berth = max(self.berth, BERTH * (abs(error) - USUAL_ERROR))
        if steering:
            self.carry *= kept
        else:
            gaining = dot(odometry.push, odometry.velocity) >= 0
            self.carry = odometry.push * CARRY if gaining else 0j
