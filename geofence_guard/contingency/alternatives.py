"""The cheapest way over or round whatever blocks the direct return."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geofence_guard.contingency.airspace import ROOM, Airspace
from geofence_guard.contingency.evidence import Evidence, Reason
from geofence_guard.contingency.legs import flown_along, points_at, standing
from geofence_guard.contingency.places import Destination
from geofence_guard.contingency.returns import (
    Departures,
    cruise_heights,
    judge,
    landed,
    level_paths,
)
from geofence_guard.planning.route import Point
from geofence_guard.world.site import Flags, Floats, Indices
from geofence_guard.world.zones import Datum

RUNGS = 4
"""Heights at which a way round is sought, between the return's and the one that clears all."""
MOST_LIDS = 8
MOST_JOINS = 6
LEAST_BEYOND = 300.0
WIDER = 8
"""How much farther afield the second search looks."""
LOWEST_CRUISE = 2.0
CONTOUR_PIECES = 96
CONTOUR_LEEWAYS = (120.0, 80.0, 50.0, 25.0, 10.0, 0.0)
"""Metres by which a path that follows the ground may stay high over a dip."""


class Way(NamedTuple):
    path: Floats
    """Rows of east, north and up, from the vehicle to the pad."""
    energy_wh: float
    bends: Sequence[Point]
    kind: str
    """climb or detour."""


class Alternatives:
    """Keeps the cheapest open way so far for each departure. Each method offers more."""

    def __init__(
        self, evidence: Evidence, departures: Departures, destination: Destination
    ) -> None:
        self._evidence, self._departures, self._destination = evidence, departures, destination
        self._cruise = cruise_heights(departures, destination)
        self._clear_of_all = self._cruise.copy()
        self._distances = np.hypot(*(departures.positions - destination.pad)[:, :2].T)
        self.cheapest = np.full(len(self._cruise), np.inf)
        self.ways: list[Way | None] = [None] * len(self._cruise)
        self._hopeful = self._can_leave_and_land()
        self._lids, self._eaves = self._zone_heights()

    def lacking(self, rows: Indices) -> Indices:
        return np.compress(np.isinf(self.cheapest[rows]) & self._hopeful[rows], rows)

    def over(self, rows: Indices) -> None:
        """Straight home, as high as it takes."""
        if len(rows := rows[self._hopeful[rows]]):
            self._clear_of_all[rows] = self._fly(rows, self._cruise[rows], [()] * len(rows))

    def round(self, rows: Indices) -> None:
        """The full search. Call `over` first, since its result spares most of the work."""
        rows = rows[self._hopeful[rows]]
        rows = self._worth_trying(rows, self._cruise[rows])
        if not len(rows):
            return
        beyond = max(0.75 * self._distances[rows].max(), LEAST_BEYOND)
        airspace = self._airspace(rows, beyond)
        self._round_at_each_level(rows, airspace)
        if len(rows := self.lacking(rows)) and self._evidence.fence:
            self._lower(rows, airspace)
            self._along_ground(self.lacking(rows), airspace)
        if len(rows := self.lacking(rows)):
            self._round_at_each_level(rows, self._airspace(rows, WIDER * beyond, exact=True))

    def borrow(self, rows: Indices, ways: Sequence[Way]) -> None:
        """Join, at some of its bends, a way that is open from nearby. One way per row."""
        joins = [
            (row, way.bends[first:], min(way.path[1:-1, 2].min(), self._cruise[row]))
            for row, way in zip(rows, ways, strict=True)
            for first in range(0, len(way.bends) + 1, len(way.bends) // MOST_JOINS + 1)
        ]
        if joins:
            joining, bends, heights = zip(*joins, strict=True)
            self._fly(
                np.array(joining), np.maximum(heights, self._lowest(np.array(joining))), bends
            )

    def _can_leave_and_land(self) -> Flags:
        """No search helps if either end is in breach, or over unknown ground."""
        evidence, departures = self._evidence, self._departures
        ends = np.vstack([departures.positions, self._destination.pad])
        usable = evidence.reasons(standing(ends, np.append(departures.seconds, 0.0))) == 0
        usable[-1] |= evidence.timed
        if evidence.ground:
            usable &= ~np.isnan(evidence.ground.heights(ends))
        hopeful: Flags = usable[:-1] & usable[-1]
        return hopeful

    def _lowest(self, rows: Indices) -> Floats:
        """A way borrowed from a lower place need not be flown lower, unless a zone says so."""
        under_a_zone = self._cruise[rows] > min(self._eaves, default=math.inf)
        return np.where(under_a_zone, -np.inf, self._cruise[rows])

    def _airspace(self, rows: Indices, beyond: float, *, exact: bool = False) -> Airspace:
        departures = self._departures.only(rows)
        slowest = 2 * (self._distances[rows].max() + beyond) / self._evidence.aircraft.cruise.speed
        span = departures.seconds.min(), departures.seconds.max() + slowest
        return Airspace(
            self._evidence, self._destination.pad, departures.positions, beyond, span, exact=exact
        )

    def _round_at_each_level(self, rows: Indices, airspace: Airspace) -> None:
        cruise = self._cruise[rows]
        levels = np.unique(cruise)
        top = self._clear_of_all[rows].max()
        if len(levels) > RUNGS:
            levels = np.quantile(cruise, np.arange(RUNGS) / RUNGS, method="lower")
        if top > levels[-1] + 1:
            levels = np.append(levels, np.linspace(levels[-1], top, RUNGS + 1)[1:-1])
        levels = np.union1d(levels, [lid for lid in self._lids if lid > levels[0]])
        below, above = [-math.inf, *levels[:-1]], [*levels[1:], math.inf]
        for lower, level, higher in zip(below, levels, above, strict=True):
            # A way found at a level needs more height than the level below, or it was found there.
            trying = self._worth_trying(rows[cruise < higher], cruise[cruise < higher].clip(lower))
            if len(trying):
                bends = airspace.bends(self._departures.positions[trying], level)
                self._fly(trying, self._cruise[trying], bends)

    def _lower(self, rows: Indices, airspace: Airspace) -> None:
        """Under a ceiling, or under a zone that starts above the ground."""
        for eave in reversed(self._eaves):
            trying = self.lacking(rows[self._cruise[rows] > eave])
            if len(trying):
                bends = airspace.bends(self._departures.positions[trying], eave)
                self._fly(trying, np.full(len(trying), eave), bends)

    def _along_ground(self, rows: Indices, airspace: Airspace) -> None:
        """Under a ceiling that follows the ground, no one height will do in hills."""
        fence, ground = self._evidence.fence, self._evidence.ground
        zones = fence.source.zones if fence else ()
        if not (ground and len(rows) and any(Datum.AGL in zone.datums for zone in zones)):
            return
        pad, approach = self._destination.pad, self._destination.approach
        places = self._departures.positions[rows]
        bends = airspace.bends(places, approach, over_ground=True)
        tracks = _in_pieces(places[:, :2], _stacked(bends, pad[:2]), pad[:2])
        pieces = tracks[:, :-1].reshape(-1, 2), tracks[:, 1:].reshape(-1, 2)
        _, tops = ground.extremes(*pieces)
        tops = np.pad(np.nan_to_num(tops).reshape(len(rows), -1), ((0, 0), (1, 1)), mode="edge")
        clearance = self._evidence.aircraft.min_terrain_clearance
        least = np.maximum(tops[:, :-1], tops[:, 1:]) + clearance + ROOM
        bounds = np.column_stack([places[:, 2], least, np.full(len(rows), approach)])
        behind, ahead = (np.maximum.accumulate(each, axis=1) for each in (bounds, bounds[:, ::-1]))
        no_dips = np.minimum(behind, ahead[:, ::-1])[:, 1:-1]
        for leeway in CONTOUR_LEEWAYS:
            cruise = np.dstack([tracks, np.minimum(no_dips, least + leeway)])
            self._offer(rows, landed(places, cruise, self._destination), bends)

    def _fly(self, rows: Indices, heights: Floats, bends: Sequence[Sequence[Point]]) -> Floats:
        """Offer level paths, raised over all that can be flown over. Gives the heights tried."""
        stacked = _stacked(bends, self._destination.pad[:2])

        def paths(chosen: Indices) -> Floats:
            departures = self._departures.only(rows[chosen])
            return level_paths(
                self._evidence, departures, self._destination, heights[chosen], stacked[chosen]
            )

        every = np.arange(len(rows))
        if self._evidence.ground or self._evidence.obstacles:
            heights = heights + self._shortfalls(
                paths(every), heights, self._departures.shares[rows]
            )
        fenced = self._offer(rows, paths(every), bends) & Reason.GEOFENCE_CONFLICT > 0
        clear = heights
        for lid in self._lids:
            if len(trying := np.flatnonzero(fenced & (clear < lid))):
                heights = np.where(fenced, np.maximum(clear, lid), heights)
                reasons = self._offer(
                    rows[trying], paths(trying), [bends[n] for n in trying.tolist()]
                )
                fenced[trying] = reasons & Reason.GEOFENCE_CONFLICT > 0
        return clear

    def _shortfalls(self, paths: Floats, heights: Floats, shares: Floats) -> Floats:
        """By how much the level legs of each path are too low for the ground and the obstacles."""
        level = (paths[:, :-1, 2] == heights[:, None]) & (paths[:, 1:, 2] == heights[:, None])
        path, leg = np.nonzero(level & np.diff(paths[..., :2], axis=1).any(axis=2))
        starts, ends, short = paths[path, leg], paths[path, leg + 1], np.zeros(len(paths))
        aircraft = self._evidence.aircraft
        if ground := self._evidence.ground:
            due = self._evidence.above_ground(shares[path])
            gaps = ground.gaps(starts, ends, aircraft.min_terrain_clearance)
            np.maximum.at(short, path, due - gaps.least)
        if obstacles := self._evidence.obstacles:
            clearance = aircraft.min_obstacle_clearance
            near, obstacle, _ = obstacles.close(starts, ends, np.full(len(path), clearance))
            np.maximum.at(short, path[near], obstacles.tops[obstacle] + clearance - starts[near, 2])
        return np.where(short > 0, short + ROOM, 0.0)

    def _offer(self, rows: Indices, paths: Floats, bends: Sequence[Sequence[Point]]) -> Indices:
        reasons, energy = judge(self._evidence, self._departures.only(rows), paths)
        for n in np.flatnonzero(reasons == 0).tolist():
            if energy[n] < self.cheapest[row := rows[n]]:
                rises = paths[n, :, 2].max() > paths[n, 0, 2]
                kind = "climb" if rises and not bends[n] else "detour"
                self.cheapest[row] = energy[n]
                self.ways[row] = Way(paths[n], float(energy[n]), bends[n], kind)
        return reasons

    def _worth_trying(self, rows: Indices, heights: Floats) -> Indices:
        """The rows for which even a straight path at these heights would be an improvement."""
        departures = self._departures.only(rows)
        straight = level_paths(self._evidence, departures, self._destination, heights)
        _, spent = self._evidence.aircraft.cost(np.diff(straight, axis=1), self._evidence.wind)
        limit = np.minimum(self.cheapest[rows] - 1e-9, departures.usable_wh)
        return np.compress(spent.sum(axis=1) < limit, rows)

    def _zone_heights(self) -> tuple[list[float], list[float]]:
        """The heights that keep the margin just above each zone, and just under each."""
        if self._evidence.fence is None or not len(self._cruise):
            return [], []
        pad, room = self._destination.pad, self._evidence.margin + ROOM
        fence = self._evidence.fence_at(0, math.inf)
        radii = {0.0, float(self._distances.max())} if self._evidence.ground else {0.0}
        layers = [
            layer
            for radius in radii
            for layer in fence.layers(pad, radius)
            if not layer.region.area.is_empty and layer.high - layer.low > 2 * room
        ]
        lids = {each.low + room for each in layers if each.low + room > self._cruise.min()}
        eaves = {each.high - room for each in layers if each.high - room < self._cruise.max()}
        flyable = sorted(eave for eave in eaves if eave > pad[2] + LOWEST_CRUISE)
        return sorted(lids)[:MOST_LIDS], flyable[-MOST_LIDS:]


def _stacked(bends: Sequence[Sequence[Point]], pad: Point) -> Floats:
    """The shorter lists are filled up with the pad."""
    most = max(map(len, bends))
    filled = [[*each, *[pad] * (most - len(each))] for each in bends]
    return np.array(filled).reshape(len(bends), most, 2)


def _in_pieces(starts: Floats, bends: Floats, pad: Point) -> Floats:
    """Each track with evenly spaced points added to its bends."""
    tracks = []
    for start, between in zip(starts, bends, strict=True):
        corners = np.vstack([start, between, pad])
        flown = flown_along(corners)
        marks = np.sort(np.append(flown, np.linspace(0, flown[-1], CONTOUR_PIECES)))
        tracks.append(points_at(marks, flown, corners))
    return np.array(tracks)
