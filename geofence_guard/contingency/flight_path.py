"""The path that a mission's items make a vehicle fly."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from geofence_guard.contingency import curves
from geofence_guard.contingency.evidence import Evidence
from geofence_guard.contingency.legs import distinct, flown_along, points_at, turns
from geofence_guard.contingency.mission import MOVES, Mission, Step, Verb
from geofence_guard.contingency.pieces import Piece, Role, exempted
from geofence_guard.contingency.places import Destination
from geofence_guard.contingency.returns import (
    OVERHEAD,
    SLOW_LANDING,
    TURN_CHORDS,
    Departures,
    direct_paths,
)
from geofence_guard.errors import InputError
from geofence_guard.world.ground import ground_under
from geofence_guard.world.site import Floats, Site
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vectors import ZERO, Vec, subtract
from geofence_guard.world.zones import Datum

MAX_PIECES = 300_000
FOLLOWING_STEP = 10.0, 30.0
"""The least and the most metres between the points of a leg that follows the terrain."""
PLANE_LOITER = 80.0
"""The larger of ArduPlane's and PX4's default radii."""


class FlightPath:
    """Flies steps one after another, from the ground at home or from the first step's place."""

    def __init__(
        self, mission: Mission, site: Site, evidence: Evidence, home: Destination, *, airborne: bool
    ) -> None:
        self._mission, self._site, self._evidence, self._home = mission, site, evidence, home
        self._aircraft = evidence.aircraft
        self._winged = self._aircraft.turn_radius > 0 or mission.kind is VehicleKind.PLANE
        self._pieces: list[Piece] = []
        self._here, self._heading = home.pad, math.nan
        self._tangent = ZERO
        """With which a spline would start from here."""
        self._speed = math.nan
        self._item = self._visit = 0
        self._grounded, self._placed = not airborne, not airborne
        self._skipping: Vec | None = None
        """Where a vehicle that ignores its take-off item's position sets off from."""
        self.unchecked: dict[int, tuple[str, str, Vec]] = {}
        """By item: the reason, what to say, and where."""

    def fly(self, steps: Sequence[Step]) -> list[Piece]:
        moves = [step for step in steps if step.verb in MOVES]
        following = iter([*moves[1:], None])
        for step in steps:
            self._item = step.number
            if step.verb is Verb.SPEED:
                self._speed = step.speed
            elif step.verb is Verb.WAIT and self._placed:
                self._wait(step.seconds, Role.FLOWN)
            elif step.verb in MOVES:
                self._visit += 1
                self._move(step, next(following))
            if len(self._pieces) > MAX_PIECES:
                raise InputError(f"its path has over {MAX_PIECES:,} pieces; split the mission")
        return exempted(self._pieces, self._aircraft.min_terrain_clearance, winged=self._winged)

    def _move(self, step: Step, following: Step | None) -> None:
        if step.verb is Verb.UNKNOWN:
            self.unchecked[step.number] = "unchecked_item", step.remark, self._here
            return
        target = self._target(step, self._here)
        if not self._placed:
            self._here, self._placed = target, True
        if self._grounded and step.verb in (Verb.RETURN, Verb.LAND) and not step.place:
            self._wait(0.0)
        elif step.verb is Verb.RETURN:
            self._return()
        elif step.verb is Verb.LAND:
            self._land(step, target)
        elif step.verb is Verb.TAKEOFF:
            self._take_off(step, target)
        else:
            self._lift_off(target[2])
            self._go(step, target, following)

    def _go(self, step: Step, target: Vec, following: Step | None) -> None:
        start, smooth = self._here, not step.seconds
        if step.verb is Verb.LOITER and (step.radius or self._winged):
            self._circle(step, target)
            return
        if step.verb is Verb.SPLINE and not self._winged:
            arriving = ZERO
            if smooth and following and following.verb not in (Verb.RETURN, Verb.UNKNOWN):
                after = self._target(following, target)
                arriving = subtract(after, start if following.verb is Verb.SPLINE else target)
            self._follow(curves.spline(start, target, self._tangent, arriving), step)
            self._tangent = arriving
        else:
            self._straight(target, step)
            self._tangent = subtract(target, start) if smooth else ZERO
        self._wait(step.seconds)
        if step.verb is Verb.TOUCH_DOWN:
            self._touch_down((*target[:2], self._pad_up(step, target)))
            self._lift_off(target[2])

    def _take_off(self, step: Step, target: Vec) -> None:
        apart = math.dist(target[:2], self._here[:2]) > OVERHEAD
        if self._grounded and self._winged and apart and not step.vertical:
            self._add(target, Role.LIFT_OFF)
            self._grounded = False
        else:
            self._lift_off(target[2])
            top = self._here
            self._straight(target)
            if apart and not self._mission.flies_to_takeoff:
                self._skipping = top
        self._wait(0.0)
        self._tangent = ZERO

    def _land(self, step: Step, target: Vec) -> None:
        pad = (*target[:2], self._pad_up(step, target))
        self._lift_off(max(self._home.approach, self._here[2]))
        if self._winged and not step.vertical and math.dist(pad[:2], self._here[:2]) > OVERHEAD:
            self._turn_to(pad, may_cut=False)
            self._touch_down(pad)
            self._wait(0.0)
            self._pieces[-1] = self._pieces[-1]._replace(shares=(0.0, 0.0), by_pad=True)
            return
        overhead = (*pad[:2], self._here[2])
        if step.datum is Datum.AGL:
            overhead = (*pad[:2], pad[2] + self._here[2] - self._ground_up(self._here))
        self._straight(overhead, step)
        self._wait(0.0)
        self._touch_down(pad)

    def _return(self) -> None:
        zero = np.zeros(1)
        here = Departures(np.array([self._here]), zero + self._heading, *[zero] * 5)
        path = direct_paths(self._evidence, here, self._home)[0]
        speed, self._speed = self._speed, math.nan
        for point in distinct(path[:-1])[1:].tolist():
            self._add(tuple(point))
        self._speed = speed
        self._wait(0.0)
        self._touch_down(self._home.pad)

    def _circle(self, step: Step, centre: Vec) -> None:
        """A rotor told to loiter for a time may hold the centre or circle it, so both count."""
        radius = abs(step.radius) or max(self._aircraft.turn_radius, PLANE_LOITER)
        hovers = not (self._winged or step.turns)
        east, north, _ = subtract(self._here, centre)
        first = math.atan2(north, east) if east or north else 0.0
        lap = math.copysign(math.tau, -step.radius if step.radius else -1)
        ring = curves.arc(centre, radius, first, lap).tolist()
        lap_seconds = math.tau * radius / self._aircraft.cruise.speed
        stay = step.seconds or step.turns * lap_seconds
        stay = 0.0 if stay == math.inf else stay
        self._straight(centre if hovers else tuple(ring[-1]), step)
        for start, end in pairwise([ring[-1], *ring]):
            piece = Piece(tuple(start), tuple(end), self._item, self._visit, Role.ASIDE)
            self._pieces.append(piece._replace(linger=max(stay, lap_seconds)))
        if not hovers:
            # The last lap is flown piece by piece, so that the way home is checked all round it.
            for point in ring:
                self._add(tuple(point))
            if part := step.turns % 1:
                for point in curves.arc(centre, radius, first, part * lap).tolist():
                    self._add(tuple(point))
            stay = max(stay - (1 + part) * lap_seconds, 0.0)
        self._wait(
            stay, power=self._aircraft.hover_power if hovers else self._aircraft.cruise.power
        )
        self._tangent = ZERO

    def _straight(self, target: Vec, step: Step | None = None) -> None:
        self._turn_to(target)
        if step and step.datum is Datum.AGL and self._evidence.ground:
            self._follow(np.array([target]), step)
        elif target != self._here:
            self._add(target)
        if self._skipping and step:
            self._pieces.append(Piece(self._skipping, target, self._item, self._visit, Role.ASIDE))
            self._skipping = None

    def _turn_to(self, target: Vec, *, may_cut: bool = True) -> None:
        """A wing passes over its waypoint and then turns, unless it cuts the corner."""
        radius, here = self._aircraft.turn_radius, self._here
        if not radius or math.isnan(self._heading) or math.dist(here[:2], target[:2]) < OVERHEAD:
            return
        starts, headings, targets = np.array([here]), np.array([self._heading]), np.array([target])
        if may_cut:
            self._pieces.append(Piece(here, target, self._item, self._visit, Role.ASIDE))
        for east, north in turns(starts, headings, targets, radius, TURN_CHORDS)[0].tolist():
            if math.dist((east, north), self._here[:2]) > curves.SAG:
                self._add((east, north, here[2]))

    def _follow(self, points: Floats, step: Step) -> None:
        """In the terrain frame it is the height above the ground that changes steadily."""
        if step.datum is Datum.AGL and (ground := self._evidence.ground):
            corners = np.vstack([self._here, points])
            flown = flown_along(corners[:, :2])
            count = math.ceil(flown[-1] / np.clip(ground.cell_size, *FOLLOWING_STEP))
            marks = np.union1d(flown, np.linspace(0, flown[-1], min(count, MAX_PIECES) + 1))
            if len(marks) > 1:
                points = points_at(marks, flown, corners)
                below = ground.heights(points)
                line = np.interp(marks, marks[[0, -1]], below[[0, -1]])
                points[:, 2] += np.nan_to_num(below - line)
                points = points[1:]
        for point in points.tolist():
            self._add(tuple(point))

    def _lift_off(self, up: float) -> None:
        if self._grounded:
            self._add((*self._here[:2], up), Role.LIFT_OFF)
            self._grounded = False

    def _touch_down(self, pad: Vec) -> None:
        self._add(pad, Role.TOUCHDOWN, linger=SLOW_LANDING)
        self._grounded, self._heading, self._tangent = True, math.nan, ZERO

    def _wait(self, seconds: float, role: Role = Role.ARRIVAL, power: float | None = None) -> None:
        aircraft = self._aircraft
        power = power or (aircraft.cruise.power if self._winged else aircraft.hover_power)
        on_pad = {"shares": (math.nan, math.nan), "by_pad": True} if self._grounded else {}
        wait = 0.0 if seconds == math.inf else seconds
        self._add(self._here, role, wait=wait, wait_power=0 if on_pad else power, **on_pad)

    def _add(self, end: Vec, role: Role = Role.FLOWN, **more: Any) -> None:
        here, self._here = self._here, end
        self._pieces.append(Piece(here, end, self._item, self._visit, role, self._speed, **more))
        if math.dist(here[:2], end[:2]) > 1e-6:
            self._heading = math.atan2(end[1] - here[1], end[0] - here[0])

    def _target(self, step: Step, before: Vec) -> Vec:
        origin, amsl = self._site.origin, self._site.amsl
        assert origin is not None
        assert amsl is not None
        place = (*(origin.to_site(*step.place) if step.place else before[:2]), 0.0)
        if step.datum is not Datum.AGL:
            base = -amsl if step.datum is Datum.AMSL else self._home.pad[2]
            return *place[:2], before[2] if step.height is None else base + step.height
        if self._evidence.ground is None:
            remark = "its height is above the terrain, and none was given; add --terrain"
            self.unchecked[step.number] = "terrain_unknown", remark, place
        height = before[2] - self._ground_up(before) if step.height is None else step.height
        return *place[:2], self._ground_up(place) + height

    def _pad_up(self, step: Step, target: Vec) -> float:
        """A vehicle lands on the ground, whatever height its item gives."""
        if math.dist(target[:2], self._home.pad[:2]) < OVERHEAD:
            return self._home.pad[2]
        stated = target[2] if step.height is not None else self._home.pad[2]
        if step.datum is not Datum.AMSL:
            stated = min(stated, self._home.pad[2])
        return self._ground_up(target, min(stated, self._here[2]))

    def _ground_up(self, point: Vec, otherwise: float = 0.0) -> float:
        return ground_under(self._evidence.ground, point, otherwise)
