"""One zone placed in a site: an area between two heights."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from geofence_guard.world.region import ON_EDGE, Region
from geofence_guard.world.site import Flags, Floats, Site
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Datum, Height, Kind, Zone


class Limit(NamedTuple):
    """A floor or a ceiling in the site frame."""

    up: float
    """NaN when its datum is unknown."""
    above_ground: bool = False


def limit(height: Height | None, site: Site, otherwise: float) -> Limit:
    if height is None:
        return Limit(otherwise)
    sea = math.nan if site.amsl is None else -site.amsl
    base = {
        Datum.HOME: site.home[2] if site.home else 0.0,
        Datum.AMSL: sea,
        Datum.AGL: 0.0,
        Datum.ELLIPSOID: math.nan if site.geoid is None else sea - site.geoid,
    }
    return Limit(height.metres + base[height.datum], height.datum is Datum.AGL)


class Band(NamedTuple):
    """The heights of a zone. What is unknown is taken at its worst, or its best if `hopeful`."""

    keep_in: bool
    floor: Limit
    ceiling: Limit

    @classmethod
    def of(cls, zone: Zone, site: Site) -> "Band":
        keep_in, floor = zone.kind is Kind.INCLUSION, zone.floor
        if not keep_in and floor and floor.datum is Datum.AGL and floor.metres <= 0:
            floor = None  # Nothing flies under it, so it needs no terrain.
        return cls(keep_in, limit(floor, site, -math.inf), limit(zone.ceiling, site, math.inf))

    def over(self, lowest: float, highest: float, hopeful: bool = False) -> tuple[float, float]:
        """The floor and the ceiling, where the ground is somewhere between two heights."""
        keep_in, (low, low_follows), (high, high_follows) = self
        if low_follows:
            low += highest if keep_in else lowest
        if high_follows:
            high += lowest if keep_in else highest
        unknown = math.inf if keep_in == hopeful else -math.inf
        return -unknown if low != low else low, unknown if high != high else high

    def over_each(
        self, lowest: Floats, highest: Floats, hopeful: bool = False
    ) -> tuple[Floats, Floats]:
        keep_in, floor, ceiling = self
        low = floor.up + np.where(floor.above_ground, highest if keep_in else lowest, 0.0)
        high = ceiling.up + np.where(ceiling.above_ground, lowest if keep_in else highest, 0.0)
        unknown = math.inf if keep_in == hopeful else -math.inf
        return np.where(np.isnan(low), -unknown, low), np.where(np.isnan(high), unknown, high)


class Prism:
    """Its distances are positive on the allowed side. `ground` is the up of the ground below."""

    def __init__(self, name: str, region: Region, band: Band) -> None:
        """`region` is the zone's own area, whichever its kind."""
        self.name, self.region, self.band = name, region, band
        self.limits = {band.floor, band.ceiling}
        self.follows_ground = band.floor.above_ground or band.ceiling.above_ground

    def name_at(self, _position: Vec, _ground: float) -> str:
        return self.name

    def regions(self) -> list[Region]:
        return [self.region]

    def distance(self, position: Vec, ground: float, hopeful: bool = False) -> float:
        east, north, up = position
        low, high = self.band.over(ground, ground, hopeful)
        across, upward = self.region.distance(east, north), min(up - low, high - up)
        corner = across < 0 and upward < 0
        depth = -math.hypot(across, upward) if corner else min(across, upward)
        return depth if self.band.keep_in else 0.0 - depth

    def forbids(self, position: Vec, ground: float) -> bool:
        """Whether a point is surely in breach. Far from the last, it is quicker than `distance`."""
        east, north, up = position
        low, high = self.band.over(ground, ground, hopeful=True)
        if self.band.keep_in:
            return not (low <= up <= high and self.region.contains(east, north))
        return low < up < high and bool(shapely.contains_xy(self.region.area, east, north))

    def distances(self, positions: Floats, ground: Floats, hopeful: bool = False) -> Floats:
        low, high = self.band.over_each(ground, ground, hopeful)
        up = positions[:, 2]
        across, upward = self.region.distances(positions), np.minimum(up - low, high - up)
        corner = (across < 0) & (upward < 0)
        depth = np.where(corner, -np.hypot(across, upward), np.minimum(across, upward))
        return depth if self.band.keep_in else 0.0 - depth

    def surely_clear(
        self, starts: Floats, ends: Floats, margins: Floats, lowest: Floats, highest: Floats
    ) -> Flags:
        """Segments that keep their margins. Round an exclusion's rim the margin is square."""
        low, high = self.band.over_each(lowest, highest)
        slack = margins - ON_EDGE
        bottom, top = np.minimum(starts, ends), np.maximum(starts, ends)
        if self.band.keep_in:
            clear: Flags = (bottom[:, 2] >= low + slack) & (top[:, 2] <= high - slack)
            clear[clear] = self.region.holds(starts[clear], ends[clear], margins[clear])
            return clear
        west, south, east, north = self.region.area.bounds
        low, high = low - slack, high + slack
        clear = (bottom[:, 2] > high) | (top[:, 2] < low)
        clear |= (bottom[:, 0] > east + margins) | (top[:, 0] < west - margins)
        clear |= (bottom[:, 1] > north + margins) | (top[:, 1] < south - margins)
        near = ~clear
        start, step = starts[near], ends[near] - starts[near]
        level = np.abs(step[:, 2]) < 1e-12
        shares = (np.stack([low[near], high[near]]) - start[:, 2]) / np.where(level, 1, step[:, 2])
        first, last = start + step * np.where(level, [[0], [1]], shares.clip(0, 1))[:, :, None]
        clear[near] = self.region.holds(first, last, margins[near], inside=False)
        return clear
