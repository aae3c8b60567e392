"""How a vehicle flies, and what flying costs it."""

import math
from typing import NamedTuple

import numpy as np

from geofence_guard.world.site import Floats

Wind = tuple[float, float]
"""Where the air moves to, in m/s east and north."""
CALM: Wind = (0.0, 0.0)
SECONDS_PER_HOUR = 3600


class Rate(NamedTuple):
    speed: float
    power: float = 1.0
    """Watts. With no vehicle file all phases draw the same, so the quickest way is the cheapest."""


class Aircraft(NamedTuple):
    """The vehicle file. The defaults are ArduCopter's, with a battery that is not checked."""

    battery_wh: float = math.inf
    reserve: float = 0.25
    cruise: Rate = Rate(10.0)
    climb: Rate = Rate(2.5)
    descent: Rate = Rate(1.5)
    hover_power: float = 1.0
    return_altitude: float = 15.0
    return_descends: bool = False
    """Its own return sinks steadily to `return_altitude`, as a plane's does."""
    turn_radius: float = 0.0
    min_terrain_clearance: float = 5.0
    min_obstacle_clearance: float = 5.0

    @property
    def metered(self) -> bool:
        return self.battery_wh < math.inf

    @property
    def winged(self) -> bool:
        return self.turn_radius > 0 or self.return_descends

    def usable_wh(self, level: float = 1.0) -> float:
        """What a battery at `level` holds above the reserve."""
        return self.battery_wh * (level - self.reserve) if self.metered else math.inf

    def power_at(self, airspeed: Floats | float) -> Floats:
        """In level flight. A rotor that flies slower than its cruise draws nearer hover power."""
        slowest = self.cruise.power if self.winged else max(self.hover_power, self.cruise.power)
        return np.asarray(np.interp(airspeed, (0, self.cruise.speed), (slowest, self.cruise.power)))

    def seconds_across(self, steps: Floats, wind: Wind, airspeed: Floats | None = None) -> Floats:
        """For the level part of each step, by the wind triangle. Infinite if the wind wins."""
        east, north = steps[..., 0], steps[..., 1]
        length = np.hypot(east, north)
        speed = self.cruise.speed if airspeed is None else airspeed
        with np.errstate(divide="ignore", invalid="ignore"):
            tailwind = (wind[0] * east + wind[1] * north) / length
            crosswind = (wind[0] * north - wind[1] * east) / length
            over_ground = np.sqrt(speed**2 - crosswind**2) + tailwind
            seconds = np.where(over_ground > 1e-6, length / over_ground, np.inf)
        return np.where(length > 1e-6, seconds, 0.0)

    def cost(
        self, steps: Floats, wind: Wind, airspeed: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Seconds and watt-hours for each (east, north, up) step.

        A sloping step draws climb or descent power until its height is made, and cruise power for
        the rest of its time.
        """
        rise = steps[..., 2]
        vertical = np.abs(rise) / np.where(rise > 0, self.climb.speed, self.descent.speed)
        seconds = np.maximum(self.seconds_across(steps, wind, airspeed), vertical)
        joules = vertical * np.where(rise > 0, self.climb.power, self.descent.power)
        level_power = self.cruise.power if airspeed is None else self.power_at(airspeed)
        joules += (seconds - vertical) * level_power
        return seconds, joules / SECONDS_PER_HOUR
