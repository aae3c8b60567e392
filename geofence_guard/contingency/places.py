"""Obstacles and landing zones, as files give them and as they stand in a site."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.contingency.aircraft import Aircraft
from geofence_guard.contingency.legs import lines, part_between
from geofence_guard.errors import InputError
from geofence_guard.world.ground import Ground, ground_under
from geofence_guard.world.outlines import to_metres
from geofence_guard.world.site import Floats, Indices, Site
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Datum, RallyPoint

SUSPECT_WITHIN = 3000.0
TERRAIN_ERROR, DEEPEST_VALLEY = 15.0, 200.0
"""Metres by which an obstacle's top can credibly lie under the terrain, or under home."""
ROTOR_RALLY_LIMIT, WING_RALLY_LIMIT = 300.0, 5000.0
"""The defaults of ArduPilot's RALLY_LIMIT_KM."""


class Obstacle(NamedTuple):
    name: str
    shape: BaseGeometry
    """In longitude and latitude."""
    top_amsl: float
    radius: float = 0.0
    """The top and the radius include the survey's uncertainty."""


class LandingZone(NamedTuple):
    name: str
    lat: float
    lon: float
    amsl: float | None = None


class Destination(NamedTuple):
    name: str
    pad: Vec
    """Where the vehicle touches down."""
    approach: float
    """The least up at which it flies there."""
    draws: float = 0.0
    """For a rally point: from how far the autopilot may return to it and not home."""


class Obstacles:
    """Each stands from the ground to its top."""

    def __init__(self, obstacles: Sequence[Obstacle], site: Site) -> None:
        assert site.origin is not None
        assert site.amsl is not None
        self.names = [each.name for each in obstacles]
        self.tops = np.array([each.top_amsl for each in obstacles]) - site.amsl
        self._amsl = site.amsl
        self.radii = np.array([each.radius for each in obstacles])
        self.shapes = to_metres([each.shape for each in obstacles], site.origin)
        self._tree = shapely.STRtree(self.shapes)

    def close(
        self, starts: Floats, ends: Floats, clearances: Floats
    ) -> tuple[Indices, Indices, Floats]:
        """Each segment and obstacle that are nearer than the clearance both across and above.

        Gives the indices of both, and the gap across.
        """
        low = np.flatnonzero(np.minimum(starts, ends)[:, 2] < self.tops.max() + clearances)
        reach = self.radii.max() + clearances.max(initial=0.0)
        found, obstacle = self._tree.query(lines(starts[low], ends[low]), "dwithin", reach)
        segment = low[found]
        first, last = starts[segment], ends[segment]
        lid = self.tops[obstacle] + clearances[segment] - 1e-6
        under, first, last = part_between(first, last, first[:, 2], last[:, 2], -math.inf, lid)
        segment, obstacle = segment[under], obstacle[under]
        gap = shapely.distance(lines(first, last), self.shapes[obstacle]) - self.radii[obstacle]
        near = (gap < clearances[segment]) | (gap <= 0)
        return segment[near], obstacle[near], gap[near]

    def buried(self, ground: Ground | None) -> list[str]:
        """The names of those whose top is under the ground, or with no terrain, under up 0."""
        return [self.names[n] for n in np.flatnonzero(self._depths(ground) > 0).tolist()]

    def unbury(self, ground: Ground | None) -> None:
        """For a flight, where nothing can be refused: take what was meant as a height as one."""
        depths = self._depths(ground)
        feet, stated = self.tops + depths, self.tops + self._amsl
        self.tops = np.where(depths > _credible_depth(ground), feet + stated, self.tops)

    def refuse_buried(self, ground: Ground | None) -> None:
        """Raise InputError for what must be an obstacle's own height, given as its top."""
        for n in np.flatnonzero(self._depths(ground) > _credible_depth(ground)):
            raise InputError(
                f"the obstacle '{self.names[n]}' ends far below"
                f" {'the ground' if ground else 'home'};"
                " height_m must be its top above sea level, not its own height"
                + ("" if ground else ". If it stands in a valley, give terrain")
            )

    def taller_than(self, up: float, box: BaseGeometry) -> Indices:
        near = self._tree.query(box, "dwithin", self.radii.max())
        tall: Indices = near[self.tops[near] > up]
        return tall

    def _depths(self, ground: Ground | None) -> Floats:
        """Of each top under the ground. NaN for those too far off to judge."""
        places = shapely.get_coordinates(shapely.point_on_surface(self.shapes))
        near = np.hypot(*places.T) < SUSPECT_WITHIN
        depths = np.full(len(places), np.nan)
        depths[near] = (ground.heights(places[near]) if ground else 0.0) - self.tops[near]
        return depths


def _credible_depth(ground: Ground | None) -> float:
    return TERRAIN_ERROR if ground else DEEPEST_VALLEY


def destinations(
    zones: Sequence[LandingZone],
    rally_points: Sequence[RallyPoint],
    site: Site,
    ground: Ground | None,
    aircraft: Aircraft,
) -> list[Destination]:
    """Where neither the file nor the terrain gives a height, the ground is level with home."""
    origin, sea = site.origin, -(site.amsl or 0.0)
    home_up = site.home[2] if site.home else 0.0

    def pad(lat: float, lon: float, amsl: float | None = None) -> Vec:
        assert origin is not None
        east, north = origin.to_site(lat, lon)
        if amsl is not None:
            return east, north, sea + amsl
        return east, north, ground_under(ground, (east, north), home_up)

    found = []
    for name, lat, lon, amsl in zones:
        place = pad(lat, lon, amsl)
        found.append(Destination(name, place, place[2] + aircraft.return_altitude))
    draws = WING_RALLY_LIMIT if aircraft.winged else ROTOR_RALLY_LIMIT
    for name, lat, lon, (metres, datum) in rally_points:
        place = pad(lat, lon)
        stated = metres + {Datum.HOME: home_up, Datum.AGL: place[2]}.get(datum, sea)
        found.append(
            Destination(name, place, max(stated, place[2] + aircraft.return_altitude), draws)
        )
    return found


def drawn_to(positions: Floats, home: Destination, zones: Sequence[Destination]) -> Indices:
    """For each position, the rally point that the autopilot may return to; else -1."""
    nearest, chosen = np.hypot(*(positions - home.pad)[:, :2].T), np.full(len(positions), -1)
    if any(zone.draws == WING_RALLY_LIMIT for zone in zones):
        nearest[:] = math.inf  # ArduPlane prefers a rally point even to a nearer home.
    for index, zone in enumerate(zones):
        if zone.draws:
            distance = np.hypot(*(positions - zone.pad)[:, :2].T)
            closer = distance < np.minimum(nearest, zone.draws)
            nearest[closer], chosen[closer] = distance[closer], index
    return chosen
