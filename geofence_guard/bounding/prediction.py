"""Foresees a breach while setpoints do not pass through the monitor, in time for a hold."""

import math
from collections.abc import Sequence
from itertools import pairwise

from geofence_guard.bounding.handback import Handback
from geofence_guard.bounding.limiter import Limiter
from geofence_guard.bounding.tracker import PERIOD
from geofence_guard.world import stopping
from geofence_guard.world.actions import Action
from geofence_guard.world.plane import dot, nearest_on
from geofence_guard.world.state import Control, Link, VehicleKind
from geofence_guard.world.vectors import Vec, add, subtract

WATCHED = (Control.PILOT, Control.MISSION, Control.UNKNOWN)
DECIDING = 3 * PERIOD
"""Seconds from a breach becoming foreseeable to the hold leaving: two ticks and the odometry."""
DEEPER = 0.3
"""Metres further into the margin that a hold must end, so that hovering there is left alone."""
SETTLED = 0.3
TURNING = 1.0
"""The m/s at which a vehicle may still move against a leg that it is turning onto."""
LONGEST_STOP = 10.0
ON_LEG = 4.0
"""Metres from a mission's leg within which the autopilot is taken to be flying it."""


class Prediction:
    def __init__(self, limiter: Limiter) -> None:
        self.mission: Sequence[Vec] = ()
        self._limiter, self._space, self._tracker = limiter, limiter.space, limiter.tracker
        self._odometry = limiter.tracker.odometry
        self._joined_at: Vec | None = None
        self._handback = Handback()

    def breach(self, *, idle: bool) -> str:
        """The zone that only a hold begun now still avoids; empty if there is none.

        While the monitor is `idle`, any setpoints that move the vehicle have gone round it.
        """
        state, odometry = self._limiter.scene.vehicle, self._odometry
        here = (odometry.place.real, odometry.place.imag, odometry.up)
        self._joined_at = (self._joined_at or here) if state.control is Control.MISSION else None
        channels = state.rc_channels if state.rc is Link.UP else ()
        if state.obeying is Action.HOLD and self._handback.zone:
            return self._handback.zone if self._must_stay_held(here, channels) else ""
        bypassed = idle and state.control is Control.SETPOINTS
        watched = (bypassed or state.control in WATCHED) and not self._tracker.grounded
        zone = self._foresee(here) if watched else ""
        if bypassed and zone and self._stopping_short(here):
            zone = ""
        self._handback.watch(zone if state.control is Control.PILOT else "", channels)
        return zone

    def _must_stay_held(self, here: Vec, channels: tuple[int, ...]) -> bool:
        moving = math.hypot(abs(self._odometry.velocity), self._odometry.climb) > SETTLED
        room = min((fence.clearance(here).distance for fence in self._space.fences), default=0.0)
        return self._handback.is_unsafe(channels, room - self._space.margin, moving=moving)

    def _foresee(self, here: Vec) -> str:
        place, (level, rise) = self._odometry.place, self._hold_path()
        survey = self._space.survey(abs(level), rise, level, rise)
        height = survey.ceiling if rise > 0 else survey.floor
        gap, touched = math.copysign(1.0, rise) * (height - here[2]), None
        if self._limiter.climbs and gap > 0 and gap - abs(rise) < _kept(gap, self._space.margin):
            touched = (*here[:2], height)
        for walls, clearance in survey.around.walls if survey.around else ():
            contact = walls.first_contact(place, level, _kept(walls.nearest(place)[0], clearance))
            if contact and self._limiter.located:
                touched = (contact.point.real, contact.point.imag, here[2])
        if touched is None or self._on_a_safe_leg(here, math.hypot(abs(level), rise)):
            return ""
        return name_at(self._limiter, touched)

    def _hold_path(self) -> tuple[complex, float]:
        vehicle, odometry, tracker = self._limiter.vehicle, self._odometry, self._tracker
        hold = stopping.hold(vehicle)
        wait = hold.dead_time + DECIDING
        braking = min(hold.acceleration, vehicle.full_lean) * tracker.brakes.strength
        upward = hold if vehicle.vehicle is VehicleKind.COPTER else tracker.upward.response
        # The lean shows a new stick before the velocity does.
        push = max(odometry.push, odometry.lean + odometry.drift, key=abs)
        # Slowing down is only half counted on, since the pilot can let go of it at any time.
        if dot(push, odometry.velocity) < 0:
            push /= 2
        return (
            hold.stop(odometry.velocity, push, wait, braking) + tracker.strain.carry,
            upward.stop(odometry.climb, odometry.lift, wait, upward.acceleration).real,
        )

    def _stopping_short(self, here: Vec) -> bool:
        """True if it is already slowing enough, as it does for a target inside the fence."""
        odometry = self._odometry
        velocity = (odometry.velocity.real, odometry.velocity.imag, odometry.climb)
        slowing = -dot(odometry.push, odometry.velocity) - odometry.lift * odometry.climb
        seconds = math.hypot(*velocity) ** 2 / (2 * slowing) if slowing > 0 else math.inf
        return seconds < LONGEST_STOP and self._clear(
            [here, add(here, velocity, seconds)], self._space.margin / 2
        )

    def _on_a_safe_leg(self, here: Vec, length: float) -> bool:
        """True while the autopilot follows a mission that keeps clear for some metres more."""
        if self._joined_at is None:
            return False
        mission = [(x, y, here[2] if math.isnan(up) else up) for x, y, up in self.mission]
        velocity = self._odometry.velocity
        # Whatever the mission says, it must still be possible to stop short of the line.
        least = velocity * (abs(velocity) / (2 * self._limiter.vehicle.full_lean))
        return self._clear([here, add(here, (least.real, least.imag, 0.0))], 0.0) and any(
            self._clear(_first_metres([here, *mission[index:]], length), self._space.margin / 2)
            for index, end in enumerate(mission)
            for start in (self._joined_at, *mission[max(index - 1, 0) : index])
            if self._follows(complex(*start[:2]), complex(*end[:2]))
        )

    def _follows(self, start: complex, end: complex) -> bool:
        place, velocity = self._odometry.place, self._odometry.velocity
        backward = dot(end - start, velocity) < -TURNING * abs(end - start)
        return abs(nearest_on(start, end, place) - place) < ON_LEG and not backward

    def _clear(self, points: Sequence[Vec], margin: float) -> bool:
        return not any(
            fence.conflicts(start, end, margin)
            for fence in self._space.fences
            for start, end in pairwise(points)
        )


def name_at(limiter: Limiter, point: Vec) -> str:
    """The zone whose boundary a point is on, or else the sensed obstacle that it may be."""
    distance, zone = min((f.clearance(point) for f in limiter.space.fences), default=(math.inf, ""))
    return "an obstacle" if distance > 0.5 and limiter.scene.obstacles is not None else zone


def _kept(clearance: float, margin: float) -> float:
    return min(margin, clearance) - min(DEEPER, min(margin, clearance) / 4)


def _first_metres(points: Sequence[Vec], length: float) -> list[Vec]:
    kept = [points[0]]
    for start, end in pairwise(points):
        leg = math.dist(start, end)
        if leg > length:
            return [*kept, add(start, subtract(end, start), length / leg)]
        length -= leg
        kept.append(end)
    return kept
