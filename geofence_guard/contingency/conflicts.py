"""What is wrong with a planned route, item by item."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from geofence_guard.contingency.evidence import SLACK, Evidence, Finding, Reason, named
from geofence_guard.contingency.route import Route
from geofence_guard.planning.route import grow
from geofence_guard.world.fence import Fence, Status
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Kind

AROUND = 2000.0
"""Metres round the route in which to look for places that the margin cuts off."""


class Conflict(NamedTuple):
    item: int
    reason: str
    zone: str | None
    position: Vec
    shortfall: float
    """Metres, or watt-hours for energy. NaN when it cannot be known."""
    message: str


def route_conflicts(evidence: Evidence, route: Route) -> list[Conflict]:
    """The worst of each item against each thing. A bad point counts against the first to pass."""
    worst: dict[tuple[int, Reason, str], Finding] = {}
    for finding in sorted(evidence.findings(route.legs, route.items), key=lambda each: each.leg):
        key = int(route.items[finding.leg]), finding.reason, finding.name
        if key not in worst or _shortfall(finding) > _shortfall(worst[key]) + 1e-6:
            worst[key] = finding
    distinct = {
        (finding.reason, finding.name, *np.round(finding.position, 2)): _described(
            item, finding, evidence.fence
        )
        for (item, *_), finding in reversed(worst.items())
    }
    return [*reversed(distinct.values()), *_energy_conflicts(evidence, route)]


def _shortfall(finding: Finding) -> float:
    return 0.0 if math.isnan(finding.gap) else finding.needed - finding.gap


def _described(item: int, finding: Finding, fence: Fence | None) -> Conflict:
    _, reason, name, position, gap, needed = finding
    code = named(reason)[0]
    if reason is Reason.TERRAIN_UNKNOWN:
        message = "the terrain under it is unknown; give terrain that covers it"
    elif reason is Reason.TERRAIN_CLEARANCE:
        side = "above" if gap >= 0 else "below"
        message = f"it is {abs(gap):.1f} m {side} the ground, and needs {needed:.1f} m of clearance"
    elif reason is Reason.OBSTACLE_CLEARANCE:
        passing = f"passes {gap:.1f} m from" if gap > 0 else "hits"
        message = f"it {passing} '{name}', and needs {needed:g} m of clearance"
    elif fence and math.isnan(gap):
        code = "geofence_unknown"
        message = f"the heights of '{name}' need {fence.missing(name)}"
    elif gap < 0:
        message = f"it breaches {_height_limit(fence, finding)}'{name}' by {-gap:.1f} m"
    else:
        code = "geofence_margin"
        part = _height_limit(fence, finding) or "the edge of "
        message = f"it passes {gap:.1f} m from {part}'{name}', within the {needed:g} m margin"
    return Conflict(item, code, name or None, position, float(needed - gap), message)


def _height_limit(fence: Fence | None, finding: Finding) -> str:
    """Names the floor or ceiling of an inclusion, where the map would show nothing wrong."""
    assert fence
    zone = next((each for each in fence.source.zones if each.name == finding.name), None)
    across = fence.flat.zones_near(finding.position, finding.gap + SLACK)
    if zone is None or zone.kind is Kind.EXCLUSION or finding.name in across:
        return ""
    limits = {"floor": zone.floor, "ceiling": zone.ceiling}
    words = [f"{side} ({h.metres:g} m {h.datum.value})" for side, h in limits.items() if h]
    return f"the {' or '.join(words)} of " if words else ""


def _energy_conflicts(evidence: Evidence, route: Route) -> Iterator[Conflict]:
    def at(leg: int, reason: str, shortfall: float, message: str) -> Conflict:
        position = tuple(route.legs.ends[leg].tolist())
        return Conflict(int(route.items[leg]), reason, None, position, shortfall, message)

    beaten = np.flatnonzero(route.against_wind)
    for leg in beaten[np.unique(route.items[beaten], return_index=True)[1]]:
        yield at(leg, "wind", math.nan, "the vehicle cannot make way against the wind")
    usable, total = evidence.aircraft.usable_wh(), float(route.spent_wh[-1])
    if usable < total < math.inf:
        message = (
            f"the reserve is reached; the flight takes {total:.1f} Wh of a usable {usable:.1f}"
        )
        yield at(int((route.spent_wh[1:] > usable).argmax()), "energy", total - usable, message)


def home_faults(fence: Fence, home: Vec, margin: float) -> tuple[list[Conflict], list[str]]:
    """A home in breach is a conflict, and one inside the margin a warning."""
    clearance = fence.without_floors.clearance(home)
    distance, zone = clearance
    if clearance.status(margin) is Status.BREACH:
        message = f"home breaches '{zone}' by {-distance:.1f} m; move it"
        return [Conflict(0, "geofence_conflict", zone, home, margin - distance, message)], []
    if clearance.status(margin) is Status.MARGIN:
        return [], [f"home is {distance:.1f} m from '{zone}', inside the {margin:g} m margin"]
    return [], []


def cut_off(fence: Fence, route: Route, home: Vec, margin: float) -> Iterator[tuple[float, Vec]]:
    """The area and a point of each region that only a gap narrower than two margins leads to."""
    points = route.legs.ends[:, :2]
    box = shapely.box(*(points.min(axis=0) - AROUND), *(points.max(axis=0) + AROUND))
    for part in shapely.get_parts(fence.footprint.area.intersection(box)):
        rooms = [room for room in shapely.get_parts(grow(part, -margin)) if room.area > margin**2]
        rooms.sort(key=shapely.Point(home).distance)
        for room in rooms[1:]:
            if box.contains_properly(room.buffer(2 * margin)) or not box.exterior.intersects(part):
                inside = room.point_on_surface()
                yield room.area, (inside.x, inside.y, home[2])
