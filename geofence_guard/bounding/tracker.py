"""How the vehicle moves now, and how it will move on the setpoints already sent."""

import math

from geofence_guard.bounding.braking import BrakingWatch
from geofence_guard.bounding.forecast import Forecast, Outlook
from geofence_guard.bounding.odometry import Odometry
from geofence_guard.bounding.settings import BoundingSettings
from geofence_guard.bounding.strain import Strain
from geofence_guard.world import stopping
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import Control, Motion, Phase, VehicleKind, VehicleState
from geofence_guard.world.vectors import Vec
from geofence_guard.world.vehicle import VehicleSettings

PERIOD = 0.05
"""Seconds between checks of a command that stands."""
LOW = 1.0
"""Metres above the take-off spot below which a sideways move could tip a copter over."""


class Tracker:
    def __init__(self, parameters: Parameters) -> None:
        vehicle = parameters[VehicleSettings]
        self.odometry, self.brakes, self.strain = Odometry(), BrakingWatch(), Strain()
        self.across = Forecast(stopping.horizontal(vehicle))
        self.upward = Forecast(stopping.vertical(vehicle))
        self.grounded = False
        """On the ground or close to it, taking off or landing."""
        self.ground = 0.0
        """The height at which the vehicle last rested."""
        self._steering, self._looked = False, math.nan
        self._resting, self._obeying, self._changing_over = False, True, False
        self.configure(parameters)

    def configure(self, parameters: Parameters) -> None:
        vehicle = parameters[VehicleSettings]
        self._watching = parameters[BoundingSettings].watch_braking
        if not self._watching:
            self.brakes = BrakingWatch()
        self.across.response = stopping.horizontal(vehicle)
        self.upward.response = stopping.vertical(vehicle)
        self._full_lean = vehicle.full_lean
        self._low = LOW if vehicle.vehicle is VehicleKind.COPTER else 0.0

    def tell(self, state: VehicleState) -> None:
        self._resting = state.phase is Phase.GROUND or not state.armed
        self._obeying = state.control is Control.SETPOINTS and not self._resting
        self._changing_over = state.phase in (Phase.TAKEOFF, Phase.LANDING)

    def observe(self, now: float, motion: Motion) -> None:
        odometry, across = self.odometry, self.across
        if not odometry.take(now, motion):
            return
        if self._resting:
            self.ground = odometry.up
        low = abs(odometry.up - self.ground) < self._low
        self.grounded = self._resting or low or self._changing_over
        if not self._obeying:
            self.coast()
        across.measure(now, motion.stamp, odometry.velocity)
        self.upward.measure(now, motion.stamp, odometry.climb)
        self.strain.update(odometry, across, self._full_lean, self._steering)
        if self._watching and self._steering and not low:
            self.brakes.watch(now, odometry.velocity, across, self.strain)
        else:
            self.brakes.pause(now, odometry.velocity, across)
        self._looked = math.nan

    def sent(self, velocity: Vec, *, steering: bool = True) -> None:
        """`steering` is false where the velocity only stands for what the autopilot will do."""
        self.across.wanted, self.upward.wanted = complex(velocity[0], velocity[1]), velocity[2]
        self._steering = steering

    def pushed(self, push: complex) -> None:
        """An acceleration was sent, with no velocity for the autopilot to hold."""
        self.across.drive(push)
        self.upward.drive(self.odometry.lift)
        self._steering = False

    def coast(self) -> None:
        """Nothing is known of what steers the vehicle."""
        self.pushed(self.odometry.push)

    def outlooks(self, now: float) -> tuple[Outlook, Outlook]:
        """Horizontal and vertical."""
        if now != self._looked:
            across, upward, self._looked = self.across, self.upward, now
            braking = across.response.acceleration * self.brakes.strength
            self._outlooks = (
                across.outlook(now, braking, PERIOD, self.strain.stray),
                upward.outlook(now, upward.response.acceleration, PERIOD, 0.0),
            )
        return self._outlooks
