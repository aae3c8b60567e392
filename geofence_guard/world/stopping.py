"""The one stopping model: how much room a speed needs, and what speed some room allows."""

from typing import NamedTuple

from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vehicle import VehicleSettings

RESPONSE = 0.1
"""Seconds by which an airframe trails its autopilot's target."""


class Stopping(NamedTuple):
    """Carry on for `lag` seconds, then slow down at `braking` m/s²."""

    braking: float
    lag: float

    def distance(self, speed: float) -> float:
        """The metres needed to stop from a speed that is not negative."""
        return speed * (self.lag + speed / (2 * self.braking))

    def speed(self, distance: float) -> float:
        """The highest speed that stops within a distance; 0 if there is none."""
        if distance <= 0:
            return 0.0
        lost = self.braking * self.lag
        root: float = (lost * lost + 2 * self.braking * distance) ** 0.5
        return root - lost


class Response(NamedTuple):
    """How an autopilot follows a velocity setpoint, across or up."""

    acceleration: float
    jerk: float
    dead_time: float
    """From a setpoint leaving to the airframe answering it."""
    settling: float
    """The time constant with which a small velocity error closes."""
    easing: Stopping
    """The room that a setpoint needs beyond where the vehicle's momentum takes it anyway."""

    @classmethod
    def of(cls, acceleration: float, jerk: float, delay: float) -> "Response":
        ramp = acceleration / jerk
        easing = Stopping(0.95 * acceleration, 0.15 + max(ramp / 2, 0.25))
        return cls(acceleration, jerk, delay + RESPONSE, max(ramp, 0.3), easing)

    @property
    def stopping(self) -> Stopping:
        """A steady approach that keeps to this is left alone by the monitor."""
        return Stopping(self.easing.braking, self.dead_time + self.settling + self.easing.lag)

    @property
    def gentle(self) -> Stopping:
        """How the autopilot closes in on a position target, beyond where momentum takes it."""
        return Stopping(self.acceleration / 2, self.easing.lag)

    def stop(self, velocity: complex, push: complex, wait: float, braking: float) -> complex:
        """The offset to rest, if a stop takes effect after `wait` seconds more of a push.

        A horizontal vector is east + north·j. `braking` is what the airframe can really give.
        """
        settling = self.settling
        brake = velocity / max(settling, abs(velocity) / self.acceleration)
        # Turning the acceleration round at the jerk limit is like holding it for half that time.
        held = wait + min(abs(push + brake) / (2 * self.jerk), settling)
        last = velocity + push * held
        glide = max(abs(last), braking * settling)
        coast = glide / (2 * braking) + braking * settling * settling / (2 * glide)
        return (velocity + last) * (held / 2) + last * coast


def horizontal(vehicle: VehicleSettings) -> Response:
    most = vehicle.full_lean if vehicle.vehicle is VehicleKind.COPTER else vehicle.acceleration
    return Response.of(min(vehicle.acceleration, most), vehicle.jerk, vehicle.delay)


def vertical(vehicle: VehicleSettings) -> Response:
    return Response.of(vehicle.vertical_acceleration, vehicle.vertical_jerk, vehicle.delay)


def hold(vehicle: VehicleSettings) -> Response:
    """The horizontal response in the autopilot's hold mode.

    A copter's brakes harder, but takes so long to build up and let go that it needs more room.
    """
    if vehicle.vehicle is not VehicleKind.COPTER:
        return horizontal(vehicle)
    return Response.of(vehicle.hold_braking, vehicle.jerk, vehicle.delay)
