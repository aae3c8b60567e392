"""BendyRuler: feel round the vehicle with probes, and take the clear one nearest the aim.

It works in any plane. A place is a complex number, with the vehicle at zero.
"""

import math
from typing import NamedTuple

import numpy as np

from geofence_guard.world.runs import entries
from geofence_guard.world.site import Complexes, Flags, Floats, Indices

OFFSETS = np.radians(np.arange(-170, 171, 5))
TURNS = np.exp(1j * OFFSETS)
SECOND_TURNS = np.exp(1j * np.radians([0, 45, -45]))
SIDE_RESISTANCE = math.radians(75)
"""A probe on the other side must be this much nearer the aim to be preferred."""
BATCH = 8
"""Second stages tried at once."""
BEARINGS = 360


class Hazards:
    """Points to keep a clearance from. A fence, round or straight, is a close row of them."""

    def __init__(self, points: Complexes, clearance: float) -> None:
        distances = np.abs(points)
        self.points = _nearest_by_bearing(points, distances) if len(points) > BEARINGS else points
        # Once too near, any way that leads no nearer is clear.
        self.clearance = min(clearance, float(distances.min(initial=np.inf)) - 0.02)

    def margins(self, starts: Complexes | complex, legs: Complexes) -> Floats:
        """The room to spare along each leg, which is negative if it is blocked."""
        lengths = np.abs(legs)[:, None]
        along = (self.points - np.reshape(starts, (-1, 1))) * (legs.conj()[:, None] / lengths)
        distances = np.abs(along - np.minimum(np.maximum(along.real, 0), lengths))
        least: Floats = distances.min(axis=1, initial=np.inf) - self.clearance
        return least

    def free_length(self, direction: complex, grace: float) -> float:
        """How far one can go along a unit vector before being `grace` too near to something."""
        met = entries(self.points * direction.conjugate(), max(self.clearance - grace, 0))
        return float(met.min(initial=np.inf))


def _nearest_by_bearing(points: Complexes, distances: Floats) -> Complexes:
    bearings = ((np.angle(points) + math.pi) * (BEARINGS / math.tau)).astype(int)
    least = np.full(BEARINGS + 1, np.inf)
    np.minimum.at(least, bearings, distances)
    nearest: Complexes = points[distances == least[bearings]]
    return nearest


class Choice(NamedTuple):
    leg: complex
    """Zero when every probe is blocked."""
    probes: Complexes
    clear: Flags


class Ruler:
    def __init__(self) -> None:
        self._side = 0.0
        self._stretch = 1.0
        """The share of the longest look-ahead that is in use."""

    def lookahead(self, shortest: float, longest: float) -> float:
        """It shrinks while the probes find no way on, and grows back when they do."""
        return max(shortest, self._stretch * longest)

    def choose(self, hazards: Hazards, aim: complex, beyond: complex | None = None) -> Choice:
        """Bend the leg to `aim` until it is clear.

        A leg must also have a way on toward `beyond`, which is left out when a route is known.
        """
        straight = np.array([aim])
        if hazards.margins(0j, straight)[0] >= 0 and _leads_on(hazards, straight, beyond)[0]:
            self._side, self._stretch = 0.0, min(self._stretch * 1.1, 1.0)
            return Choice(aim, straight, np.array([True]))
        probes = aim * TURNS
        margins = hazards.margins(0j, probes)
        clear = margins >= 0
        # A route has chosen its side already. The margin only breaks ties.
        resistance = SIDE_RESISTANCE * (OFFSETS * self._side < 0) if beyond is not None else 0.0
        costs = np.abs(OFFSETS) + resistance - 1e-3 * np.tanh(margins)
        ranked = np.flatnonzero(clear)[np.argsort(costs[clear])]
        best = _first_leading_on(hazards, probes, ranked, beyond)
        self._stretch = (
            min(self._stretch * 1.1, 1.0) if best >= 0 else max(self._stretch * 0.9, 0.1)
        )
        if not len(ranked):
            return Choice(0j, probes, clear)
        best = best if best >= 0 else int(ranked[0])
        self._side = float(np.sign(OFFSETS[best])) or self._side
        return Choice(complex(probes[best]), probes, clear)


def _first_leading_on(
    hazards: Hazards, probes: Complexes, ranked: Indices, beyond: complex | None
) -> int:
    """-1 if all are dead ends."""
    for start in range(0, len(ranked), BATCH):
        batch = ranked[start : start + BATCH]
        if len(good := batch[_leads_on(hazards, probes[batch], beyond)]):
            return int(good[0])
    return -1


def _leads_on(hazards: Hazards, ends: Complexes, beyond: complex | None) -> Flags:
    """The second stage: is there a clear leg from each end, within 45° of the way on?"""
    if beyond is None:
        return np.ones(len(ends), bool)
    onward = beyond - ends
    lengths = np.clip(np.abs(onward), 1e-6, np.abs(ends))
    legs = (lengths * np.exp(1j * np.angle(onward)))[:, None] * SECOND_TURNS
    margins = hazards.margins(np.repeat(ends, len(SECOND_TURNS)), legs.ravel())
    return np.asarray((margins.reshape(legs.shape) >= 0).any(axis=1))
