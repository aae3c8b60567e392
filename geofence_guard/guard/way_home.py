"""Keeps the way-home answer fresh for the supervisor."""

import math
from dataclasses import replace
from typing import NamedTuple

from geofence_guard.contingency.aircraft import CALM, Aircraft, Rate
from geofence_guard.contingency.alternatives import Way
from geofence_guard.contingency.evidence import Evidence
from geofence_guard.contingency.in_flight import Question, WayHomeAnswer, answer
from geofence_guard.contingency.places import (
    Destination,
    LandingZone,
    Obstacle,
    Obstacles,
    destinations,
)
from geofence_guard.contingency.settings import WayHomeSettings
from geofence_guard.formats.files import expanded
from geofence_guard.formats.places import read_landing_zones, read_obstacles
from geofence_guard.formats.vehicle import read_vehicle
from geofence_guard.guard.fence_feed import FenceFeed
from geofence_guard.wiring.component import Driver
from geofence_guard.world.fence import Fence
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.ground import Ground
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Site
from geofence_guard.world.state import Motion, VehicleKind
from geofence_guard.world.stopping import horizontal
from geofence_guard.world.terrain import RasterGround
from geofence_guard.world.vehicle import VehicleSettings
from geofence_guard.world.zones import RallyPoint

FLYING = VehicleKind.COPTER, VehicleKind.PLANE
REFRESH = 1.0
SEARCH_AGAIN = 3.0
"""Seconds for which a way round that is still open is kept, before a better one is sought."""
STALE = 5.0
STILL = 0.05
"""Metres, and metres a second, within which the vehicle has not moved."""


class _Files(NamedTuple):
    names: tuple[str, str, str] = ("", "", "")
    aircraft: Aircraft | None = None
    obstacles: tuple[Obstacle, ...] = ()
    landing_zones: tuple[LandingZone, ...] = ()


class _Scene(NamedTuple):
    """What stays the same from one answer to the next."""

    site: Site
    fence: Fence | None
    ground: Ground | None
    rally_points: tuple[RallyPoint, ...]
    parameters: Parameters
    files: _Files


class _Placed(NamedTuple):
    scene: _Scene
    evidence: Evidence
    landing_zones: list[Destination]


_Result = tuple[_Placed, WayHomeAnswer, Way | None] | Exception


class WayHome:
    def __init__(self, driver: Driver, parameters: Parameters, feed: FenceFeed) -> None:
        self.answer: WayHomeAnswer | None = None
        self.problem = "waiting for a position"
        """Why there is no answer."""
        self._driver, self._feed = driver, feed
        self._files = _Files()
        self._placed: _Placed | None = None
        self._motion: Motion | None = None
        self._way: Way | None = None
        self._asked_at = self._searched_at = self._answered_at = -math.inf
        self._busy = False
        self.configure(parameters)

    def configure(self, parameters: Parameters) -> None:
        """Raises InputError for a bad file, and then changes nothing."""
        settings = parameters[WayHomeSettings]
        names = settings.vehicle_file, settings.obstacles, settings.landing_zones
        if names != self._files.names:
            vehicle, obstacles, zones = (expanded(name) if name else None for name in names)
            self._files = _Files(
                names,
                read_vehicle(vehicle) if vehicle else None,
                tuple(read_obstacles(obstacles)) if obstacles else (),
                tuple(read_landing_zones(zones)) if zones else (),
            )
        self._parameters = parameters

    def update(self, now: float, motion: Motion | None, battery_level: float | None) -> None:
        if now < self._asked_at + REFRESH:
            return
        if self._busy:
            if now > self._answered_at + STALE:
                self.answer, self.problem = None, "the check is taking too long"
            return
        if problem := self._lacking(motion):
            self.answer, self.problem, self._motion = None, problem, None
            return
        assert motion is not None
        feed, self._asked_at = self._feed, now
        rally_points = feed.zones.rally_points if feed.zones else ()
        scene = _Scene(
            feed.site, feed.whole, feed.ground, rally_points, self._parameters, self._files
        )
        placed = self._placed if self._placed and self._placed.scene == scene else None
        if placed and self._hovering(placed.evidence, motion):
            self._answered_at = now
            return
        known = self._way if now < self._searched_at + SEARCH_AGAIN else None
        if known is None:
            self._searched_at = now
        self._motion, self._busy = motion, True
        battery, utc = math.nan if battery_level is None else battery_level, self._driver.utc()

        def job() -> _Result:
            try:
                ready = placed or _place(scene)
                return ready, *answer(_question(ready, motion, battery, utc)._replace(known=known))
            except Exception as error:  # The supervisor's other failsafes must outlive this check.
                return error

        self._driver.defer(job, self._take)

    def _take(self, now: float, result: _Result) -> None:
        self._busy, self._answered_at = False, now
        if isinstance(result, Exception):
            self.answer, self._way, self._motion = None, None, None
            self.problem = f"the check failed: {type(result).__name__}: {result}"
        else:
            self._placed, self.answer, self._way = result
            self.problem = ""

    def _hovering(self, evidence: Evidence, motion: Motion) -> bool:
        """A vehicle that stays among things that stay needs no new answer."""
        return (
            self._motion is not None
            and not evidence.aircraft.metered
            and not replace(evidence, start=self._driver.utc()).timed
            and math.dist(motion.position, self._motion.position) < STILL
            and math.dist(motion.velocity, self._motion.velocity) < STILL
        )

    def _lacking(self, motion: Motion | None) -> str:
        feed, files = self._feed, self._files
        if motion is None or not (motion.valid and motion.located):
            return "waiting for a position"
        if feed.site.home is None:
            return "waiting for home"
        if feed.zones and feed.zones.zones and feed.problem:
            return feed.problem
        on_globe = files.obstacles or files.landing_zones or self._parameters[FenceSettings].terrain
        if on_globe and (feed.site.origin is None or feed.site.amsl is None):
            return "the vehicle has not said where its origin is, and how high"
        return ""


def _place(scene: _Scene) -> _Placed:
    site, fence, ground, rally_points, parameters, files = scene
    aircraft = _aircraft(files.aircraft, parameters)
    flies = parameters[VehicleSettings].vehicle in FLYING
    assert ground is None or isinstance(ground, RasterGround)
    east, north = parameters[WayHomeSettings].expected_wind or CALM
    evidence = Evidence(
        aircraft,
        fence,
        ground if flies else None,
        Obstacles(files.obstacles, site) if files.obstacles else None,
        parameters[FenceSettings].margin,
        (east, north),
    )
    if not (site.origin and flies):
        return _Placed(scene, evidence, [])
    if evidence.obstacles:
        evidence.obstacles.unbury(ground)
    zones = destinations(files.landing_zones, rally_points, site, ground, aircraft)
    return _Placed(scene, evidence, zones)


def _question(placed: _Placed, motion: Motion, battery: float, utc: float | None) -> Question:
    pad, vehicle = placed.scene.site.home, placed.scene.parameters[VehicleSettings]
    assert pad is not None
    home = Destination("home", pad, pad[2] + placed.evidence.aircraft.return_altitude)
    if vehicle.vehicle not in FLYING:
        home = Destination("home", (*pad[:2], motion.position[2]), motion.position[2])
    evidence, stopping = replace(placed.evidence, start=utc), horizontal(vehicle).stopping
    return Question(evidence, home, placed.landing_zones, motion, stopping, battery)


def _aircraft(from_file: Aircraft | None, parameters: Parameters) -> Aircraft:
    """The autopilot flies the return, so what it or the user says of that outranks the file."""
    vehicle, file = parameters[VehicleSettings], from_file or Aircraft()
    stated = parameters.chosen.keys() | parameters.reported.keys()

    def value(name: str, in_file: float) -> float:
        return getattr(vehicle, name) if name in stated or from_file is None else in_file

    speed = value("autopilot_speed", file.cruise.speed)
    return file._replace(
        cruise=Rate(speed, float(file.power_at(speed))),
        climb=Rate(value("autopilot_climb_speed", file.climb.speed), file.climb.power),
        descent=Rate(value("autopilot_descent_speed", file.descent.speed), file.descent.power),
        return_altitude=value("return_altitude", file.return_altitude),
        return_descends=file.return_descends or vehicle.vehicle is VehicleKind.PLANE,
    )
