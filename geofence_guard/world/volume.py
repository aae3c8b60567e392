"""Several zones as one allowed volume: a stack of layers, each with one allowed region."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.world.outlines import as_outline, polygons_of
from geofence_guard.world.placing import welded
from geofence_guard.world.prism import Band, Prism
from geofence_guard.world.region import NOWHERE, WORLD, Region
from geofence_guard.world.site import Flags, Floats, Indices
from geofence_guard.world.vectors import Vec

Group = frozenset[Region]
"""Zones of one kind that have the same heights."""

_MOST_STACKS = 256


class Layer(NamedTuple):
    """Between two heights, the same region is allowed. It is empty where nothing is."""

    low: float
    high: float
    region: Region


class Overlays:
    """Combines areas, once. Heights play no part, so it outlasts a change of home."""

    def __init__(self) -> None:
        self._allowed: dict[tuple[frozenset[Group], frozenset[Group], bool], Region] = {}
        self._common: dict[frozenset[Region], Region] = {}
        self._merged: dict[Group, BaseGeometry] = {}

    def allowed(self, inside: frozenset[Group], outside: frozenset[Group], union: bool) -> Region:
        if (region := self._allowed.get((inside, outside, union))) is None:
            members = _in_order(frozenset().union(*inside))
            join = welded if union else shapely.intersection_all
            area = join([each.area for each in members]) if members else WORLD
            cuts = [self._merge(group) for group in sorted(outside, key=_place_in_order)]
            if cuts := [cut for cut in cuts if cut.intersects(area)]:
                # Given a list, shapely lets the node's other thread run meanwhile.
                (area,) = shapely.difference([area], shapely.union_all(cuts))
            region = members[0] if len(members) == 1 and not cuts else _region(area)
            self._allowed[inside, outside, union] = region
        return region

    def common(self, regions: frozenset[Region]) -> Region:
        if NOWHERE in regions:
            return NOWHERE
        if len(regions) == 1:
            return next(iter(regions))
        if regions not in self._common:
            areas = [each.area for each in _in_order(regions)]
            self._common[regions] = _region(shapely.intersection_all(areas))
        return self._common[regions]

    def _merge(self, group: Group) -> BaseGeometry:
        if group not in self._merged:
            areas = np.array([each.area for each in _in_order(group)], dtype=object)
            # Most zones of a country touch no other, and need no overlay.
            touching = np.bincount(shapely.STRtree(areas).query(areas, "intersects")[0]) > 1
            pieces = [shapely.union_all(areas[touching]), *areas[~touching]]
            self._merged[group] = as_outline([p for piece in pieces for p in polygons_of(piece)])
        return self._merged[group]


def _in_order(regions: frozenset[Region]) -> list[Region]:
    """The same order in every run, so that rounding is the same too."""
    return sorted(regions, key=lambda region: region.area.bounds)


def _place_in_order(group: Group) -> tuple[float, ...]:
    return min(tuple(region.area.bounds) for region in group)


def _region(area: BaseGeometry) -> Region:
    parts = polygons_of(area)
    return Region(as_outline(parts)) if parts else NOWHERE


class Volume:
    def __init__(self, prisms: Sequence[Prism], union: bool, overlays: Overlays) -> None:
        self._union, self._overlays = union, overlays
        groups: dict[Band, set[Region]] = {}
        for prism in prisms:
            groups.setdefault(prism.band, set()).add(prism.region)
        self._groups = {band: frozenset(regions) for band, regions in groups.items()}
        self._enclosing = sum(band.keep_in for band in groups)
        self._stacks: dict[tuple[float | None, float | None, bool], tuple[Layer, ...]] = {}
        self.limits = {each for prism in prisms for each in prism.limits}
        self.follows_ground = any(each.above_ground for each in self.limits)

    @property
    def footprint(self) -> Region:
        return self._allowed(list(self._groups))

    def layers(self, lowest: float, highest: float, hopeful: bool = False) -> tuple[Layer, ...]:
        """From the lowest up, where the ground is somewhere between two heights."""
        matters = self.follows_ground and not math.isnan(lowest)
        key = (lowest, highest, hopeful) if matters else (None, None, hopeful)
        if (layers := self._stacks.get(key)) is None:
            if len(self._stacks) > _MOST_STACKS:
                self._stacks.clear()
            layers = self._stacks[key] = tuple(self._stack(lowest, highest, hopeful))
        return layers

    def _stack(self, lowest: float, highest: float, hopeful: bool) -> list[Layer]:
        spans = {band: band.over(lowest, highest, hopeful) for band in self._groups}
        cuts = sorted({-math.inf, math.inf, *(up for span in spans.values() for up in span)})
        layers: list[Layer] = []
        for low, high in pairwise(cuts):
            region = self._allowed([band for band, (a, b) in spans.items() if a <= low < b])
            same = layers and layers[-1].region is region
            layers.append(Layer(layers.pop().low if same else low, high, region))
        return layers

    def _allowed(self, present: list[Band]) -> Region:
        inside = [self._groups[band] for band in present if band.keep_in]
        if len(inside) < (min(self._enclosing, 1) if self._union else self._enclosing):
            return NOWHERE
        outside = frozenset(self._groups[band] for band in present if not band.keep_in)
        return self._overlays.allowed(frozenset(inside), outside, self._union)

    def distance(self, position: Vec, ground: float, hopeful: bool = False) -> float:
        east, north, up = position
        layers = self.layers(ground, ground, hopeful)
        gaps = sorted((max(low - up, up - high, 0.0), n) for n, (low, high, _) in enumerate(layers))
        to_forbidden = to_allowed = math.inf
        for gap, number in gaps:
            if gap >= max(to_forbidden, to_allowed):
                break
            across = layers[number].region.distance(east, north)
            to_forbidden = min(to_forbidden, math.hypot(max(across, 0.0), gap))
            to_allowed = min(to_allowed, math.hypot(min(across, 0.0), gap))
        return to_forbidden - to_allowed

    def distances(self, positions: Floats, ground: Floats, hopeful: bool = False) -> Floats:
        if not self.follows_ground:
            return _through(self.layers(0.0, 0.0, hopeful), positions, set(), ground)
        found = np.empty(len(positions))
        for rows, level in self._alike(ground):
            moving = {each.up + level for each in self.limits if each.above_ground}
            layers = self.layers(level, level, hopeful)
            found[rows] = _through(layers, positions[rows], moving, ground[rows] - level)
        return found

    def _alike(self, ground: Floats) -> Iterator[tuple[Flags, float]]:
        """Rows whose floors and ceilings come in one order, with a ground height that gives it."""
        fixed = [up for up, follows in self.limits if not follows and math.isfinite(up)]
        swaps = np.unique([a - b for a in fixed for b, follows in self.limits if follows])
        bounds = [swaps.min(initial=0.0) - 2, *swaps, swaps.max(initial=0.0) + 2]
        order: Indices = np.where(np.isnan(ground), -1, swaps.searchsorted(ground))
        for each in np.unique(order).tolist():
            yield (
                order == each,
                math.nan if each < 0 else float(bounds[each] + bounds[each + 1]) / 2,
            )


def _through(
    layers: Sequence[Layer], positions: Floats, moving: set[float], lift: Floats
) -> Floats:
    """Signed distances, with the layers' `moving` heights raised by each row's `lift`."""
    if len(layers) == 1:
        return layers[0].region.distances(positions)
    up = positions[:, 2]
    to_forbidden, to_allowed = np.full((2, len(positions)), np.inf)
    # Each point's own layer goes first, since its answer rules out most of the others.
    for own in (True, False):
        for *cuts, region in layers:
            low, high = (cut + lift if cut in moving else cut for cut in cuts)
            gaps = np.maximum(np.maximum(low - up, up - high), 0.0)
            rows = gaps == 0 if own else (gaps > 0) & (gaps < np.maximum(to_forbidden, to_allowed))
            across, gaps = region.distances(positions[rows]), gaps[rows]
            to_forbidden[rows] = np.minimum(to_forbidden[rows], np.hypot(across.clip(0), gaps))
            to_allowed[rows] = np.minimum(to_allowed[rows], np.hypot(across.clip(None, 0), gaps))
    signed: Floats = to_forbidden - to_allowed
    return signed


class Alternatives(Volume):
    """Inclusions under union. They answer as one zone, as a Prism does."""

    def __init__(self, prisms: Sequence[Prism], overlays: Overlays) -> None:
        super().__init__(prisms, True, overlays)
        self._prisms = prisms

    def name_at(self, position: Vec, ground: float) -> str:
        """The zone whose surface is the nearest part of the union's."""
        distance = self.distance(position, ground, hopeful=True)
        own = [
            (prism.distance(position, ground, hopeful=True), prism.name) for prism in self._prisms
        ]
        return min(own, key=lambda each: abs(abs(each[0]) - abs(distance)))[1]

    def forbids(self, position: Vec, ground: float) -> bool:
        return self.distance(position, ground, hopeful=True) < 0

    def regions(self) -> list[Region]:
        return [layer.region for layer in self.layers(0.0, 0.0)] + [p.region for p in self._prisms]

    def surely_clear(
        self, starts: Floats, ends: Floats, margins: Floats, lowest: Floats, highest: Floats
    ) -> Flags:
        clear = np.zeros(len(starts), dtype=bool)
        for band in self._groups:
            joined = Prism("", self._allowed([band]), band)
            clear |= joined.surely_clear(starts, ends, margins, lowest, highest)
        return clear
