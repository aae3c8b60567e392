"""The one fence model: zones placed in a site, as a stack of layers."""

import math
from collections.abc import Mapping
from dataclasses import replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from geofence_guard.errors import InputError
from geofence_guard.world import segments
from geofence_guard.world.ground import Ground, ground_under
from geofence_guard.world.placing import anchor, place
from geofence_guard.world.prism import Band, Prism
from geofence_guard.world.region import NOWHERE, ON_EDGE, Region
from geofence_guard.world.rule_index import RuleIndex
from geofence_guard.world.schedule import always_active, ever_active
from geofence_guard.world.site import Flags, Floats, Site
from geofence_guard.world.vectors import Vec, add, is_finite
from geofence_guard.world.volume import Layer, Overlays, Volume
from geofence_guard.world.zones import Datum, Kind, Zone, ZoneSet

_MOST_REMEMBERED = 256


class Status(Enum):
    OK = "ok"
    MARGIN = "margin"
    BREACH = "breach"
    UNKNOWN = "unknown"


class Clearance(NamedTuple):
    distance: float
    """To the edge of the allowed volume: negative in breach, NaN when it cannot be known."""
    zone: str

    def status(self, margin: float) -> Status:
        if math.isnan(self.distance):
            return Status.UNKNOWN
        if self.distance < 0:
            return Status.BREACH
        return Status.MARGIN if self.distance < margin - ON_EDGE else Status.OK


class Conflict(NamedTuple):
    """The worst point of a segment against one zone."""

    zone: str
    position: Vec
    distance: float


class _Placed(NamedTuple):
    """The costly part of a fence, which the fences made from it share."""

    regions: list[Region]
    overlays: Overlays


class Fence:
    """The volume that a set of zones allows."""

    def __init__(
        self,
        source: ZoneSet,
        site: Site = Site(),
        ground: Ground | None = None,
        *,
        union: bool = False,
        _placed: _Placed | None = None,
    ) -> None:
        """Raises InputError if the zones cannot be placed, or their inclusions share no space."""
        self.source, self.site, self.ground = source, site, ground
        self.union = union or source.union
        zones = source.zones
        self._placed = _placed or _Placed(
            [Region(place(z, site.origin)) for z in zones], Overlays()
        )
        regions, overlays = self._placed
        self.areas: list[BaseGeometry] = [region.area for region in regions]
        """Of each zone of `source`."""
        self._prisms = [
            Prism(zone.name, region, Band.of(zone, site))
            for zone, region in zip(zones, regions, strict=True)
        ]
        self._volume = Volume(self._prisms, self.union, overlays)
        self._rules = RuleIndex(self._prisms, self.union, overlays)
        self.timed = any(zone.windows for zone in zones)
        self._versions: dict[tuple[tuple[int, ...], bool], Fence] = {}
        self._spans: dict[tuple[float, float], Fence] = {}
        self._grounds: dict[tuple[float, float, float], tuple[float, float]] = {}
        if _placed is None and not self.union:
            self._refuse_empty_intersection()

    def _refuse_empty_intersection(self) -> None:
        pairs = zip(self.source.zones, self._prisms, strict=True)
        always = [prism for zone, prism in pairs if prism.band.keep_in and not zone.windows]
        if len(always) < 2:
            return
        layers = Volume(always, False, self._placed.overlays).layers(math.nan, math.nan, True)
        if all(layer.region is NOWHERE for layer in layers):
            names = ", ".join(f"'{prism.name}'" for prism in always[:5])
            raise InputError(
                f"the inclusion zones {names}{' and more' * (len(always) > 5)} have an empty"
                " intersection, so nowhere is allowed; if being inside any one is enough, add"
                " --union (for a node, the parameter union)"
            )

    def moved(self, site: Site, ground: Ground | None) -> "Fence":
        """The same zones after a change of site. It is quick while the origin stays."""
        placed = self._placed if site.origin == self.site.origin else None
        return Fence(self.source, site, ground, union=self.union, _placed=placed)

    def _with(self, zones: Mapping[int, Zone], union: bool) -> "Fence":
        """Some of the zones, by their numbers, changed in anything but their shape."""
        source = replace(self.source, zones=tuple(zones.values()), union=union)
        placed = self._placed._replace(regions=[self._placed.regions[number] for number in zones])
        return Fence(source, self.site, self.ground, _placed=placed)

    @cached_property
    def without_floors(self) -> "Fence":
        """For take-off and landing, which have to pass through an inclusion's floor."""
        zones = self.source.zones
        opened = [
            replace(z, floor=None) if z.floor and z.kind is Kind.INCLUSION else z for z in zones
        ]
        return self if tuple(opened) == zones else self._with(dict(enumerate(opened)), self.union)

    @cached_property
    def flat(self) -> "Fence":
        """Every zone at every height."""
        zones = [replace(zone, floor=None, ceiling=None) for zone in self.source.zones]
        return self._with(dict(enumerate(zones)), self.union)

    @cached_property
    def footprint(self) -> Region:
        """What every zone allows, whatever its heights and times."""
        return self._volume.footprint

    def during(self, start: float | None, end: float | None = None) -> "Fence":
        """The fence that is safe for a span of Unix time. With no start, every zone is active.

        The same object comes back while the same zones are active. A zone binds only while it is
        active, whatever its kind. The span is widened to whole seconds.
        """
        if start is None or not self.timed:
            return self
        span = (start // 1, min(start if end is None else end, 1e12) // 1 + 0.999)
        if (fence := self._spans.get(span)) is None:
            if len(self._spans) > _MOST_REMEMBERED:
                self._spans.clear()
            fence = self._spans[span] = self._during(*span)
        return fence

    def _during(self, start: float, end: float) -> "Fence":
        zones = self.source.zones
        active = {n: zone for n, zone in enumerate(zones) if ever_active(zone.windows, start, end)}
        inclusions = [n for n, zone in active.items() if zone.kind is Kind.INCLUSION]
        passing = {n for n in inclusions if not always_active(zones[n].windows, start, end)}
        # A union may count only on what lasts. If nothing does, only the overlap is always inside.
        union = self.union and len(passing) < len(inclusions)
        if union:
            active = {n: zone for n, zone in active.items() if n not in passing}
        if len(active) == len(zones) and (union == self.union or len(inclusions) < 2):
            return self
        key = (tuple(active), union)
        if key not in self._versions:
            self._versions[key] = self._with(active, union)
        return self._versions[key]

    def changes(self, start: float, end: float) -> list[float]:
        """The Unix times within a span at which a zone starts or stops being active."""
        windows = {window for zone in self.source.zones for window in zone.windows}
        times = {time for window in windows for span in window.spans(start, end) for time in span}
        return sorted(times - {start, end})

    def prepare(self, around: Vec) -> None:
        """Build the layers and indexes now, so that a control loop does not have to."""
        regions = {layer.region for layer in self.layers(around)}
        for region in regions | set(self._placed.regions):
            region.prepare(around[0], around[1])

    def missing(self, zone: str) -> str:
        """What the heights of a zone lack when they cannot be judged."""
        datums = {datum for each in self.source.zones if each.name == zone for datum in each.datums}
        if self.site.amsl is None and datums - {Datum.HOME}:
            return "the height of home above sea level" + " and terrain" * (Datum.AGL in datums)
        if self.site.geoid is None and Datum.ELLIPSOID in datums:
            return "the height of sea level above the ellipsoid"
        return "terrain that covers this place" if Datum.AGL in datums else "the position of home"

    def layers(self, around: Vec, radius: float = 0.0) -> tuple[Layer, ...]:
        """From the lowest up. Heights above ground hold within `radius` of `around`.

        An unknown height is taken at its worst: an exclusion has no end, an inclusion no room.
        """
        if self.ground is None or not self._volume.follows_ground:
            return self._volume.layers(math.nan, math.nan)
        cell = 2.0 ** max(math.frexp(radius)[1] - 3, 0)
        key = (around[0] // cell * cell, around[1] // cell * cell, (radius // cell + 2) * cell)
        if (extremes := self._grounds.get(key)) is None:
            if len(self._grounds) > _MOST_REMEMBERED:
                self._grounds.clear()
            centre = np.array([key[:2]]) + cell / 2
            lowest, highest = self.ground.extremes(centre, centre, key[2] - cell / 4)
            extremes = self._grounds[key] = float(lowest[0]), float(highest[0])
        return self._volume.layers(*extremes)

    def region(self, low: float, high: float, around: Vec, radius: float = 0.0) -> Region:
        """Where every height from `low` to `high` is allowed. The object is cached."""
        layers = self.layers(around, radius)
        met = [each.region for each in layers if each.low < high and each.high > low]
        met = met or [each.region for each in layers if each.low <= high and each.high >= low]
        return self._placed.overlays.common(frozenset(met or [NOWHERE]))

    def clearance(self, position: Vec) -> Clearance:
        """The zone named is the nearest or, in breach, the one most deeply breached."""
        if not is_finite(position):
            return Clearance(math.nan, "")
        ground = self._ground_under(position)
        least, nearest, doubted = math.inf, None, None
        for at_least, rule in self._rules.ranked(position):
            if at_least > least and at_least > 0:
                break
            distance = segments.judged(rule, position, ground)
            if distance < least:
                least, nearest = distance, rule
            elif math.isnan(distance):
                doubted = rule
        if doubted and least >= 0:
            return Clearance(math.nan, doubted.name_at(position, ground))
        if nearest is None:
            return Clearance(least, "")
        if least <= 0 and len(self._prisms) > 1:
            # The way out of one zone may lead into another.
            whole = segments.judged(self._volume, position, ground)
            least = whole if math.isfinite(whole) else least
        return Clearance(least, nearest.name_at(position, ground))

    def zones_near(self, position: Vec, reach: float) -> dict[str, float]:
        """The signed distance to each zone that is closer than `reach`."""
        ground = self._ground_under(position)
        near: dict[str, float] = {}
        for at_least, rule in self._rules.ranked(position):
            if at_least >= reach:
                break
            if (distance := segments.judged(rule, position, ground)) < reach:
                name = rule.name_at(position, ground)
                near[name] = min(distance, near.get(name, reach))
        return near

    def distances(self, positions: Floats) -> Floats:
        """The distance of `clearance` for each (east, north, up) row."""
        positions = np.asarray(positions, dtype=float).reshape(-1, 3)
        known = np.isfinite(positions @ np.ones(3))
        found = np.full(len(positions), np.nan)
        found[known] = segments.judged_each(self._volume, positions[known], self.ground)
        for row in np.isneginf(found).nonzero()[0]:  # Nowhere at all is allowed.
            found[row] = self.clearance(tuple(positions[row])).distance
        return found

    def conflicts(self, start: Vec, end: Vec, margin: float = 0.0) -> list[Conflict]:
        """One per zone that a straight segment comes within `margin` of, or cannot judge."""
        if not is_finite((*start, *end)):
            return [Conflict("", end, math.nan)]
        starts, ends = np.array([[start], [end]], dtype=float)
        worst: dict[str, Conflict] = {}
        for rule in self._rules.along(starts, ends, margin):
            if segments.surely_clear(rule, starts, ends, np.array([margin]), self.ground)[0]:
                continue
            point, distance = segments.worst_point(rule, starts[0], ends[0], margin, self.ground)
            if not distance >= max(margin - ON_EDGE, 0.0):
                position: Vec = tuple(point.tolist())
                name = rule.name_at(position, self._ground_under(position))
                if name not in worst or _severity(distance) < _severity(worst[name].distance):
                    worst[name] = Conflict(name, position, distance)
        return sorted(worst.values(), key=lambda each: math.dist(start, each.position))

    def clear(self, starts: Floats, ends: Floats, margins: Floats | float) -> Flags:
        """Whether each segment is known to keep its margin.

        It errs toward False by the rim of an exclusion's floor or ceiling; `conflicts` is exact.
        """
        needed = np.broadcast_to(margins, len(starts))
        clear: Flags = np.isfinite((starts + ends).sum(axis=1))
        if not clear.any():
            return clear
        for rule in self._rules.along(starts[clear], ends[clear], needed.max()):
            rows = starts[clear], ends[clear], needed[clear]
            clear[clear] = segments.keeps_clear(rule, *rows, self.ground)
        return clear

    def time_to_breach(self, position: Vec, velocity: Vec, horizon: float) -> float:
        """At a constant velocity. Infinite if that is over `horizon` seconds."""
        end, ground = add(position, velocity, horizon), self._ground_under(position)
        share = math.inf
        for at_least, rule in self._rules.crossed(position, end):
            if at_least > share:
                break
            share = min(share, segments.first_breach(rule, position, end, ground))
        return share * horizon

    def _ground_under(self, position: Vec) -> float:
        return ground_under(self.ground, position) if self._volume.follows_ground else math.nan


def refuse_empty(zones: ZoneSet) -> ZoneSet:
    """Raise, before there is a site, what `Fence` would for inclusions that share no space."""
    for on_globe in (True, False):
        alike = tuple(z for z in zones.zones if z.kind is Kind.INCLUSION and z.on_globe is on_globe)
        if len(alike) > 1 and not zones.union:
            Fence(ZoneSet(alike), Site(anchor(ZoneSet(alike))))
    return zones


def _severity(distance: float) -> float:
    """Puts what cannot be judged after any breach and before any near miss."""
    return -ON_EDGE if math.isnan(distance) else distance
