"""Finds the zones that matter near a point or a leg."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from geofence_guard.world.prism import Prism
from geofence_guard.world.segments import Rule
from geofence_guard.world.site import Floats
from geofence_guard.world.vectors import Vec
from geofence_guard.world.volume import Alternatives, Overlays

_CELL = 64.0


class RuleIndex:
    """An inclusion matters everywhere, and an exclusion only near its bounding box."""

    def __init__(self, prisms: Sequence[Prism], union: bool, overlays: Overlays) -> None:
        inclusions = [prism for prism in prisms if prism.band.keep_in]
        self._enclosures: list[Rule] = [*inclusions]
        if union and len(inclusions) > 1:
            self._enclosures = [Alternatives(inclusions, overlays)]
        self._exclusions = [prism for prism in prisms if not prism.band.keep_in]
        areas = np.array([prism.region.area for prism in self._exclusions], dtype=object)
        self._bounds = shapely.bounds(areas)
        self._last: tuple[object, list[tuple[float, Rule]]] = (None, [])

    def ranked(self, position: Vec) -> list[tuple[float, Rule]]:
        """Every zone after a gap that it is sure to lie beyond, unless that is 0; least first."""
        cell = (position[0] // _CELL, position[1] // _CELL)
        last, ranking = self._last
        if cell != last:
            corner = np.array(cell) * _CELL
            gaps = self._gaps(corner, corner + _CELL)
            ranking = [(-math.inf, rule) for rule in self._enclosures]
            ranking += [(float(gaps[n]), self._exclusions[n]) for n in gaps.argsort(kind="stable")]
            self._last = cell, ranking
        return ranking

    def along(self, starts: Floats, ends: Floats, margin: float) -> list[Rule]:
        """At least every zone that any of the segments comes within `margin` of."""
        points = np.concatenate([starts, ends])[:, :2]
        (near,) = (self._gaps(points.min(axis=0), points.max(axis=0)) <= margin).nonzero()
        return [*self._enclosures, *(self._exclusions[number] for number in near)]

    def crossed(self, start: Vec, end: Vec) -> list[tuple[float, Rule]]:
        """The zones that a segment may meet, each after a share that passes first; least first."""
        step = [(end[axis] - start[axis]) or 1e-12 for axis in (0, 1)]
        shares = (self._bounds.reshape(-1, 2, 2) - start[:2]) / step
        enters, leaves = shares.min(axis=1).max(axis=1), shares.max(axis=1).min(axis=1)
        (met,) = (np.maximum(enters, 0) <= np.minimum(leaves, 1)).nonzero()
        exclusions = [(float(enters[n]), self._exclusions[n]) for n in met[enters[met].argsort()]]
        return [*((0.0, rule) for rule in self._enclosures), *exclusions]

    def _gaps(self, low: Floats, high: Floats) -> Floats:
        """From a box to that of each exclusion."""
        apart = np.maximum(self._bounds[:, :2] - high, low - self._bounds[:, 2:])
        gaps: Floats = np.hypot(*apart.clip(0).T)
        return gaps
