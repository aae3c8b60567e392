"""The physics of the copter and the sub. Horizontal vectors are complex, as in `control`."""

import cmath
import math

from geofence_guard.guard.sim_settings import Build
from geofence_guard.world.vectors import GRAVITY, Quaternion, from_euler


class Body:
    """`push` and `lift` are the accelerations that the autopilot gets from its motors."""

    max_push: float
    max_lift: float

    def __init__(self, build: Build) -> None:
        east, north, self.up = build.start
        self.place, self.velocity, self.climb = complex(east, north), 0j, 0.0
        self.yaw = math.radians(build.yaw)
        self.wind = complex(*build.wind)
        self.push, self.lift = 0j, 0.0
        self._drag = build.drag

    @property
    def attitude(self) -> Quaternion:
        return from_euler(0.0, 0.0, self.yaw)

    def move(self, dt: float, push: complex, lift: float) -> None:
        """Follow the autopilot's demands for one step."""
        raise NotImplementedError

    def drift(self, dt: float) -> None:
        """One step with the motors off."""
        raise NotImplementedError

    def _accelerate(self, dt: float, level: complex, vertical: float) -> None:
        self.place += (self.velocity + level * (dt / 2)) * dt
        self.up += (self.climb + vertical * (dt / 2)) * dt
        self.velocity += level * dt
        self.climb += vertical * dt


class Copter(Body):
    """Fitted to ArduPilot's simulated quad. `push` is gravity times the tangent of its lean."""

    LEAN_FREQUENCY = 9.1
    LEAN_DAMPING = 1.0
    LIFT_LAG = 0.075
    ROTOR_DRAG = 0.275
    FRAME_DRAG = 0.0297

    def __init__(self, build: Build) -> None:
        super().__init__(build)
        self.max_push = GRAVITY * math.tan(math.radians(build.limits.max_tilt))
        self.max_lift = GRAVITY
        self._full_thrust = GRAVITY / build.hover_thrust
        self._push_rate = 0j

    @property
    def attitude(self) -> Quaternion:
        lean = self.push * cmath.rect(1 / GRAVITY, -self.yaw)
        pitch = math.atan(lean.real)
        return from_euler(math.atan(-lean.imag * math.cos(pitch)), pitch, self.yaw)

    def move(self, dt: float, push: complex, lift: float) -> None:
        level, vertical = self._lean(dt, push)
        self.lift += (lift - self.lift) * (dt / (self.LIFT_LAG + dt))
        # The autopilot measures its vertical acceleration, so the throttle makes up for drag.
        most = self._full_thrust * GRAVITY / math.hypot(GRAVITY, abs(self.push))
        upward = max(0.0, min(most, GRAVITY + self.lift - vertical))
        self._accelerate(dt, level + self.push * (upward / GRAVITY), vertical + upward - GRAVITY)

    def move_by_thrust(self, dt: float, push: complex, thrust: float) -> None:
        """As `move`, with nothing holding the height. ArduPilot adds what the lean costs."""
        level, vertical = self._lean(dt, push)
        upward = self._full_thrust * min(thrust, GRAVITY / math.hypot(GRAVITY, abs(self.push)))
        self.lift += (upward - GRAVITY - self.lift) * (dt / (self.LIFT_LAG + dt))
        self._accelerate(dt, level + self.push * (1 + self.lift / GRAVITY), vertical + self.lift)

    def drift(self, dt: float) -> None:
        self.move_by_thrust(dt, 0j, 0.0)

    def _lean(self, dt: float, push: complex) -> tuple[complex, float]:
        """Lean toward a demand, and give the horizontal and the vertical drag."""
        frequency = self.LEAN_FREQUENCY
        swing = frequency * (push - self.push) - 2 * self.LEAN_DAMPING * self._push_rate
        self._push_rate += swing * (frequency * dt)
        self.push += self._push_rate * dt

        # Drag acts along each body axis, so the copter is faster diagonally than nose first.
        nose = cmath.rect(1.0, self.yaw)
        air, lean = (self.velocity - self.wind) / nose, self.push / nose / GRAVITY
        pitch = complex(1.0, lean.real) / math.hypot(1.0, lean.real)
        roll = complex(1.0, lean.imag * pitch.real)
        roll /= abs(roll)
        pitched = complex(air.real, self.climb) * pitch
        rolled = complex(air.imag, pitched.imag) * roll
        forward, left, up = pitched.real, rolled.real, rolled.imag
        rotor, frame = -self._drag * self.ROTOR_DRAG, -self._drag * self.FRAME_DRAG
        side = complex(left * (rotor + frame * abs(left)), up * frame * abs(up)) / roll
        front = complex(forward * (rotor + frame * abs(forward)), side.imag) / pitch
        return complex(front.real, side.real) * nose, front.imag


class Sub(Body):
    """A small ROV with vectored thrusters: level, a little buoyant, and 1.5 m/s at best."""

    THRUSTER_LAG = 0.15
    WATER_DRAG = 0.9
    BUOYANCY = 0.02

    max_push = 2.0
    max_lift = 1.5

    def move(self, dt: float, push: complex, lift: float) -> None:
        share = dt / (self.THRUSTER_LAG + dt)
        self.push += (push - self.push) * share
        self.lift += (lift - self.lift) * share
        flow, drag = self.velocity - self.wind, self._drag * self.WATER_DRAG
        # A strong current would otherwise turn the flow round within one step.
        level = self.push - flow * min(drag * abs(flow), 1 / dt)
        self._accelerate(dt, level, self.lift + self.BUOYANCY - drag * self.climb * abs(self.climb))
        if self.up > 0:
            self.up, self.climb = 0.0, 0.0

    def drift(self, dt: float) -> None:
        self.move(dt, 0j, 0.0)
