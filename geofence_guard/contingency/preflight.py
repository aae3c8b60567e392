"""The check of a mission before it flies."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from geofence_guard.contingency.aircraft import CALM, Aircraft, Wind
from geofence_guard.contingency.conflicts import Conflict, cut_off, home_faults, route_conflicts
from geofence_guard.contingency.evidence import PAD_ERROR, Evidence, Reason
from geofence_guard.contingency.flight_path import FlightPath
from geofence_guard.contingency.mission import PLACED, Mission, Step, Verb, sequences
from geofence_guard.contingency.places import (
    Destination,
    LandingZone,
    Obstacle,
    Obstacles,
    destinations,
)
from geofence_guard.contingency.route import Route
from geofence_guard.contingency.survey import Survey
from geofence_guard.errors import InputError
from geofence_guard.world.fence import Fence
from geofence_guard.world.ground import ground_under
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.terrain import Raster
from geofence_guard.world.vectors import ZERO, Vec
from geofence_guard.world.zones import Datum, ZoneSet

DEEPEST = 11_000.0
HOME_TOLERANCE = 10.0
"""Metres by which the terrain may differ from home's stated height before it is believed."""


@dataclass(frozen=True)
class Briefing:
    """All that the user gave."""

    mission: Mission
    zones: ZoneSet
    aircraft: Aircraft
    margin: float
    terrain: Raster | None = None
    obstacles: Sequence[Obstacle] = ()
    landing_zones: Sequence[LandingZone] = ()
    wind: Wind = CALM
    start: float | None = None
    accept_alternatives: bool = False
    home_amsl: float | None = None
    geoid: float | None = None


class Stretch(NamedTuple):
    route: Route
    survey: Survey


class Preflight:
    """Up 0 is the ground at home."""

    def __init__(self, briefing: Briefing) -> None:
        self.briefing, mission = briefing, briefing.mission
        self.warnings: list[str] = []
        self.conflicts: list[Conflict] = []
        self.origin = origin_of(mission)
        self.amsl = self._home_amsl() if briefing.home_amsl is None else briefing.home_amsl
        self.site = Site(self.origin, self.amsl, briefing.geoid, ZERO)
        flown, spares, endless = sequences(mission)
        self.evidence = self._evidence(flies=_flies(mission), ends=not endless)
        if self.evidence.obstacles and _flies(mission):
            self.evidence.obstacles.refuse_buried(self.evidence.ground)
        lift = self.evidence.aircraft.return_altitude
        self.home = Destination("home", ZERO, lift)
        self.landing_zones = destinations(
            briefing.landing_zones,
            briefing.zones.rally_points,
            self.site,
            self.evidence.ground,
            self.evidence.aircraft,
        )
        self.flown = self._check(flown, self.conflicts, airborne=False)
        unflown: list[Conflict] = []
        self.spares = [
            found for run in spares if (found := self._check(run, unflown, airborne=True))
        ]
        self._check_fence()
        self.conflicts.sort(key=lambda each: each.item)
        self.warnings += [*self._remarks(flown, spares, endless), *self._blind_spots()]
        self.warnings += [f"item {each.item}, if it is flown: {each.message}" for each in unflown]

    @property
    def go(self) -> bool:
        if self.conflicts or self.flown is None:
            return False
        survey = self.flown.survey
        return not (survey.stranded if self.briefing.accept_alternatives else survey.reasons).any()

    def clearing_return_altitude(self) -> int | None:
        """The least with which the terrain blocks no level return. None if none is blocked."""
        ground, aircraft = self.evidence.ground, self.evidence.aircraft
        if not (ground and self.flown) or aircraft.winged:
            return None
        survey = self.flown.survey
        blocked = survey.reasons & Reason.TERRAIN_CLEARANCE.value > 0
        starts = survey.samples.departures.positions[blocked]
        if not len(starts):
            return None
        top = float(ground.extremes(starts, np.zeros(starts.shape))[1].max())
        return None if math.isnan(top) else math.ceil(top + aircraft.min_terrain_clearance)

    def on_globe(self, position: Vec) -> Vec:
        """Latitude, longitude and height above sea level."""
        return *self.origin.to_globe(*position[:2]), position[2] + self.amsl

    def _home_amsl(self) -> float:
        briefing, stated = self.briefing, self.briefing.mission.home_amsl
        if briefing.terrain:
            found = _height_at(briefing.terrain, self.origin)
            swapped = Origin(self.origin.lon, self.origin.lat)
            if math.isnan(found) and not math.isnan(_height_at(briefing.terrain, swapped)):
                raise InputError(
                    f"the terrain covers {swapped.lat:.5f},{swapped.lon:.5f} and not home;"
                    " are latitude and longitude swapped in one?"
                )
            if stated and abs(found - stated) > HOME_TOLERANCE:
                self.warnings.append(
                    f"the mission puts home at {stated:.0f} m above sea level and the terrain at"
                    f" {found:.0f} m; the terrain's height is used"
                )
            if not math.isnan(found) and (not stated or abs(found - stated) > HOME_TOLERANCE):
                return found
        datums = {datum for zone in briefing.zones.zones for datum in zone.datums}
        datums |= {step.datum for step in briefing.mission.steps if step.height}
        if not stated and (briefing.obstacles or datums & {Datum.AMSL, Datum.ELLIPSOID}):
            if stated is None:
                message = "home's height above sea level is unknown; add --home-amsl or --terrain"
                self.conflicts.append(Conflict(0, "home_unknown", None, ZERO, math.nan, message))
            else:
                self.warnings.append(
                    "the mission puts home at sea level; if it is not, add --home-amsl"
                )
        return stated or 0.0

    def _evidence(self, *, flies: bool, ends: bool) -> Evidence:
        briefing, site = self.briefing, self.site
        ground = briefing.terrain.seen_from(site) if briefing.terrain else None
        evidence = Evidence(
            briefing.aircraft,
            Fence(briefing.zones, site, ground) if briefing.zones.zones else None,
            ground,
            Obstacles(briefing.obstacles, site) if briefing.obstacles else None,
            briefing.margin,
            briefing.wind,
            briefing.start if ends else None,
        )
        if flies:
            return evidence
        return replace(
            evidence, ground=None, aircraft=briefing.aircraft._replace(return_altitude=-DEEPEST)
        )

    def _check(
        self, steps: list[Step], conflicts: list[Conflict], *, airborne: bool
    ) -> Stretch | None:
        path = FlightPath(
            self.briefing.mission, self.site, self.evidence, self.home, airborne=airborne
        )
        pieces = path.fly(steps)
        conflicts += [
            Conflict(item, reason, None, place, math.nan, remark)
            for item, (reason, remark, place) in path.unchecked.items()
        ]
        if not pieces:
            return None
        route = Route(pieces, self.evidence, ZERO)
        conflicts += route_conflicts(self.evidence, route)
        return Stretch(route, Survey(self.evidence, route.samples(), self.home, self.landing_zones))

    def _check_fence(self) -> None:
        if self.evidence.fence is None:
            return
        fence, margin = self.evidence.fence_at(0), self.briefing.margin
        conflicts, warnings = home_faults(fence, ZERO, margin)
        self.conflicts += conflicts
        self.warnings += warnings
        for area, place in cut_off(fence, self.flown.route, ZERO, margin) if self.flown else ():
            lat, lon, _ = self.on_globe(place)
            self.warnings.append(
                f"the margin cuts off a region of {area:,.0f} m² at {lat:.6f}, {lon:.6f}"
            )

    def _remarks(
        self, flown: list[Step], spares: list[list[Step]], endless: list[Step]
    ) -> Iterator[str]:
        briefing = self.briefing
        if briefing.mission.home is None:
            yield "the mission has no home, so it is taken to be under the first waypoint"
        first = next((step for step in flown if step.verb in PLACED), None)
        if first and first.verb is not Verb.TAKEOFF and _flies(briefing.mission):
            yield "the mission has no take-off, so a climb straight up from home is assumed"
        for step in endless:
            what = (
                "loop is checked for two laps" if step.verb is Verb.JUMP else "wait is not billed"
            )
            yield f"item {step.number} never ends by itself: its {what}"
        if endless and briefing.start is not None:
            yield "the mission has no known end, so every timed zone counts as active"
        if spares:
            numbers = ", ".join(str(run[0].number) for run in spares if run)
            yield f"nothing leads to the items that start at {numbers}: they are not in the verdict"
        if self.evidence.timed and not briefing.aircraft.metered:
            yield f"times are for {briefing.aircraft.cruise.speed:g} m/s; give yours with --vehicle"
        obstacles = self.evidence.obstacles
        if obstacles and (buried := obstacles.buried(self.evidence.ground)):
            yield (
                f"{len(buried)} of the obstacles, such as '{buried[0]}', end below the ground;"
                " height_m must be the top above sea level"
            )
        if briefing.mission.kind is VehicleKind.PLANE and not briefing.aircraft.turn_radius:
            yield "a plane's turns are not checked; give its turn_radius with --vehicle"
        if briefing.terrain is None and any(zone.amsl is None for zone in briefing.landing_zones):
            yield "landing zones with no altitude_amsl_m are taken to be level with home"

    def _blind_spots(self) -> Iterator[str]:
        """Where a verdict of go rests on less than the user may think."""
        if self.flown is None:
            return
        route, evidence = self.flown.route, self.evidence
        ups = route.legs.ends[:, 2]
        if evidence.ground is None and _flies(self.briefing.mission) and ups.min() < -PAD_ERROR:
            yield (
                f"item {route.items[ups.argmin()]} is {-ups.min():,.0f} m below home;"
                " check its height's frame, or add --terrain"
            )
        if evidence.fence and evidence.fence.source.encloses and evidence.start is not None:
            start = evidence.start
            times = [start, *evidence.fence.changes(start, start + route.seconds)]
            for time in times:
                if not evidence.fence.during(time + 1).source.encloses:
                    yield f"from {time - start:.0f} s, no inclusion zone is active to keep it in"
                    break


def origin_of(mission: Mission) -> Origin:
    found = mission.home or next((step.place for step in mission.steps if step.place), None)
    if found is None:
        raise InputError("it has no home and no waypoint with a position; set its home")
    return found


def _height_at(terrain: Raster, place: Origin) -> float:
    if abs(place.lat) > 90:
        return math.nan
    return ground_under(terrain.seen_from(Site(place, 0.0)), ZERO)


def _flies(mission: Mission) -> bool:
    """A rover's or a sub's mission never asks for a height above home."""
    if mission.kind in (VehicleKind.ROVER, VehicleKind.SUB):
        return False
    return any(
        step.verb is Verb.TAKEOFF or (step.height or 0) > 0
        for step in mission.steps
        if step.verb in PLACED
    )
