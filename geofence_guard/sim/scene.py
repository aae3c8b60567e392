"""Where a scenario takes place: the site, its ground, and where the vehicle starts."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.formats.files import expanded
from geofence_guard.formats.terrain import read_terrain
from geofence_guard.guard.sim_settings import SimSettings
from geofence_guard.sim.berth import find_berth, usual_height
from geofence_guard.sim.scenario import Scenario
from geofence_guard.world.fence import Fence
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.ground import Ground
from geofence_guard.world.placing import anchor
from geofence_guard.world.site import Site
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vectors import Vec
from geofence_guard.world.vehicle import VehicleSettings

ROOMS = (28.0, 10.0, 3.0, 0.1)
"""Metres beyond the margin to try for a start, best first."""
SUB_LIMITS = {
    "acceleration": 1.0,
    "autopilot_speed": 1.0,
    "autopilot_climb_speed": 0.75,
    "autopilot_descent_speed": 0.75,
}


class Scene:
    def __init__(self, scenario: Scenario) -> None:
        settings = self._settings = scenario.parameters
        self._scenario = scenario
        self.kind = settings[VehicleSettings].vehicle
        is_sub = self.kind is VehicleKind.SUB
        if is_sub:
            settings = settings.with_reported({"sim.limits": SUB_LIMITS})
        build = settings[SimSettings].sim
        self.site = Site(anchor(scenario.zones), build.amsl, geoid=0.0)
        self._ground: Ground | None = None
        if path := settings[FenceSettings].terrain:
            self._lay_terrain(expanded(path))

        east, north, up = build.start or self._legal_start(is_sub)
        floor = self.ground_under(east, north)
        if up > floor if is_sub else up < floor:
            place, cure = ("above the water", "less") if is_sub else ("under the ground", "more")
            raise InputError(f"vehicle: the start is {place}; make its up {floor:.4g} or {cure}")
        self.build = replace(build, start=(east, north, up))
        self._set_home(east, north)

    def ground_under(self, east: float, north: float) -> float:
        """For a sub, the water's surface. A gap in the terrain is level with the origin."""
        if self._ground is None or self.kind is VehicleKind.SUB:
            return 0.0
        height = float(self._ground.heights(np.array([[east, north]]))[0])
        return 0.0 if math.isnan(height) else height

    def fence(self) -> Fence:
        """With every zone that is active at some time in the scenario."""
        zones, epoch = self._scenario.zones, self._scenario.epoch
        union = zones.union or self._settings[FenceSettings].union
        fence = Fence(zones, self.site, self._ground, union=union)
        return fence if epoch is None else fence.during(epoch, epoch + self._scenario.duration)

    def _lay_terrain(self, path: Path) -> None:
        if self.site.origin is None:
            raise InputError("terrain needs a place on the Earth; give the fence an origin")
        terrain = read_terrain(path)
        self._ground = terrain.seen_from(self.site._replace(amsl=0.0))
        self.site = self.site._replace(amsl=self.ground_under(0.0, 0.0))
        self._ground = terrain.seen_from(self.site)

    def _legal_start(self, is_sub: bool) -> Vec:
        if not self._scenario.zones.zones:
            return 0.0, 0.0, usual_height(is_sub)
        rooms = [self._settings[FenceSettings].margin + room for room in ROOMS]
        east = north = up = 0.0
        # Heights count from home, so over terrain they are known only once the place is.
        for _ in range(2 if self._ground else 1):
            self._set_home(east, north)
            east, north, up = find_berth(self.fence(), rooms, is_sub, complex(east, north)).position
        return east, north, up

    def _set_home(self, east: float, north: float) -> None:
        east, north = self._settings[SimSettings].sim.home or (east, north)
        self.site = self.site._replace(home=(east, north, self.ground_under(east, north)))
