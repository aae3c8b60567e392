"""The page for a preflight check."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.contingency.airspace import outline
from geofence_guard.contingency.legs import distinct, flown_along, points_at
from geofence_guard.contingency.preflight import Preflight, Stretch
from geofence_guard.contingency.returns import direct_paths
from geofence_guard.planning.route import grow
from geofence_guard.report.model import Mark, Plot, Report, Table, Track
from geofence_guard.report.preflight_words import blocked_returns, headline, place, summary
from geofence_guard.world.outlines import polygons_of
from geofence_guard.world.site import Floats

DIRECT = "direct return"
PROFILE_POINTS = 400
MOST_NUMBERS = 40
"""With more items than this, their numbers would hide the map."""


def preflight_report(name: str, result: Preflight) -> Report:
    conflicts = [
        (str(each.item), each.zone or "", each.message, place(result, each.position))
        for each in result.conflicts
    ]
    tables = [
        Table("Conflicts", ("Item", "Zone", "What", "Where"), conflicts),
        Table(
            "Blocked direct returns", ("Item", "Out", "Why", "Instead"), [*blocked_returns(result)]
        ),
    ]
    obstacles = result.evidence.obstacles
    return Report(
        title=f"Preflight check of {name}",
        verdict=headline(result),
        passed=result.go,
        notes=[*summary(result), *(f"Warning: {warning}." for warning in result.warnings)],
        fence=result.evidence.fence,
        obstacles=[*map(grow, obstacles.shapes, obstacles.radii.clip(0.5))] if obstacles else [],
        high_ground=[*_high_ground(result)],
        tracks=[*_tracks(result, result.flown)] if result.flown else [],
        marks=[*_marks(result)],
        plots=[*_plots(result, result.flown)] if result.flown else [],
        tables=[table for table in tables if table.rows],
    )


def _high_ground(result: Preflight) -> Iterator[BaseGeometry]:
    """The ground that is too high for the return from the worst point."""
    evidence = result.evidence
    if evidence.ground and result.flown:
        survey = result.flown.survey
        places = np.vstack([survey.samples.departures.positions, result.home.pad])
        box = shapely.box(*places[:, :2].min(axis=0), *places[:, :2].max(axis=0))
        blocks = evidence.ground.blocks(box.buffer(box.length / 40 + 10).bounds, 200)
        cruise = max(places[survey.worst, 2], result.home.approach)
        high = outline(blocks, blocks.tops > cruise - evidence.aircraft.min_terrain_clearance)
        yield from polygons_of(high)


def _worst_paths(result: Preflight, flown: Stretch) -> dict[str, Floats]:
    survey = flown.survey
    departure = survey.samples.departures.only(np.array([survey.worst]))
    paths = {DIRECT: direct_paths(result.evidence, departure, result.home)[0]}
    if way := survey.ways[survey.worst]:
        paths[way.kind] = way.path
    return {label: distinct(path) for label, path in paths.items()}


def _tracks(result: Preflight, flown: Stretch) -> Iterator[Track]:
    survey = flown.survey
    states = np.where(survey.stranded, "blocked", np.where(survey.reasons, "detour", "ok"))
    points = np.vstack([result.home.pad, survey.samples.departures.positions])[:, :2]
    yield Track("route, by its way home", points, [states[0], *states.tolist()])
    if survey.reasons.any():
        for label, path in _worst_paths(result, flown).items():
            state = "blocked" if label == DIRECT else "detour"
            yield Track(f"{label} from the worst point", path[:, :2], [state] * len(path))


def _marks(result: Preflight) -> Iterator[Mark]:
    yield Mark("home", *result.home.pad[:2])
    for zone in result.landing_zones:
        yield Mark(zone.name, *zone.pad[:2])
    if result.flown:
        samples = result.flown.survey.samples
        places = samples.departures.positions[samples.at_item, :2].tolist()
        numbered = dict(zip(samples.items[samples.at_item].tolist(), places, strict=True))
        if len(numbered) <= MOST_NUMBERS:
            yield from (Mark(str(item), *at) for item, at in numbered.items() if any(at))
    for each in result.conflicts:
        label = f"item {each.item}: {each.zone or each.reason.replace('_', ' ')}"
        yield Mark(label, *each.position[:2], "breach")


def _plots(result: Preflight, flown: Stretch) -> Iterator[Plot]:
    survey, aircraft = flown.survey, result.evidence.aircraft
    samples, worst = survey.samples, survey.worst
    where = f"the worst point (item {samples.items[worst]})"
    for label, path in _worst_paths(result, flown).items():
        title = f"Heights on the {label} from {where}"
        yield Plot(title, "distance, m", "height above sea level, m", _profile(result, path), {})
    if aircraft.metered:
        usable = samples.departures.usable_wh
        lines = {"after the direct return": usable - survey.energy_wh, "where it is": usable}
        way = survey.ways[worst]
        spare = usable[worst] - (way.energy_wh if way else survey.energy_wh[worst])
        amount = f": {spare:.1f} Wh after the {way.kind if way else DIRECT} from {where}"
        drawn = {k: (samples.flown, np.where(np.isinf(v), np.nan, v)) for k, v in lines.items()}
        title = f"Energy margin{amount * bool(np.isfinite(spare))}"
        yield Plot(title, "distance flown, m", "above the reserve, Wh", drawn, {"reserve": 0.0})


def _profile(result: Preflight, path: Floats) -> dict[str, tuple[Floats, Floats]]:
    flown = flown_along(path[:, :2])
    lines = {"vehicle": (flown, path[:, 2] + result.amsl)}
    if ground := result.evidence.ground:
        marks = np.linspace(0, flown[-1], PROFILE_POINTS + 1)
        points = points_at(marks, flown, path[:, :2])
        tops = ground.extremes(points[:-1], points[1:])[1] + result.amsl
        middles = (marks[:-1] + marks[1:]) / 2
        lines["highest ground"] = middles, tops
        lines["clearance"] = middles, tops + result.evidence.aircraft.min_terrain_clearance
    return lines
