"""Turns any velocity into the nearest one that is safe for the vehicle as it moves now."""

import cmath
import math

from geofence_guard.bounding.bounds import VelocityBounds
from geofence_guard.bounding.forecast import Forecast, Outlook
from geofence_guard.bounding.scene import Scene
from geofence_guard.bounding.settings import BoundingSettings
from geofence_guard.bounding.space import Space
from geofence_guard.bounding.steering import Manner, limit_climb
from geofence_guard.bounding.survey import Survey
from geofence_guard.bounding.tracker import Tracker
from geofence_guard.world.plane import capped
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vectors import ZERO, Vec
from geofence_guard.world.vehicle import VehicleSettings

FARTHEST = 1e7
LEAD = 1.2
"""Seconds by which a vehicle trails a position target that moves."""

SPEED, FENCE, HEIGHT = "the speed limits", "the fence", "the height limits"
SIGHT = "the speed that stops within sensor range"
GROUND = "what the ground ahead allows"
UNLOCATED, NO_ROOM = "no horizontal position", "the fence's heights are unknown here"


class Limiter:
    def __init__(self, parameters: Parameters, scene: Scene) -> None:
        self.scene, self.tracker = scene, Tracker(parameters)
        self.space = Space(parameters, scene, self.tracker)
        self.cause = ""
        """What the last answer was limited by."""
        self.touched = ZERO
        """A point of the boundary that did it."""
        self.configure(parameters)

    def configure(self, parameters: Parameters) -> None:
        self.settings, self.vehicle = parameters[BoundingSettings], parameters[VehicleSettings]
        self.climbs = self.vehicle.vehicle is not VehicleKind.ROVER
        self.tracker.configure(parameters)
        self.space.configure(parameters)
        self._bounds = VelocityBounds(self.settings)
        self._manners: dict[tuple[float, bool, float], tuple[Manner, Manner]] = {}

    @property
    def located(self) -> bool:
        motion = self.tracker.odometry.motion
        return motion is not None and motion.located and self.scene.vehicle.position_ok

    def limit(self, now: float, wanted: Vec, cushion: float) -> Vec:
        """`wanted` itself comes back if it is safe. It rests `cushion` short of the margin."""
        self.cause, tracker = "", self.tracker
        if math.hypot(*wanted) > self._bounds.slowest or self.scene.sight < math.inf:
            wanted = self._within_bounds(wanted)
        level, climb = complex(wanted[0], wanted[1]), wanted[2]
        reach = tracker.across.reach(now, level, tracker.brakes.strength)
        rise = tracker.upward.reach(now, climb, 1.0)
        if self.space.surely_free(reach + abs(tracker.strain.stray), rise) and self.located:
            return wanted
        safe, safe_climb = self._keep_inside(now, level, climb, reach, self._manners_for(cushion))
        if safe == level and safe_climb == climb:
            return wanted
        return self._bounds.scaled((safe.real, safe.imag, safe_climb))

    def clip(self, target: Vec) -> Vec:
        """The nearest legal point to a position target that a straight line reaches."""
        odometry, margin = self.tracker.odometry, self.space.margin
        level, height = complex(target[0], target[1]), target[2]
        if abs(level - odometry.place) > FARTHEST:
            level = odometry.place + capped(level - odometry.place, FARTHEST)
        survey = self.space.survey(abs(level - odometry.place), height - odometry.up, 0j, 0.0)
        low, high = survey.floor + margin, survey.ceiling - margin
        # A target this near is flown to at about the back-off speed.
        back = 0.0 if self.tracker.grounded else self.settings.back_off_speed * LEAD
        low, high = min(low, odometry.up + back), max(high, odometry.up - back)
        if self.climbs and not low <= height <= high:
            height = (low + high) / 2 if low > high else min(max(height, low), high)
            self._blame_height(survey, height - target[2])
        if (around := survey.around) and (clipped := around.clip(level, back)) != level:
            self._blame_wall(around.touched)
            level = clipped
        return level.real, level.imag, height

    def _keep_inside(
        self, now: float, level: complex, climb: float, reach: float, manners: tuple[Manner, Manner]
    ) -> tuple[complex, float]:
        tracker, space, (manner, climbing) = self.tracker, self.space, manners
        odometry, (look, rise) = tracker.odometry, tracker.outlooks(now)
        tip = rise.committed.real + math.copysign(climbing.easing.distance(abs(climb)), climb)
        survey = space.survey(reach, tip, look.stop, rise.stop.real, tracker.strain.berth)
        if survey.nowhere:
            self.cause = NO_ROOM
            return 0j, 0.0
        around, safe, safe_climb, fastest = survey.around, level, climb, math.inf
        if survey.level_for < reach:
            safe = capped(level, tracker.across.response.stopping.speed(survey.level_for))
            self.cause = self.cause if safe == level else GROUND
        if around and tracker.strain.berth and (spare := around.spare(self._unsteered(look))) < 1:
            # Only flying slower, and sinking slower, frees lean with which to keep off the wall.
            fastest = abs(odometry.velocity) * spare
            safe = capped(safe, fastest)
            safe_climb = max(climb, min(odometry.climb, 0.0) * spare)
            self._blame_wall(around.touched)
        if self.climbs and (survey.ceiling < math.inf or survey.floor > -math.inf):
            below, above = odometry.up - survey.floor, survey.ceiling - odometry.up
            asked = safe_climb
            safe_climb = limit_climb(
                asked, below - space.margin, above - space.margin, rise, climbing
            )
            if safe_climb != asked:
                self._blame_height(survey, safe_climb - asked)
        if blind := self.scene.blind or ("" if not survey.walled or self.located else UNLOCATED):
            self.cause = blind if level else self.cause
            return 0j, safe_climb
        if around and (steered := around.steer(safe, look, manner)) != safe:
            self._blame_wall(around.touched)
            return capped(steered, max(fastest, manner.back_off)), safe_climb
        return safe, safe_climb

    def _unsteered(self, look: Outlook) -> complex:
        """The stop of a vehicle that cannot make the turn it was asked for."""
        return cmath.rect(abs(look.stop), cmath.phase(self.tracker.odometry.velocity))

    def _within_bounds(self, wanted: Vec) -> Vec:
        east, north, up = self._bounds.clipped(wanted)
        seen = self.tracker.across.response.stopping.speed(self.scene.sight - self.space.margin)
        level = capped(complex(east, north), max(seen, self.settings.back_off_speed))
        if (level.real, level.imag, up) == wanted:
            return wanted
        self.cause = SPEED if level == complex(east, north) else SIGHT
        return level.real, level.imag, up

    def _blame_wall(self, point: complex) -> None:
        self.cause, self.touched = FENCE, (point.real, point.imag, self.tracker.odometry.up)

    def _blame_height(self, survey: Survey, change: float) -> None:
        place, height = self.tracker.odometry.place, survey.ceiling if change < 0 else survey.floor
        self.cause, self.touched = HEIGHT, (place.real, place.imag, height)

    def _manners_for(self, cushion: float) -> tuple[Manner, Manner]:
        """Horizontal and vertical."""
        tracker = self.tracker
        key = (cushion, tracker.grounded, tracker.brakes.strength)
        if key not in self._manners:
            back_off = 0.0 if tracker.grounded else self.settings.back_off_speed

            def manner(forecast: Forecast, strength: float) -> Manner:
                acceleration, _, _, settling, easing = forecast.response
                weakened = easing._replace(braking=easing.braking * strength)
                return Manner(weakened, acceleration * settling, cushion, back_off)

            self._manners[key] = manner(tracker.across, key[2]), manner(tracker.upward, 1.0)
        return self._manners[key]
