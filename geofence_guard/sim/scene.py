"""Where a scenario takes place: the site, its ground, and where the vehicle starts."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from geofence_guard.errors import InputError
from geofence_guard.guard.sim_settings import SimSettings
from geofence_guard.sim.scenario import Scenario
from geofence_guard.world.fence import Fence
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.ground import Ground
from geofence_guard.world.placing import anchor
from geofence_guard.world.site import Site
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vectors import Vec
from geofence_guard.world.vehicle import VehicleSettings

HOVER_HEIGHT, DIVE_DEPTH = 20.0, 5.0
ROOMS = (30.0, 12.0, 5.0, 2.5, 0.5)
"""Distances from the fence to try for a start, best first."""
SEARCH_RADIUS = 1000.0
SUB_LIMITS = {
    "acceleration": 1.0,
    "autopilot_speed": 1.0,
    "autopilot_climb_speed": 0.75,
    "autopilot_descent_speed": 0.75,
}


class Scene:
    def __init__(self, scenario: Scenario) -> None:
        settings = self._settings = scenario.parameters
        self._zones = scenario.zones
        self.kind = settings[VehicleSettings].vehicle
        is_sub = self.kind is VehicleKind.SUB
        if is_sub:
            settings = settings.with_reported({"sim.limits": SUB_LIMITS})
        build = settings[SimSettings].sim
        self.site = Site(anchor(self._zones), build.amsl, geoid=0.0)
        self._ground: Ground | None = None
        if path := settings[FenceSettings].terrain:
            self._lay_terrain(Path(path).expanduser())

        east, north, up = build.start or self._legal_start(is_sub)
        floor = 0.0 if is_sub else self.ground_under(east, north)
        if up > floor if is_sub else up < floor:
            place, cure = ("above the water", "less") if is_sub else ("under the ground", "more")
            raise InputError(f"vehicle: the start is {place}; make its up {floor:.4g} or {cure}")
        self.build = replace(build, start=(east, north, up))
        east, north = build.home or (east, north)
        home = (east, north, 0.0 if is_sub else self.ground_under(east, north))
        self.site = self.site._replace(home=home)

    def ground_under(self, east: float, north: float) -> float:
        """Where the terrain has a gap, the ground is level with the origin."""
        if self._ground is None:
            return 0.0
        height = float(self._ground.heights(np.array([[east, north]]))[0])
        return 0.0 if math.isnan(height) else height

    def fence(self) -> Fence | None:
        union = self._zones.union or self._settings[FenceSettings].union
        zones = replace(self._zones, union=union)
        return Fence(zones, self.site, self._ground) if zones.zones else None

    def _lay_terrain(self, path: Path) -> None:
        from geofence_guard.formats.terrain import read_terrain

        if self.site.origin is None:
            raise InputError("terrain needs a place on the Earth; give the fence an origin")
        terrain = read_terrain(path)
        self._ground = terrain.seen_from(self.site._replace(amsl=0.0))
        self.site = self.site._replace(amsl=self.ground_under(0.0, 0.0))
        self._ground = terrain.seen_from(self.site)

    def _legal_start(self, is_sub: bool) -> Vec:
        """As near the origin and the usual height as leaves some room all round."""
        usual = -DIVE_DEPTH if is_sub else HOVER_HEIGHT
        self.site = self.site._replace(home=(0.0, 0.0, 0.0))
        fence = self.fence()
        if fence is None:
            return 0.0, 0.0, usual
        choices = []
        for low, high, region in fence.layers((0.0, 0.0, usual)):
            bottom, top = (low, min(high, 0.0)) if is_sub else (max(low, 0.0), high)
            pad = min(DIVE_DEPTH, (top - bottom) / 2)
            if pad > 0 and not region.area.is_empty:
                choices.append((min(max(usual, bottom + pad), top - pad), region.area))
        for up, area in sorted(choices, key=lambda choice: abs(choice[0] - usual)):
            if found := roomy_point(area):
                return *found, up + (0.0 if is_sub else self.ground_under(*found))
        raise InputError("the fence leaves the vehicle no room to start in; give it a start")


def roomy_point(area: shapely.Geometry) -> tuple[float, float] | None:
    origin = shapely.Point(0, 0)
    nearest = shapely.Point(shapely.shortest_line(area, origin).coords[0])
    nearby = shapely.intersection(area, nearest.buffer(SEARCH_RADIUS)).simplify(0.1)
    for room in ROOMS:
        if not (core := nearby.buffer(-room)).is_empty:
            east, north = shapely.shortest_line(core, origin).coords[0]
            return east, north
    return None
