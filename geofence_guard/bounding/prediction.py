"""Foresees a breach in the modes that take no setpoints, in time for a hold to prevent it."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from geofence_guard.bounding.limiter import Limiter
from geofence_guard.bounding.plane import dot, nearest_on
from geofence_guard.bounding.tracker import PERIOD
from geofence_guard.world import stopping
from geofence_guard.world.fence import Fence
from geofence_guard.world.state import Control, Link, VehicleKind
from geofence_guard.world.vectors import Vec, add, subtract

WATCHED = (Control.PILOT, Control.MISSION, Control.UNKNOWN)
DECIDING = 3 * PERIOD
"""Seconds from a breach becoming foreseeable to the hold leaving: two ticks and the odometry."""
DEEPER = 0.3
"""Metres further into the margin that a hold must end, so that hovering there is left alone."""
STICK_CENTRE, STICK_PLAY = 1500, 150
SETTLED = 0.3
ON_LEG = 4.0
"""Metres from a mission's leg within which the autopilot is taken to be flying it."""


class Prediction:
    def __init__(self, limiter: Limiter) -> None:
        self.mission: Sequence[Vec] = ()
        self._limiter = limiter
        self._joined_at: Vec | None = None
        self._zone = ""
        self._sticks: tuple[int, ...] = ()

    def breach(self) -> str:
        """The zone that only a hold begun now still avoids; empty if there is none."""
        limiter = self._limiter
        control, odometry = limiter.scene.vehicle.control, limiter.tracker.odometry
        here = (odometry.place.real, odometry.place.imag, odometry.up)
        self._joined_at = (self._joined_at or here) if control is Control.MISSION else None
        if control is Control.HOLD and self._still_pushing(here):
            return self._zone
        self._zone = self._foresee(here)
        self._sticks = limiter.scene.vehicle.rc_channels[:3] if control is Control.PILOT else ()
        return self._zone

    def _still_pushing(self, here: Vec) -> bool:
        """Handing back to sticks that have not moved would lose ground each time."""
        state, space = self._limiter.scene.vehicle, self._limiter.space
        pushed = [
            abs(now - before) < STICK_PLAY
            for now, before in zip(state.rc_channels, self._sticks, strict=False)
            if abs(before - STICK_CENTRE) > STICK_PLAY
        ]
        if not (self._zone and pushed and all(pushed) and state.rc is Link.UP):
            return False
        moving = abs(self._limiter.tracker.odometry.velocity) > SETTLED
        room = min((fence.clearance(here).distance for fence in space.fences), default=0.0)
        return moving or room < space.margin + DEEPER

    def _foresee(self, here: Vec) -> str:
        limiter = self._limiter
        control, odometry = limiter.scene.vehicle.control, limiter.tracker.odometry
        if control not in WATCHED or limiter.tracker.grounded:
            return ""
        level, rise = self._hold_path()
        survey = limiter.space.survey(abs(level), rise, level, rise)
        end = (here[0] + level.real, here[1] + level.imag, here[2] + rise)
        touched = None
        if limiter.climbs:
            height = survey.ceiling if rise > 0 else survey.floor
            gap = math.copysign(1.0, rise) * (height - here[2])
            if gap > 0 and gap - abs(rise) < _kept(gap, limiter.space.margin):
                touched = (*here[:2], height)
        for walls, clearance in survey.around.walls if survey.around and limiter.located else ():
            kept = _kept(walls.nearest(odometry.place)[0], clearance)
            if contact := walls.first_contact(odometry.place, level, kept):
                touched = (contact.point.real, contact.point.imag, here[2])
        if touched is None or self._on_a_safe_leg(here, math.dist(here, end)):
            return ""
        return name_at(limiter.space.fences, touched)

    def _hold_path(self) -> tuple[complex, float]:
        limiter = self._limiter
        vehicle, odometry = limiter.vehicle, limiter.tracker.odometry
        hold = stopping.hold(vehicle)
        wait = hold.dead_time + DECIDING
        braking = min(hold.acceleration, vehicle.full_lean) * limiter.tracker.brakes.strength
        upward = hold if vehicle.vehicle is VehicleKind.COPTER else limiter.tracker.upward.response
        # Slowing down is not counted on: the pilot can let go of that as fast as the hold begins.
        push = odometry.push if dot(odometry.push, odometry.velocity) > 0 else odometry.push / 2
        return (
            hold.stop(odometry.velocity, push, wait, braking),
            upward.stop(odometry.climb, odometry.lift, wait, upward.acceleration).real,
        )

    def _on_a_safe_leg(self, here: Vec, length: float) -> bool:
        """True while the autopilot follows a mission that keeps clear for some metres more."""
        if self._joined_at is None:
            return False
        limiter, mission = self._limiter, self.mission
        place, velocity = limiter.tracker.odometry.place, limiter.tracker.odometry.velocity
        # Whatever the mission says, it must still be possible to stop short of the line.
        least = velocity * (abs(velocity) / (2 * limiter.vehicle.full_lean))
        if not self._clear([here, add(here, (least.real, least.imag, 0.0))], 0.0):
            return False
        for index, end in enumerate(mission):
            for start in (self._joined_at, *mission[max(index - 1, 0) : index]):
                begin, finish = complex(*start[:2]), complex(*end[:2])
                foot = nearest_on(begin, finish, place)
                if abs(foot - place) < ON_LEG and dot(finish - begin, velocity) >= -abs(
                    finish - begin
                ):
                    ahead = list(_first_metres([here, *mission[index:]], length))
                    if self._clear(ahead, limiter.space.margin / 2):
                        return True
        return False

    def _clear(self, points: Sequence[Vec], margin: float) -> bool:
        return not any(
            fence.conflicts(start, end, margin)
            for fence in self._limiter.space.fences
            for start, end in pairwise(points)
        )


def name_at(fences: Sequence[Fence], point: Vec) -> str:
    """The zone whose boundary a point is on. If it is on none, it is a sensed obstacle."""
    nearest = [fence.clearance(point) for fence in fences]
    named = [each.zone for each in nearest if not each.distance > 0.5]
    return named[0] if named else "an obstacle"


def _kept(clearance: float, margin: float) -> float:
    return min(margin, clearance) - min(DEEPER, min(margin, clearance) / 4)


def _first_metres(points: Sequence[Vec], length: float) -> Iterator[Vec]:
    yield points[0]
    for start, end in pairwise(points):
        leg = math.dist(start, end)
        if leg > length:
            yield add(start, subtract(end, start), length / leg)
            return
        length -= leg
        yield end
