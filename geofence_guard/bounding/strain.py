"""The two ways in which a copter strays from its autopilot's target."""

import math

from geofence_guard.bounding.forecast import Forecast
from geofence_guard.bounding.odometry import Odometry
from geofence_guard.world.plane import dot

LEANING, SPARE, SATURATED = 0.05, 0.75, 0.9
"""Shares of the greatest lean. From the last, none is left to steer with."""
USUAL_ERROR = 0.3
"""The m/s by which any vehicle trails its target."""
BERTH = 1.5
"""Metres of extra margin for each m/s beyond that."""
LATE = 0.3
"""Seconds by which it answers late for each metre of that, since its target has run ahead."""
CARRY = 0.35
"""Metres that the vehicle strays for each m/s² it had when the form of setpoint changed."""
REBOUND, GENTLE = 0.7, 1.3
"""Metres of extra margin for each m/s² of that beyond a gentle one."""
FADING = 3.0


class Strain:
    def __init__(self) -> None:
        self.lean_to_spare = False
        """It steers by leaning, and could lean further."""
        self.berth = 0.0
        """Extra margin, mainly while drag or wind take all the lean."""
        self.carry = 0j
        """ArduPilot takes the lean it has at a change of form for wind, and unlearns it slowly."""
        self.stray = 0j
        """How far both together may take it beyond the forecast."""
        self._handed_over = 0.0

    def update(self, odometry: Odometry, forecast: Forecast, most: float, steering: bool) -> None:
        """`most` is the acceleration at full lean."""
        kept = math.exp(-odometry.elapsed / FADING)
        self.berth = self.berth * kept if self.berth > 0.02 else 0.0
        lean = abs(odometry.lean) / most
        self.lean_to_spare = LEANING < lean < SPARE and not self.berth
        if lean > SATURATED:
            self.berth = max(self.berth, BERTH * (abs(forecast.error) - USUAL_ERROR))
        if steering:
            # It makes up that distance later, by when it may be heading for another wall.
            self.berth = max(self.berth, REBOUND * (self._handed_over - GENTLE))
            self.carry, self._handed_over = self.carry * kept, 0.0
        else:
            self._handed_over = max(abs(odometry.push), abs(forecast.push))
            gaining = dot(odometry.push, odometry.velocity) >= 0
            self.carry = odometry.push * CARRY if gaining else 0j
        self.stray = self.carry + odometry.velocity * (LATE * self.berth)
