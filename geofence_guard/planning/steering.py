"""From a course to a velocity: the course gives the aim, and the probes have the last word."""

import cmath
import math
from typing import NamedTuple

import numpy as np
import shapely

from geofence_guard.planning.airspace import cropped, permitted
from geofence_guard.planning.course import Course
from geofence_guard.planning.limits import Handling, Limits
from geofence_guard.planning.route import Complexes
from geofence_guard.planning.ruler import Choice, Hazards, Ruler
from geofence_guard.planning.senses import Senses
from geofence_guard.world.fence import Fence
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.state import Motion
from geofence_guard.world.vectors import ZERO, Vec, subtract, yaw_of

SHORTEST_AIM = 1.0
GRACE = 0.25
"""Passing this far inside the clearance is corrected by steering, without braking."""
YAW_GAIN = 1.5
YAW_RATE = 1.0
FENCE_REFRESH = 10.0
"""Metres flown before the fence about the vehicle is sampled again."""


class Probes(NamedTuple):
    origin: Vec
    ends: tuple[Vec, ...]
    clear: tuple[bool, ...]


class Steering:
    def __init__(self, limits: Limits, senses: Senses) -> None:
        self.limits, self.handling = limits, Handling(limits)
        self._senses, self._ruler = senses, Ruler()
        self._radius = 2 * self.handling.lookahead + limits.clearance
        self._fence_points: Complexes = np.empty(0, complex)
        self._sampled: tuple[Fence | None, Vec, bool] | None = None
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
        vetted: bool,
    ) -> Setpoint:
        """Unless `guided`, the course may be blocked, and the probes must find their own way."""
        limits, handling, position = self.limits, self.handling, motion.position
        speed = math.hypot(*motion.velocity)
        reach = self.pursuit(motion)
        if not guided:
            reach = self._ruler.lookahead(handling.stopping.distance(speed) + 1, handling.lookahead)
        east, north, rise = subtract(course.at(course.progress + reach), position)
        across, distance = complex(east, north), math.hypot(east, north, rise)
        to_go = max(course.length - course.progress - reach, 0.0) + distance
        arrival = handling.stopping.speed(to_go)
        # An autopilot brakes lazily for a small error, so any excess of speed is overstated.
        arrival = max(arrival - max(speed - arrival, 0.0) / 2, 0.0)
        pace = min(limits.speed, course.speed_limit(speed), arrival)
        hazards = self._hazards(position, fence, limits.margin if vetted else limits.clearance)
        if abs(across) > 0.1:
            beyond = None if guided else subtract(course.at(course.progress + 2 * reach), position)
            if over:
                across, rise = self._feel_over(position, across, rise, beyond)
            else:
                across = self._feel_round(position, hazards, across, beyond)
        if distance < 1e-6:
            return Setpoint(velocity=ZERO, yaw_rate=0.0)

        pace = min(pace, limits.vertical_speed(rise) * distance / max(abs(rise), 1e-9))
        level_off = abs(course.level_off(course.progress + reach, rise) - position[2])
        climb = min(
            abs(rise) * pace / distance, handling.vertical_stopping.speed(max(level_off, abs(rise)))
        )
        ahead = abs(across) * pace / distance
        if ahead > 0:
            ahead = min(ahead, self._safe_speed(now, motion, hazards, across / abs(across)))
        velocity = cmath.rect(ahead, cmath.phase(across))
        return Setpoint(
            velocity=(velocity.real, velocity.imag, math.copysign(climb, rise)),
            yaw_rate=self._yaw_rate(motion, across),
        )

    def is_inside(self, position: Vec, fence: Fence | None) -> bool:
        self._fence_near(position, fence)
        return bool(self._sampled and self._sampled[2])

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
        forward, clearance = across / abs(across), self.limits.clearance
        obstacles = self._senses.memory.obstacles
        east, north, up = (np.vstack([obstacles.at(position[2]), obstacles.points]) - position).T
        offsets = (east + 1j * north) / forward
        section = (offsets.real + 1j * up)[np.abs(offsets.imag) < clearance]
        hazards = Hazards(section, np.full(len(section), clearance))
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
        if gaze is None or abs(across) < 0.1:
            return 0.0
        error = math.remainder(cmath.phase(across) - gaze - yaw_of(motion.attitude), math.tau)
        return max(-YAW_RATE, min(YAW_GAIN * error, YAW_RATE))

    def _hazards(self, position: Vec, fence: Fence | None, fence_clearance: float) -> Hazards:
        limits, here = self.limits, complex(*position[:2])
        walls = self._fence_near(position, fence) - here
        radii = np.full(len(walls), fence_clearance)
        if len(memory := self._senses.memory):
            up, band = position[2], limits.vertical_clearance
            east, north = memory.obstacles.between(up - band, up + band).T
            things = east + 1j * north - here
            things = things[np.abs(things) < self._radius]
            walls = np.concatenate([walls, things])
            radii = np.concatenate([radii, np.full(len(things), limits.clearance)])
        return Hazards(walls, radii)

    def _fence_near(self, position: Vec, fence: Fence | None) -> Complexes:
        """Points along the fence at this height. From outside, it is nothing to keep away from."""
        east, north, up = position
        if self._sampled:
            then, place, inside = self._sampled
            moved = math.dist(position, place) > (FENCE_REFRESH if inside else 0.5)
            if then is fence and not moved and abs(up - place[2]) < 0.5:
                return self._fence_points
        radius = self._radius + FENCE_REFRESH
        window = east - radius - 1, north - radius - 1, east + radius + 1, north + radius + 1
        area = cropped(*permitted(fence, self.limits, (up, up), position, 0.0), window)
        inside = bool(shapely.intersects_xy(area, east, north)) and area.area > 0
        self._sampled, self._fence_points = (fence, position, inside), np.empty(0, complex)
        if inside:
            spacing = max(min(self.limits.clearance / 4, 0.5), radius / 500)
            outline = area.simplify(0.01, preserve_topology=False).buffer(0).boundary
            points = shapely.get_coordinates(shapely.segmentize(outline, spacing)) @ (1, 1j)
            self._fence_points = points[np.abs(points - complex(east, north)) < radius]
        return self._fence_points
