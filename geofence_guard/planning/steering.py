"""From a course to a velocity: the course gives the aim, and the probes have the last word."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from geofence_guard.planning.course import Course
from geofence_guard.planning.fence_points import FencePoints
from geofence_guard.planning.limits import Handling, Limits
from geofence_guard.planning.ruler import Choice, Hazards, Ruler
from geofence_guard.planning.senses import Senses
from geofence_guard.world.fence import Fence
from geofence_guard.world.setpoints import STOP, Setpoint
from geofence_guard.world.state import Motion
from geofence_guard.world.vectors import Vec, subtract, yaw_of

SHORTEST_AIM = 1.0
UPRIGHT = 0.1
"""An aim that is no further than this to the side has no bearing."""
GRACE = 0.25
"""Passing this far inside the clearance is corrected by steering, without braking."""
YAW_GAIN = 1.5
YAW_RATE = 1.0


class Probes(NamedTuple):
    origin: Vec
    ends: tuple[Vec, ...]
    clear: tuple[bool, ...]


class Steering:
    def __init__(self, limits: Limits, senses: Senses, *, tight: bool = False) -> None:
        """If `tight`, the probes let a course come as near to things as the margin."""
        self.limits, self.handling = limits, Handling(limits)
        self._radius = 2 * self.handling.lookahead + limits.clearance
        self._clearance = (limits.tightest() if tight else limits).clearance
        self.fence_points = FencePoints(limits, self._radius)
        self._senses, self._ruler = senses, Ruler()
        self._felt: tuple[Vec, Choice, complex | None] | None = None

    def pursuit(self, motion: Motion) -> float:
        """How far ahead to aim. At twice the lag, the vehicle's own delay draws the bend."""
        return max(2 * self.handling.lag * math.hypot(*motion.velocity), SHORTEST_AIM)

    def steer(
        self,
        now: float,
        motion: Motion,
        fence: Fence | None,
        course: Course,
        *,
        guided: bool,
        over: bool,
    ) -> Setpoint:
        """Unless `guided`, the course may be blocked, and the probes must find their own way."""
        handling, position = self.handling, motion.position
        speed, reach = math.hypot(*motion.velocity), self.pursuit(motion)
        if not guided:
            reach = self._ruler.lookahead(handling.stopping.distance(speed) + 1, handling.lookahead)
        aim = course.progress + reach
        east, north, rise = subtract(course.at(aim), position)
        across, distance = complex(east, north), math.hypot(east, north, rise)
        if distance < 1e-6:
            return STOP
        hazards = self._hazards(position, fence)
        beyond = None if guided else subtract(course.at(aim + reach), position)
        if abs(across) > UPRIGHT and over:
            across, rise = self._feel_over(position, across, rise, beyond)
        elif abs(across) > UPRIGHT:
            across = self._feel_round(position, hazards, across, beyond)

        pace = self._pace(course, speed, max(course.length - aim, 0.0) + distance)
        rate = min(pace / distance, self.limits.vertical_speed(rise) / max(abs(rise), 1e-9))
        to_level = max(abs(course.level_off(aim, rise) - position[2]), abs(rise))
        climb = min(rate * abs(rise), handling.vertical_stopping.speed(to_level))
        heading = cmath.rect(1.0, cmath.phase(across))
        ahead = heading * min(rate * abs(across), self._safe_speed(now, motion, hazards, heading))
        velocity = ahead.real, ahead.imag, math.copysign(climb, rise)
        return Setpoint(velocity=velocity, yaw_rate=self._yaw_rate(motion, across))

    def probes(self) -> Probes | None:
        """The last fan, for drawing."""
        if self._felt is None:
            return None
        (east, north, up), choice, forward = self._felt
        legs = choice.probes.tolist()
        if forward is None:
            ends = [(east + leg.real, north + leg.imag, up) for leg in legs]
        else:
            ends = [
                (east + leg.real * forward.real, north + leg.real * forward.imag, up + leg.imag)
                for leg in legs
            ]
        return Probes((east, north, up), tuple(ends), tuple(choice.clear.tolist()))

    def _pace(self, course: Course, speed: float, to_go: float) -> float:
        arrival = self.handling.stopping.speed(to_go)
        # An autopilot brakes lazily for a small error, so any excess of speed is overstated.
        arrival = max(arrival - max(speed - arrival, 0.0) / 2, 0.0)
        return min(self.limits.speed, course.speed_limit(speed), arrival)

    def _feel_round(
        self, position: Vec, hazards: Hazards, aim: complex, beyond: Vec | None
    ) -> complex:
        choice = self._ruler.choose(hazards, aim, beyond and complex(*beyond[:2]))
        self._felt = position, choice, None
        return choice.leg

    def _feel_over(
        self, position: Vec, across: complex, rise: float, beyond: Vec | None
    ) -> tuple[complex, float]:
        """The same probes, fanned up and down in the upright plane through the aim."""
        forward, clearance = across / abs(across), self._clearance
        obstacles = self._senses.memory.obstacles
        east, north, up = (np.vstack([obstacles.at(position[2]), obstacles.points]) - position).T
        offsets = (east + 1j * north) / forward
        section = (offsets.real + 1j * up)[np.abs(offsets.imag) < clearance]
        hazards = Hazards(section, clearance)
        onward = beyond and complex((complex(*beyond[:2]) / forward).real, beyond[2])
        choice = self._ruler.choose(hazards, complex(abs(across), rise), onward)
        self._felt = position, choice, forward
        return forward * choice.leg.real, choice.leg.imag

    def _safe_speed(self, now: float, motion: Motion, hazards: Hazards, heading: complex) -> float:
        """It can stop short of what it knows, and of where its sight ends."""
        moving, clearance = complex(*motion.velocity[:2]), self.limits.clearance
        room = hazards.free_length(heading, GRACE)
        if abs(moving) > 1:
            # Momentum alone sets no limit below a walk, or the vehicle could not steer away.
            coasting = hazards.free_length(moving / abs(moving), GRACE)
            room = min(room, max(coasting, self.handling.stopping.distance(1.0)))
        sight = self._senses.sight(now, cmath.phase(heading), abs(moving))
        return self.handling.stopping.speed(min(room, max(sight - clearance, sight / 4)))

    def _yaw_rate(self, motion: Motion, across: complex) -> float:
        """Turn the sensors to the way ahead, unless they see all round."""
        gaze = self._senses.gaze()
        if gaze is None or abs(across) < UPRIGHT:
            return 0.0
        error = math.remainder(cmath.phase(across) - gaze - yaw_of(motion.attitude), math.tau)
        return max(-YAW_RATE, min(YAW_GAIN * error, YAW_RATE))

    def _hazards(self, position: Vec, fence: Fence | None) -> Hazards:
        here, up, band = complex(*position[:2]), position[2], self.limits.vertical_clearance
        points = self.fence_points.near(position, fence) - here
        if len(memory := self._senses.memory):
            east, north = memory.obstacles.between(up - band, up + band).T
            things = east + 1j * north - here
            points = np.concatenate([points, things[np.abs(things) < self._radius]])
        return Hazards(points, self._clearance)
