"""The built-in vehicle and its autopilot's modes, with no topics attached."""

import cmath
import math
from collections.abc import Callable, Iterator
from itertools import count

from geofence_guard.autopilot.modes import COPTER, SUB
from geofence_guard.guard.sim_settings import Build
from geofence_guard.sim.bodies import Copter, Sub
from geofence_guard.sim.guidance import STEP, Guidance, level
from geofence_guard.world.setpoints import STOP, Frame, Setpoint
from geofence_guard.world.state import Control, Phase, VehicleKind
from geofence_guard.world.vectors import ZERO, Vec, add, from_euler, is_finite

MODES = {VehicleKind.COPTER: COPTER, VehicleKind.SUB: SUB}

COAST_TIME = 3.0
TRIM_TIME = 8.0
BRAKE_ACCELERATION = 7.5
PILOT_SPEED, PILOT_ACCELERATION, PILOT_BRAKING = 12.5, 5.0, 2.5
WAYPOINT_RADIUS = 2.0
RETURN_CONE_SLOPE, RETURN_WAIT = 3.0, 5.0
FLARE_HEIGHT, TOUCHDOWN_SPEED = 10.0, 0.5
SURFACE_DEPTH = 0.1
SOUNDING_STRIDE = 0.5
"""Metres between looks at the terrain, which cost far more than a step."""

Program = Iterator[None]
"""A mode. Each `next` flies one step of it."""


class Craft:
    """Give it setpoints with `command`, and call `step` for every STEP seconds."""

    def __init__(
        self,
        build: Build,
        kind: VehicleKind = VehicleKind.COPTER,
        ground: Callable[[float, float], float] = lambda _east, _north: 0.0,
    ) -> None:
        """`ground` gives the up of the ground under a copter."""
        self.is_sub, self._limits, self._ground = kind is VehicleKind.SUB, build.limits, ground
        self.modes = MODES[kind]
        self.body = Sub(build) if self.is_sub else Copter(build)
        east, north = build.home or build.start[:2]
        self.home: Vec = (east, north, ground(east, north))
        self.armed, self.landed = True, False
        self.floor = -math.inf
        """The up of the ground below. A sub meets none."""
        self._sounded = complex(math.inf)
        self.impact = 0.0
        """The speed of the last touchdown."""
        self.sticks: Vec = ZERO
        """East, north and up, each from -1 to 1."""
        self.mission: tuple[Vec, ...] = ()
        self._guidance = Guidance(self.body, build.limits)
        self._settle()
        if any(build.wind) and not self.landed:
            self._trim()
        self.set_mode("GUIDED")

    @property
    def position(self) -> Vec:
        return self.body.place.real, self.body.place.imag, self.body.up

    @property
    def velocity(self) -> Vec:
        return self.body.velocity.real, self.body.velocity.imag, self.body.climb

    @property
    def phase(self) -> Phase:
        return Phase.GROUND if self.landed or (self.is_sub and not self.armed) else self._phase

    def set_mode(self, mode: str) -> None:
        self.mode, self._phase = mode, Phase.UNDER_WAY
        self.control = self.modes.find(mode).control
        self._setpoint, self._age = STOP, 0.0
        self._program = {
            Control.SETPOINTS: self._obey,
            Control.PILOT: self._follow_sticks,
            Control.MISSION: self._fly_mission,
            Control.HOLD: self._brake,
            Control.RETURN: self._return,
            Control.LAND: self._surface if self.is_sub else self._land,
        }[self.control]()
        self._guidance.restart()

    def take_off(self, height: float) -> None:
        self.armed = True
        self.set_mode("GUIDED")
        self._program = self._climb_out(height)

    def command(self, setpoint: Setpoint) -> None:
        """Heard only in GUIDED. As in ArduPilot, a setpoint ends a take-off."""
        parts = setpoint[:4]
        numbers = [each for part in parts if part for each in part]
        numbers += [each or 0.0 for each in (setpoint.thrust, setpoint.yaw, setpoint.yaw_rate)]
        if self.control is not Control.SETPOINTS or not any(parts) or not is_finite(tuple(numbers)):
            return
        if self._phase is Phase.TAKEOFF:
            self.set_mode("GUIDED")
        if _form(setpoint) != _form(self._setpoint):
            self._guidance.restart()
        self._setpoint = self._from_body(setpoint) if setpoint.frame is Frame.BODY else setpoint
        self._age = 0.0

    def step(self) -> None:
        place = self.body.place
        if self.armed:
            next(self._program)
        else:
            self.body.drift(STEP)
            self._guidance.restart()
        if self.landed:
            self.body.place = place
        self._settle()

    def _trim(self) -> None:
        """Start as if it had long held its place in this wind."""
        body = self.body
        place, up = body.place, body.up
        for _ in self._keep(STOP, TRIM_TIME):
            pass
        body.place, body.up, body.velocity, body.climb = place, up, 0j, 0.0

    def _settle(self) -> None:
        if self.is_sub:
            return
        body = self.body
        if abs(body.place - self._sounded) > SOUNDING_STRIDE:
            self._sounded, self.floor = body.place, self._ground(body.place.real, body.place.imag)
        touching = body.up <= self.floor
        if touching:
            if not self.landed:
                self.impact = math.hypot(abs(body.velocity), body.climb)
            body.up, body.climb, body.velocity, body.push = self.floor, 0.0, 0j, 0j
            self._guidance.rest()
        self.landed = touching

    def _from_body(self, setpoint: Setpoint) -> Setpoint:
        nose = cmath.rect(1.0, self.body.yaw)

        def turned(vector: Vec | None, origin: Vec = ZERO) -> Vec | None:
            if vector is None:
                return None
            flat = level(vector) * nose
            return add(origin, (flat.real, flat.imag, vector[2]))

        return setpoint._replace(
            velocity=turned(setpoint.velocity),
            position=turned(setpoint.position, self.position),
            acceleration=turned(setpoint.acceleration),
            yaw=None if setpoint.yaw is None else setpoint.yaw + self.body.yaw,
        )

    def _obey(self) -> Program:
        while True:
            setpoint = self._setpoint
            velocity, position, acceleration, attitude = setpoint[:4]
            self._age += STEP
            if self._age > COAST_TIME and setpoint is not STOP:
                self._expire()
            elif velocity and (position or acceleration) and not attitude:
                # Until the next setpoint, the target carries on along its own trajectory.
                self._setpoint = setpoint._replace(
                    position=position and add(position, velocity, STEP),
                    velocity=add(velocity, acceleration or ZERO, STEP),
                )
            self._guidance.follow(self._setpoint)
            yield

    def _expire(self) -> None:
        setpoint, self._age = self._setpoint, -math.inf
        if setpoint.attitude:
            self._guidance.restart()
            self._setpoint = Setpoint(attitude=from_euler(0.0, 0.0, self.body.yaw))
        elif setpoint.position:
            self._setpoint = Setpoint(
                position=setpoint.position, velocity=setpoint.velocity and ZERO, yaw=setpoint.yaw
            )
        else:
            self._setpoint = STOP

    def _follow_sticks(self) -> Program:
        limits = self._limits
        speed = limits.autopilot_speed if self.is_sub else PILOT_SPEED
        while True:
            east, north, up = self.sticks
            scale = speed / max(1.0, math.hypot(east, north))
            wanted = (east * scale, north * scale, up * limits.autopilot_climb_speed)
            acceleration = PILOT_ACCELERATION if east or north else PILOT_BRAKING
            self._guidance.follow(Setpoint(wanted), None if self.is_sub else acceleration)
            yield

    def _brake(self) -> Program:
        while True:
            self._guidance.follow(STOP, None if self.is_sub else BRAKE_ACCELERATION)
            yield

    def _keep(self, setpoint: Setpoint, seconds: float = math.inf) -> Program:
        for step in count():
            if step * STEP >= seconds:
                return
            self._guidance.follow(setpoint)
            yield

    def _go(self, goal: Vec, radius: float = WAYPOINT_RADIUS) -> Program:
        while math.dist(self.position, goal) > radius:
            yield from self._keep(Setpoint(position=goal), STEP)

    def _stop(self) -> Program:
        while math.hypot(*self.velocity) > 0.2:
            yield from self._keep(STOP, STEP)

    def _climb_out(self, height: float) -> Program:
        self._phase = Phase.TAKEOFF
        self._setpoint = Setpoint(position=(*self.position[:2], self.home[2] + height))
        yield from self._go((*self.position[:2], self.home[2] + height), 0.1 * height)
        self._phase = Phase.UNDER_WAY
        yield from self._obey()

    def _fly_mission(self) -> Program:
        for waypoint in self.mission:
            yield from self._go(waypoint)
        yield from self._keep(Setpoint(position=self.mission[-1]) if self.mission else STOP)

    def _return(self) -> Program:
        yield from self._stop()
        (east, north, up), home = self.position, self.home
        cone = RETURN_CONE_SLOPE * math.dist((east, north), home[:2])
        up = max(up, home[2] + min(self._limits.return_altitude, cone))
        yield from self._go((east, north, up), 0.5)
        yield from self._go((*home[:2], up))
        yield from self._keep(Setpoint(position=(*home[:2], up)), RETURN_WAIT)
        yield from self._land()

    def _land(self) -> Program:
        self._phase = Phase.LANDING
        while not self.landed:
            high = self.body.up - self.floor > FLARE_HEIGHT
            speed = self._limits.autopilot_descent_speed if high else TOUCHDOWN_SPEED
            yield from self._keep(Setpoint((0.0, 0.0, -speed)), STEP)
        self.armed = False
        yield from self._keep(STOP)

    def _surface(self) -> Program:
        while self.body.up < -SURFACE_DEPTH:
            yield from self._keep(Setpoint((0.0, 0.0, self._limits.autopilot_climb_speed)), STEP)
        yield from self._keep(Setpoint(position=(*self.position[:2], 0.0)))


def _form(setpoint: Setpoint) -> str:
    if setpoint.attitude:
        return "attitude"
    if setpoint.position:
        return "trajectory" if setpoint.velocity else "position"
    return "velocity" if setpoint.velocity else "acceleration"
