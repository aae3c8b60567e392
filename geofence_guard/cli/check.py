"""geofence-guard check: a mission and its way home, before the flight."""

import math
import re
from dataclasses import replace
from pathlib import Path

import click

from geofence_guard.cli.check_output import as_json_value, as_text
from geofence_guard.cli.fence_options import Fences, datum_options, fence_options
from geofence_guard.cli.output import (
    FILE,
    json_option,
    print_json,
    report_option,
    save_report,
    show_warnings,
    terrain_option,
)
from geofence_guard.contingency.aircraft import CALM, Aircraft, Wind
from geofence_guard.contingency.mission import Mission
from geofence_guard.contingency.preflight import Briefing, Preflight, origin_of
from geofence_guard.errors import InputError
from geofence_guard.formats.documents import number, shown
from geofence_guard.formats.fences.reading import joined
from geofence_guard.formats.fences.times import parse_time
from geofence_guard.formats.files import naming
from geofence_guard.formats.missions import read_mission
from geofence_guard.formats.places import read_landing_zones, read_obstacles
from geofence_guard.formats.terrain import read_terrain
from geofence_guard.formats.vehicle import read_vehicle
from geofence_guard.world.placing import nearby, refuse_swapped
from geofence_guard.world.site import Origin
from geofence_guard.world.zones import ZoneSet

FARTHEST = 2_000_000.0
"""Metres from home beyond which a position is a mistake."""
NEARBY = 50_000.0
AFIELD = 10
"""A way round stays within this many times the distance to the farthest item."""
STRONGEST_WIND = 100.0


@click.command()
@click.argument("mission", type=FILE)
@fence_options
@terrain_option
@click.option("--obstacles", type=FILE, help="GeoJSON, with each top as height_m above sea level.")
@click.option("--landing-zones", type=FILE, help="GeoJSON of places to divert to.")
@click.option("--vehicle", type=FILE, help="The battery, speeds, powers and clearances.")
@click.option(
    "--wind",
    metavar="EAST,NORTH",
    help="Where the air moves to, in m/s. Or SPEED@DEGREES, as in 8@270 for a west wind.",
)
@click.option("--start", metavar="TIME", help="When it takes off. Else all timed zones count.")
@datum_options
@click.option(
    "--accept-alternatives",
    is_flag=True,
    help="Go with a blocked direct return if the guard could fly another way home.",
)
@json_option
@report_option
def check(
    *,
    mission: Path,
    fences: Fences,
    terrain: Path | None,
    obstacles: Path | None,
    landing_zones: Path | None,
    vehicle: Path | None,
    wind: str | None,
    start: str | None,
    home_amsl: float | None,
    geoid: float | None,
    accept_alternatives: bool,
    as_json: bool,
    report: Path | None,
) -> None:
    """Check a .plan or WPL mission, and the way home from all along it."""
    plan, own_zones = read_mission(mission)
    with naming(mission):
        home = origin_of(plan)
        reach = _reach(plan, home)
    briefing = Briefing(
        plan,
        _zones(mission, own_zones, fences, home, reach),
        read_vehicle(vehicle) if vehicle else Aircraft(),
        fences.margin,
        read_terrain(terrain) if terrain else None,
        read_obstacles(obstacles) if obstacles else (),
        read_landing_zones(landing_zones) if landing_zones else (),
        CALM if wind is None else _wind(wind),
        None if start is None else parse_time(start, "--start"),
        accept_alternatives,
        home_amsl,
        geoid,
    )
    marks = [each.shape.centroid for each in briefing.obstacles[:1000]]
    _refuse_swapped(obstacles, [Origin(mark.y, mark.x) for mark in marks], home)
    _refuse_swapped(landing_zones, [Origin(z.lat, z.lon) for z in briefing.landing_zones], home)
    with naming(mission):
        result = Preflight(briefing)
    if (ground := result.evidence.ground) and ground.problem:
        raise InputError(ground.problem)
    if report:
        from geofence_guard.report.preflight import preflight_report

        save_report(report, preflight_report(mission.name, result))
    if as_json:
        print_json(as_json_value(result))
    else:
        show_warnings(result.warnings)
        click.echo(as_text(result))
    raise SystemExit(0 if result.go else 1)


def _zones(path: Path, own: ZoneSet, fences: Fences, home: Origin, reach: float) -> ZoneSet:
    show_warnings(f"{path}: {warning}" for warning in own.warnings)
    given = fences.read()
    own = replace(
        own,
        zones=tuple(zone for zone in own.zones if zone not in given.zones),
        rally_points=tuple(p for p in own.rally_points if p not in given.rally_points),
    )
    zones = joined([(path, own), (Path("given"), given)])
    with naming(path):
        refuse_swapped(zones, home, "home")
    return replace(nearby(zones, home, AFIELD * reach + NEARBY), union=given.union)


def _reach(mission: Mission, home: Origin) -> float:
    """The distance from home to the farthest item."""
    reach = 0.0
    for step in mission.steps:
        distance = _distance(home, step.place) if step.place else 0.0
        if step.place and distance > NEARBY and _is_swapped(home, step.place):
            raise InputError(
                f"item {step.number} is {distance / 1000:,.0f} km from home;"
                " are latitude and longitude swapped?"
            )
        if distance > FARTHEST:
            raise InputError(
                f"item {step.number} is {distance / 1000:,.0f} km from home, and the limit is"
                f" {FARTHEST / 1000:,.0f} km; correct its position or home's"
            )
        reach = max(reach, distance + abs(step.radius))
    return reach


def _refuse_swapped(path: Path | None, places: list[Origin], home: Origin) -> None:
    if any(_distance(home, place) < NEARBY for place in places):
        return
    if any(_is_swapped(home, place) for place in places):
        raise InputError(
            f"{path}: nothing in it is near home; are latitude and longitude swapped?"
            " GeoJSON puts longitude first"
        )


def _is_swapped(home: Origin, place: Origin) -> bool:
    if abs(place.lon) > 90:
        return False
    return _distance(home, Origin(place.lon, place.lat)) < min(NEARBY, _distance(home, place) / 10)


def _distance(home: Origin, place: Origin) -> float:
    return math.hypot(*home.to_site(*place))


def _wind(text: str) -> Wind:
    if len(parts := re.split(r"\s*[@,\s]\s*", text.strip(" []()"))) != 2:
        raise InputError(f"--wind must be like 8,0 (east, north) or 8@270, not {shown(text)}")
    first = number(parts[0], "--wind", 0 if "@" in text else -STRONGEST_WIND, STRONGEST_WIND)
    if "@" not in text:
        hint = "--wind's north part (for a speed and a direction, write 8@270)"
        return first, number(parts[1], hint, -STRONGEST_WIND, STRONGEST_WIND)
    source = math.radians(number(parts[1], "--wind's direction", 0, 360))
    return -first * math.sin(source), -first * math.cos(source)
