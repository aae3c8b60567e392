"""Finds the nearest velocity whose stopping path keeps clear of the walls.

Each wall that a path meets becomes a straight side of the room that is left. The velocity is
fitted into those sides, and its new path is tried in turn, until one is clear.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from geofence_guard.bounding.forecast import Outlook, steered
from geofence_guard.bounding.walls import Contact, Edge, Walls
from geofence_guard.world.plane import Limit, capped, dot, nearest_on, project
from geofence_guard.world.stopping import Stopping

ROUNDS = 6
GRAZE = 0.02
"""Metres by which a path may dip below its clearance, so that it can run along a wall."""
HELPS = 0.05
"""The m/s at which a command counts as leaving the margin."""
SHED = 0.6
"""Metres of overrun at which a vehicle at full lean gives up all its speed."""
CLOSING = 0.4
"""A stop that comes less than these metres closer to a wall overruns it only in proportion."""
URGENCY = 2.0
"""Metres of room given up for each metre by which a stop would already overrun."""


class Manner(NamedTuple):
    """How one of the two motions is limited."""

    easing: Stopping
    step: float
    """The change of velocity that takes all of the autopilot's acceleration."""
    cushion: float
    """Metres short of the margin at which to come to rest."""
    back_off: float


def room(gap: float, committed: float, stop: float, cushion: float) -> float:
    """The metres left for a new setpoint to use. All three distances are toward one side."""
    left = gap - committed - (URGENCY * (stop - gap) if stop > gap else 0.0)
    return left - cushion if left > cushion else min(left, 0.0)


def retreat(wanted: float, back_off: float) -> float:
    """The most that a side may push back. A command that helps is left as it is."""
    return wanted if -back_off < wanted < -HELPS else -back_off


def limit_climb(wanted: float, below: float, above: float, look: Outlook, manner: Manner) -> float:
    """`below` and `above` are the metres to the margins of the floor and of the ceiling."""
    easing, _, cushion, back_off = manner
    committed, stop = look.committed.real, look.stop.real
    up, down = room(above, committed, stop, cushion), room(below, -committed, -stop, cushion)
    if easing.distance(abs(wanted)) <= (up if wanted > 0 else down) and up >= 0 <= down:
        return wanted
    highest = easing.speed(up) if up >= 0 else max(up / easing.lag, retreat(wanted, back_off))
    lowest = (
        -easing.speed(down) if down >= 0 else -max(down / easing.lag, retreat(-wanted, back_off))
    )
    if lowest > highest:
        lowest, highest = min(lowest, 0.0), max(highest, 0.0)
    return min(max(wanted, lowest), highest)


class Surroundings:
    """The walls within reach of one place, and the sides found among them so far."""

    def __init__(self, place: complex, radius: float) -> None:
        self.place, self.radius = place, radius
        self.walls: list[tuple[Walls, float]] = []
        """Each with the clearance to keep, which is less than `radius` inside the margin."""
        self.sides: list[Limit] = []
        self.touched = place
        """A point on the first wall that was in the way."""
        self._passable: list[Limit] = []

    def add(self, walls: Walls, reach: float, cushion: float) -> None:
        place, radius = self.place, self.radius
        clearance, point = walls.nearest(place)
        if clearance <= reach + radius + cushion:
            self.walls.append((walls, max(min(radius, clearance) - GRAZE, clearance * 1e-6)))
            if 0 < clearance < radius + cushion:
                self._keep_from(point, (point - place) / clearance)

    def come_in(self, point: complex, inward: complex) -> None:
        """The place is outside, and `point` is on the way in."""
        self._keep_from(point, -inward)

    def spare(self, stop: complex) -> float:
        """From 1, while a stop is clear, to 0 when it overruns by SHED metres."""
        self._meet_all(stop)
        overruns = [
            min(dot(stop, normal) - gap, dot(stop, normal) * SHED / CLOSING)
            for normal, gap in self.sides
        ]
        return min(max(1 - max(overruns, default=0.0) / SHED, 0.0), 1.0)

    def steer(self, wanted: complex, look: Outlook, manner: Manner) -> complex:
        velocity, committed, stop = look
        braking, lag = manner.easing
        self._meet_all(stop)
        for _ in range(ROUNDS):
            if self.sides:
                sent, soon = _Fitting(self.sides, wanted, look, manner).solve()
            else:
                sent, soon = wanted, velocity + steered(velocity, wanted, manner.step)
            if not self._meet(committed + sent * (lag + abs(sent) / (2 * braking)), stop) and (
                abs(soon - sent) < 1e-6
                or not self._meet(committed + soon * (lag + abs(soon) / (2 * braking)), stop)
            ):
                return sent
        return 0j

    def clip(self, target: complex, back: float) -> complex:
        """The nearest place to a target that a straight line reaches.

        From inside the margin, it is pushed no more than `back` metres toward the open.
        """
        wanted = target - self.place
        for _ in range(ROUNDS):
            path = project(wanted, [(normal, max(gap, -back)) for normal, gap in self.sides])
            if not self._meet(path, 0j):
                return target if path == wanted else self.place + path
        contact = self._contact(path)
        return self.place + capped(path, contact.travel if contact else 0.0)

    def _contact(self, path: complex) -> Contact | None:
        first = None
        for walls, clearance in self.walls:
            contact = walls.first_contact(self.place, path, clearance)
            if contact and (first is None or contact.travel < first.travel):
                first = contact
        return first

    def _meet_all(self, stop: complex) -> None:
        for _ in range(ROUNDS):
            if not self._meet(stop, stop):
                return

    def _meet(self, path: complex, stop: complex) -> bool:
        """Add the side that a path runs into, if there is a new one."""
        # A wall that is known already must not hide the one behind it.
        contact = self._contact(project(path, self._passable) if self._passable else path)
        if contact is None:
            return False
        _, normal, point, edge = contact
        # A side must leave the present stopping path on the inside, where that path is clear.
        if stop and ((point - self.place - stop) / normal).real < self.radius:
            normal, point = self._apart(edge, stop) or (normal, point)
        self._keep_from(point, normal)
        return True

    def _apart(self, edge: Edge, stop: complex) -> tuple[complex, complex] | None:
        """The direction from the stopping path to an edge that it misses, and the point there."""
        start, turn, length = edge
        end, here, there = start + length / turn, self.place, self.place + stop
        pairs = [(nearest_on(here, there, each), each) for each in (start, end)]
        pairs += [(each, nearest_on(start, end, each)) for each in (here, there)]
        on_path, point = min(pairs, key=lambda pair: abs(pair[1] - pair[0]))
        if on_path == point:
            return None
        normal = (point - on_path) / abs(point - on_path)
        crossed = max(dot(here - on_path, normal), dot(there - on_path, normal)) > 1e-6
        crossed |= min(dot(start - point, normal), dot(end - point, normal)) < -1e-6
        return None if crossed or dot(point - here, normal) < self.radius else (normal, point)

    def _keep_from(self, point: complex, normal: complex) -> None:
        if not self.sides:
            self.touched = point
        gap = ((point - self.place) / normal).real - self.radius
        self.sides.append((normal, gap))
        self._passable.append((normal, gap if gap > 0 else 0.0))


class _Fitting:
    """Velocities fitted into a set of sides."""

    def __init__(
        self, sides: Sequence[Limit], wanted: complex, look: Outlook, manner: Manner
    ) -> None:
        self._wanted, self._velocity, self._manner = wanted, look.velocity, manner
        _, committed, stop = look
        self._rooms = [
            (normal, room(gap, (committed / normal).real, (stop / normal).real, manner.cushion))
            for normal, gap in sides
        ]

    def solve(self) -> tuple[complex, complex]:
        """The setpoint, and the velocity that the autopilot heads for first on the way to it."""
        velocity, step = self._velocity, self._manner.step
        sent = self._fit(self._wanted)
        if abs(sent - velocity) <= step:
            return sent, sent
        soon = velocity + steered(velocity, sent, step)
        straight = velocity + capped(sent - velocity, step)
        if self._allows(straight) and self._allows(soon):
            return sent, soon
        near = self._fit(straight)
        # Braking and turning share one limit, so the turn gets what the braking leaves.
        if abs(near - velocity) > step:
            least = self._fit(velocity)
            near = least + (near - least) * _share(least - velocity, near - least, step)
        return near, near

    def _allows(self, velocity: complex) -> bool:
        """On the way to a setpoint, backing off from a side can wait, but not braking toward it."""
        braking, lag = self._manner.easing
        path = velocity * (lag + abs(velocity) / (2 * braking))
        return all(
            dot(path, normal)
            <= (left if left > 0 or dot(self._velocity, normal) > HELPS else 0) + 1e-9
            for normal, left in self._rooms
        )

    def _fit(self, velocity: complex) -> complex:
        (braking, lag), back_off = self._manner.easing, self._manner.back_off
        seconds = lag + abs(velocity) / (2 * braking)
        path = velocity * seconds
        shorter = project(path, self._rooms)
        if shorter == path:
            return velocity
        seconds = min(seconds, lag + self._manner.easing.speed(abs(shorter)) / (2 * braking))
        limits = [
            (normal, max(left / seconds, retreat((self._wanted / normal).real, back_off)))
            for normal, left in self._rooms
        ]
        return capped(project(velocity, limits), math.hypot(abs(velocity), back_off))


def _share(start: complex, run: complex, radius: float) -> float:
    """How much of a run stays within a radius of 0. None of it, if the start does not."""
    spare = radius * radius - abs(start) ** 2
    if spare <= 0:
        return 0.0
    along, square = dot(start, run), abs(run) ** 2
    return (math.sqrt(along * along + square * spare) - along) / square
