"""The way home and the diverts, from every sample of a route."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from geofence_guard.contingency.alternatives import Alternatives, Way
from geofence_guard.contingency.evidence import Evidence
from geofence_guard.contingency.places import Destination, drawn_to
from geofence_guard.contingency.returns import Verdicts, direct_paths, judge
from geofence_guard.contingency.route import Samples
from geofence_guard.world.site import Flags, Indices

STRIDES = (32, 4, 1)
"""Samples between searches, where neighbours' ways do not serve."""


class Survey:
    """Each array and list has one value per sample."""

    def __init__(
        self,
        evidence: Evidence,
        samples: Samples,
        home: Destination,
        landing_zones: Sequence[Destination],
    ) -> None:
        self.samples = samples
        departures = samples.departures

        def direct(destination: Destination) -> Verdicts:
            return judge(evidence, departures, direct_paths(evidence, departures, destination))

        self.reasons, self.energy_wh = direct(home)
        self.diverts = [direct(zone).reasons for zone in landing_zones]
        rally = drawn_to(departures.positions, home, landing_zones)
        for index, reasons in enumerate(self.diverts):
            self.reasons[rally == index] |= reasons[rally == index]
        self.distances = np.hypot(*(departures.positions - home.pad)[:, :2].T)
        self.ways: list[Way | None] = [None] * len(self.reasons)
        self.listed = self._worth_listing(self.reasons)
        """The samples at items, and those between that tell more."""
        if self.reasons.any():
            self._find_ways(Alternatives(evidence, departures, home))
        self.stranded: Flags = (self.reasons != 0) & [way is None for way in self.ways]
        self.listed = np.union1d(self.listed, self._worth_listing(self.stranded.astype(np.intp)))

    @property
    def worst(self) -> int:
        """The sample that leaves the least energy, among those whose way home is worst."""
        spare = np.nan_to_num(self.samples.departures.usable_wh, posinf=0.0) - self.energy_wh
        listed = self.listed
        order = np.lexsort((spare[listed], self.reasons[listed] == 0, ~self.stranded[listed]))
        return int(listed[order[0]])

    def _worth_listing(self, faults: Indices) -> Indices:
        """Of each stretch with faults that the item ahead does not have, the farthest sample."""
        at_items = np.flatnonzero(self.samples.at_item)
        if not len(at_items):
            return at_items
        ahead = at_items[
            np.searchsorted(at_items, np.arange(len(faults))).clip(max=len(at_items) - 1)
        ]
        extra = faults & ~faults[ahead]
        cuts = np.flatnonzero((np.diff(extra) != 0) | (np.diff(ahead) != 0)) + 1
        between = [
            first + self.distances[first:last].argmax()
            for first, last in pairwise([0, *cuts, len(faults)])
            if extra[first]
        ]
        return np.union1d(at_items, np.array(between, np.intp))

    def _find_ways(self, search: Alternatives) -> None:
        """The cheapest for each listed sample. For the others, any will do."""
        blocked = np.flatnonzero(self.reasons)
        searched = np.intersect1d(blocked, self.listed)
        search.over(blocked)
        search.round(searched)
        for stride in STRIDES:
            self._borrow(search, search.lacking(blocked))
            lacking = np.setdiff1d(search.lacking(blocked), searched)
            if stride < STRIDES[0]:
                lacking = _not_among_failures(lacking, search.lacking(searched), STRIDES[0])
            search.round(lacking[::stride])
            searched = np.union1d(searched, lacking[::stride])
        self.ways = search.ways

    @staticmethod
    def _borrow(search: Alternatives, rows: Indices) -> None:
        lenders = np.flatnonzero([bool(way and way.bends) for way in search.ways])
        for side in (1, 0) if len(lenders) else ():
            rows = search.lacking(rows)
            nearest = lenders[(np.searchsorted(lenders, rows) - side).clip(0, len(lenders) - 1)]
            search.borrow(rows, [way for n in nearest if (way := search.ways[n])])


def _not_among_failures(rows: Indices, failures: Indices, reach: int) -> Indices:
    """Between two near samples that have no way home, there is taken to be none."""
    bounds = np.concatenate([[-np.inf], failures, [np.inf]])
    after = np.searchsorted(bounds, rows)
    return np.compress(bounds[after] - bounds[after - 1] > 2 * reach, rows)
