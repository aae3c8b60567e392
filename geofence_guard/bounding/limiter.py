"""Turns any velocity into the nearest one that is safe for the vehicle as it moves now."""

import math
from dataclasses import dataclass, field

from geofence_guard.bounding.braking import BrakingWatch
from geofence_guard.bounding.forecast import Forecast, Outlook
from geofence_guard.bounding.odometry import Odometry
from geofence_guard.bounding.plane import capped
from geofence_guard.bounding.settings import BoundingSettings
from geofence_guard.bounding.space import Survey, Sweep, box_fence
from geofence_guard.bounding.steering import Manner, limit_climb
from geofence_guard.bounding.strain import Strain
from geofence_guard.world import stopping
from geofence_guard.world.fence import Fence
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Floats
from geofence_guard.world.state import Control, Motion, Phase, VehicleKind, VehicleState
from geofence_guard.world.vectors import Vec
from geofence_guard.world.vehicle import VehicleSettings

PERIOD = 0.05
"""Seconds between checks of a command that stands."""
CUSHION = 0.15
TOLERATED = 0.5
"""Metres of the margin that two standard deviations of the position may use up."""
LOW = 1.0
"""Metres above the take-off spot below which a sideways move could tip a copter over."""
FARTHEST = 1e7

SPEED, FENCE, HEIGHT = "the speed limits", "the fence", "the height limits"
UNLOCATED = "no horizontal position"


@dataclass
class Scene:
    """What the monitor is told from outside, apart from odometry and commands."""

    vehicle: VehicleState = field(default_factory=VehicleState)
    fence: Fence | None = None
    fence_problem: str = ""
    """Why a fence that should be in force is not."""
    obstacles: Floats | None = None
    sight: float = math.inf
    blind: str = ""
    """Why obstacles that should be sensed are not."""


class Limiter:
    def __init__(self, parameters: Parameters, scene: Scene) -> None:
        self.scene, self.odometry, self.brakes = scene, Odometry(), BrakingWatch()
        self.strain, vehicle = Strain(), parameters[VehicleSettings]
        self.across = Forecast(stopping.horizontal(vehicle))
        self.upward = Forecast(stopping.vertical(vehicle))
        self.cause = ""
        """What the last answer was limited by."""
        self.touched: Vec = (0.0, 0.0, 0.0)
        """A point of the boundary that did it."""
        self.steering = False
        """The autopilot is following a velocity from here."""
        self.grounded, self._floored, self._ground = False, True, 0.0
        self._looked = math.nan
        self.configure(parameters)

    def configure(self, parameters: Parameters) -> None:
        self.settings = settings = parameters[BoundingSettings]
        self.vehicle = vehicle = parameters[VehicleSettings]
        self.margin = self._radius = parameters[FenceSettings].margin
        self.across.response = stopping.horizontal(vehicle)
        self.upward.response = stopping.vertical(vehicle)
        self._box = (box_fence(settings.box_min, settings.box_max),) if settings.box_min else ()
        self._axis_bound = min(*settings.velocity_max, *(-each for each in settings.velocity_min))
        self._set_manners()

    @property
    def fences(self) -> tuple[Fence, ...]:
        return (self.scene.fence, *self._box) if self.scene.fence else self._box

    @property
    def located(self) -> bool:
        motion = self.odometry.motion
        return motion is not None and motion.located and self.scene.vehicle.position_ok

    def observe(self, now: float, motion: Motion) -> None:
        odometry, across, upward = self.odometry, self.across, self.upward
        if not odometry.take(now, motion):
            return
        state, before = self.scene.vehicle, (self.grounded, self.brakes.strength)
        resting = state.phase is Phase.GROUND or not state.armed
        if resting:
            self._ground = odometry.up
        low = self.vehicle.vehicle is VehicleKind.COPTER and abs(odometry.up - self._ground) < LOW
        self.grounded = resting or low or state.phase in (Phase.TAKEOFF, Phase.LANDING)
        if self.grounded and self.vehicle.vehicle is VehicleKind.COPTER:
            self._floored = False
        obeyed = state.control is Control.SETPOINTS and not resting
        if not obeyed:
            self.coast()
        across.measure(now, motion.stamp, odometry.velocity)
        upward.measure(now, motion.stamp, odometry.climb)
        if obeyed and self.steering and not low:
            self.brakes.watch(now, odometry.velocity, across)
        else:
            self.brakes.restart(now, odometry.velocity, across)
        self.strain.update(odometry, across.error, self.vehicle.full_lean, steering=self.steering)
        doubt = 2 * motion.uncertainty - TOLERATED
        self._radius = self.margin + (doubt if 0 < doubt < math.inf else 0.0)
        self._looked = math.nan
        if before != (self.grounded, self.brakes.strength):
            self._set_manners()

    def sent(self, velocity: Vec, *, steering: bool = True) -> None:
        """`steering` is false where the velocity only stands for what the autopilot will do."""
        self.across.aim(complex(velocity[0], velocity[1]))
        self.upward.aim(velocity[2])
        self.steering = steering

    def pushed(self, push: complex, lift: float) -> None:
        """An acceleration was sent, with no velocity for the autopilot to hold."""
        self.across.drive(push)
        self.upward.drive(lift)
        self.steering = False

    def coast(self) -> None:
        """Nothing is known of what steers the vehicle."""
        self.pushed(self.odometry.push, self.odometry.lift)

    def outlooks(self, now: float) -> tuple[Outlook, Outlook]:
        """Horizontal and vertical."""
        if now != self._looked:
            self._looked = now
            braking = self.across.response.acceleration * self.brakes.strength
            self._outlooks = (
                self.across.outlook(now, braking, PERIOD, self.strain.carry),
                self.upward.outlook(now, self.upward.response.acceleration, PERIOD),
            )
        return self._outlooks

    def limit(self, now: float, wanted: Vec, *, cushioned: bool = True) -> Vec:
        """`wanted` itself comes back if it is safe."""
        self.cause = ""
        bounded = self._within_bounds(wanted)
        level, climb = complex(bounded[0], bounded[1]), bounded[2]
        look, rise = self.outlooks(now)
        manner, climbing = self._manners[cushioned]
        fastest = max(abs(level), abs(look.velocity) + manner.step)
        reach = max(abs(look.committed) + manner.easing.distance(fastest), abs(look.stop))
        tip = rise.committed.real + math.copysign(climbing.easing.distance(abs(climb)), climb)
        survey = self.survey(reach, tip, look.stop, rise.stop.real, self.strain.berth)
        place, up = self.odometry.place, self.odometry.up

        around, safe, safe_climb = survey.around, level, climb
        if around and self.strain.berth and (spare := around.spare(level, look)) < 1:
            # Only flying slower, and sinking slower, frees lean with which to keep off the wall.
            safe = capped(level, abs(self.odometry.velocity) * spare)
            safe_climb = max(climb, min(self.odometry.climb, 0.0) * spare)
        if self.vehicle.vehicle is not VehicleKind.ROVER:
            below, above = up - survey.floor - self.margin, survey.ceiling - up - self.margin
            safe_climb = limit_climb(safe_climb, below, above, rise, climbing)
        if safe_climb != climb:
            height = survey.ceiling if safe_climb < climb else survey.floor
            self.cause, self.touched = HEIGHT, (place.real, place.imag, height)

        if blind := self.scene.blind or (UNLOCATED if survey.walled and not self.located else ""):
            safe, self.cause = 0j, blind if level else self.cause
        elif around and (safe := around.steer(safe, look, manner)) != level:
            self.cause, self.touched = FENCE, (around.touched.real, around.touched.imag, up)
        if safe == level and safe_climb == climb:
            return bounded
        cause, limited = self.cause, self._scaled((safe.real, safe.imag, safe_climb))
        self.cause = cause
        return limited

    def clip(self, target: Vec) -> Vec:
        """The nearest legal point to a position target that a straight line reaches."""
        place, up = self.odometry.place, self.odometry.up
        level = complex(target[0], target[1])
        if abs(level - place) > FARTHEST:
            level = place + capped(level - place, FARTHEST)
        survey = self.survey(abs(level - place), target[2] - up, 0j, 0.0)
        height = target[2]
        if self.vehicle.vehicle is not VehicleKind.ROVER:
            low, high = survey.floor + self.margin, survey.ceiling - self.margin
            height = (low + high) / 2 if low > high else min(max(height, low), high)
        if height != target[2]:
            limit = survey.ceiling if height < target[2] else survey.floor
            self.cause, self.touched = HEIGHT, (place.real, place.imag, limit)
        if (around := survey.around) and (clipped := around.clip(level)) != level:
            self.cause, self.touched = FENCE, (around.touched.real, around.touched.imag, up)
            level = clipped
        return level.real, level.imag, height

    def survey(
        self, reach: float, rise: float, stop: complex, stop_rise: float, berth: float = 0.0
    ) -> Survey:
        """What bounds a move of up to `reach` across and `rise` up, and the shortest stop."""
        place, up = self.odometry.place, self.odometry.up
        lowest, highest = up + min(0.0, rise, stop_rise), up + max(0.0, rise, stop_rise)
        sweep = Sweep(place, up, reach, lowest, highest, stop, up + stop_rise)
        survey = Survey(sweep, self.margin, self._radius + berth, CUSHION)
        sub = self.vehicle.vehicle is VehicleKind.SUB
        usable = (-math.inf, 0.0) if sub else (self._ground + LOW, math.inf)
        inside = True
        for fence in self.fences:
            layers = fence.layers((place.real, place.imag, up), abs(stop) + self._radius)
            if not survey.add_layers(layers, usable, floored=self._floored):
                inside = False
                survey.add_other_zones(fence)
        self._floored |= inside and not self.grounded
        if self.scene.obstacles is not None:
            survey.add_obstacles(self.scene.obstacles)
        return survey

    def _within_bounds(self, wanted: Vec) -> Vec:
        settings, velocity = self.settings, wanted
        if math.hypot(*wanted) > self._axis_bound:
            limits = zip(wanted, settings.velocity_min, settings.velocity_max, strict=True)
            east, north, up = (min(max(each, low), high) for each, low, high in limits)
            velocity = east, north, up
        if self.scene.sight < math.inf:
            easing, response = self._manners[0][0].easing, self.across.response
            seen = easing._replace(lag=response.stopping.lag).speed(self.scene.sight - self.margin)
            level = capped(complex(*velocity[:2]), max(seen, settings.back_off_speed))
            velocity = level.real, level.imag, velocity[2]
        velocity = self._scaled(velocity)
        if velocity == wanted:
            return wanted
        self.cause = SPEED
        return velocity

    def _scaled(self, velocity: Vec) -> Vec:
        """Slowed along its own course until it is within every bound."""
        settings, speed = self.settings, math.hypot(*velocity)
        share = settings.max_speed / speed if speed > settings.max_speed else 1.0
        if speed > self._axis_bound:
            for each, low, high in zip(
                velocity, settings.velocity_min, settings.velocity_max, strict=True
            ):
                if not low <= each <= high:
                    share = min(share, (high if each > 0 else low) / each)
        if share == 1:
            return velocity
        return velocity[0] * share, velocity[1] * share, velocity[2] * share

    def _set_manners(self) -> None:
        back_off = 0.0 if self.grounded else self.settings.back_off_speed

        def manner(forecast: Forecast, strength: float, cushion: float) -> Manner:
            acceleration, _, _, settling, easing = forecast.response
            weakened = easing._replace(braking=easing.braking * strength)
            return Manner(weakened, acceleration * settling, cushion, back_off)

        self._manners = [
            (manner(self.across, self.brakes.strength, cushion), manner(self.upward, 1.0, cushion))
            for cushion in (0.0, CUSHION)
        ]
