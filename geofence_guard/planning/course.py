"""A route being flown: how far along it the vehicle is, and how fast it may go there."""

import math
from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

import numpy as np

from geofence_guard.planning.limits import Handling, Limits
from geofence_guard.planning.memory import Obstacles
from geofence_guard.world.vectors import ZERO, Vec, add, subtract

HAIRPIN = math.radians(100)


def _dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


class Course:
    def __init__(self, points: list[Vec], limits: Limits, handling: Handling) -> None:
        self._handling = handling
        lengths = [math.dist(a, b) for a, b in pairwise(points)]
        self.marks = [0.0, *accumulate(lengths)]
        """How far along each of the given points is."""
        self.length = self.marks[-1]
        self.progress = 0.0
        kept = [0, *(n + 1 for n, length in enumerate(lengths) if length > 0.01)]
        self.points = [points[n] for n in kept]
        self._along = [self.marks[n] for n in kept]
        self._headings = [
            add(ZERO, subtract(b, a), 1 / math.dist(a, b)) for a, b in pairwise(self.points)
        ] or [ZERO]
        bends = [math.acos(max(-1.0, min(_dot(a, b), 1.0))) for a, b in pairwise(self._headings)]
        self._bends = [0.0, *bends, 0.0]
        self._speeds = self._bend_speeds(limits)

    def at(self, along: float) -> Vec:
        if along >= self._along[-1]:
            return self.points[-1]
        n = self._segment(along)
        return add(self.points[n], self._headings[n], along - self._along[n])

    def advance(self, position: Vec, reach: float) -> float:
        """Move on, by up to `reach`, to the place nearest a position. Gives the distance to it."""
        start, least = self.progress, math.inf
        for n in range(self._segment(start), self._segment(start + reach) + 1):
            ahead = _dot(subtract(position, self.points[n]), self._headings[n])
            end = self._along[n + 1] if n + 1 < len(self._along) else 0.0
            along = min(max(self._along[n] + ahead, self._along[n], start), end, start + reach)
            if (distance := math.dist(position, self.at(along))) < least:
                self.progress, least = along, distance
        # An aim that has folded back round a hairpin would never draw the vehicle to its tip.
        n = self._segment(self.progress) + 1
        if self._bends[n] > HAIRPIN and self._along[n] - self.progress < 0.6 * reach:
            self.progress = self._along[n]
        return least

    def speed_limit(self, speed: float) -> float:
        """The setpoint from which a vehicle at `speed` can still make every bend ahead."""
        handling, least = self._handling, math.inf
        braking, lead = handling.stopping.braking, speed * handling.lag
        for n in range(bisect_left(self._along, self.progress), len(self._along) - 1):
            room = 2 * braking * max(self._along[n] - self.progress - lead, 0.0)
            if room > least:
                break
            least = min(least, self._speeds[n] ** 2 + room)
        return math.sqrt(least)

    def level_off(self, along: float, rise: float) -> float:
        """The height at which a climb or a descent that is under way at `along` ends."""
        n = self._segment(along)
        while n < len(self.points) - 1 and self._headings[n][2] * rise > 0:
            n += 1
        return self.points[n][2] if n > self._segment(along) else self.at(along)[2]

    def _remaining(self) -> list[Vec]:
        return [self.at(self.progress), *self.points[self._segment(self.progress) + 1 :]]

    def passes(self, sensed: Obstacles, across: float, up: float) -> bool:
        """Whether what is left of the course stays clear of every point, sideways or in height."""
        line, points = np.array(self._remaining()), sensed.points
        if not len(points):
            return True
        starts, ends = line[:-1], line[1:]
        within = np.maximum(starts, ends) >= points.min(axis=0) - across
        within &= np.minimum(starts, ends) <= points.max(axis=0) + across
        nearby = within[:, 0] & within[:, 1]
        starts, legs = starts[nearby], (ends - starts)[nearby]
        spans = legs[:, 0] + 1j * legs[:, 1] + 1e-9
        offsets = points[:, :1] + 1j * points[:, 1:2] - (starts[:, 0] + 1j * starts[:, 1])
        share = np.clip((offsets / spans).real, 0, 1)
        point, leg = np.nonzero(np.abs(offsets - share * spans) < across)
        # Beside a steep leg, any of its heights may be the one that matters.
        shares = share[point, leg] + np.array([[-across], [across]]) / np.abs(spans[leg])
        heights = starts[leg, 2] + np.clip(shares, 0, 1) * legs[leg, 2]
        low, high = heights.min(axis=0) - up, heights.max(axis=0) + up
        return not ((points[point, 2] > low) & (sensed.bottoms[point] < high)).any()

    def _segment(self, along: float) -> int:
        return max(min(bisect_right(self._along, along), len(self._along) - 1) - 1, 0)

    def _bend_speeds(self, limits: Limits) -> list[float]:
        """The vehicle rounds off all the bends within a short stretch as one."""
        stretch = min(max(limits.clearance, 2.0), 5.0)
        turned = [0.0, *accumulate(self._bends)]
        speeds = []
        for along, heading in zip(self._along, self._headings, strict=False):
            first = bisect_left(self._along, along - stretch / 2)
            turn = turned[bisect_right(self._along, along + stretch / 2)] - turned[first]
            steepness = abs(heading[2]) / limits.vertical_speed(heading[2])
            turning = math.sqrt(self._handling.turning * stretch / max(turn, 1e-6))
            speeds.append(min(turning, 1 / max(steepness, 1e-6)))
        return speeds
