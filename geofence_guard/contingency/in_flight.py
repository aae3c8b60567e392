"""The state of the way home from where the vehicle is now."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from geofence_guard.contingency.aircraft import SECONDS_PER_HOUR
from geofence_guard.contingency.airspace import ROOM
from geofence_guard.contingency.alternatives import Alternatives, Way
from geofence_guard.contingency.evidence import Evidence, Reason, named
from geofence_guard.contingency.legs import TOUCH, Legs, distinct, flown_along, points_at
from geofence_guard.contingency.places import Destination, drawn_to
from geofence_guard.contingency.returns import OVERHEAD, Departures, direct_paths, judge
from geofence_guard.planning.route import Roadmap
from geofence_guard.world.fence import Fence
from geofence_guard.world.ground import ground_under
from geofence_guard.world.site import Floats, Indices
from geofence_guard.world.state import Motion
from geofence_guard.world.stopping import Stopping
from geofence_guard.world.vectors import Vec, add

AHEAD = np.array([2.0, 5.0, 10.0, 15.0, 20.0, 30.0, 45.0, 60.0])
"""Seconds ahead at which the way home is checked too."""
LAST_RESORT = 0.5
"""The share of the reserve that a way home may use when no way keeps all of it."""
MOVING = 0.5
BEYOND_EDGE = 50.0
"""Metres past the nearest edge of a breach in which to look for room."""


class WayHomeAnswer(NamedTuple):
    direct_open: bool
    """The autopilot's own return, from here and from where the vehicle would stop."""
    reasons: tuple[str, ...] = ()
    detour: tuple[Vec, ...] = ()
    """The cheapest other way, which ends above home. Empty if there is none, or no need."""
    divert: tuple[Vec, ...] = ()
    """To above the best landing zone, when no way home is open. With none, out of a breach."""
    divert_name: str = ""
    spare: float = math.inf
    """The share of the battery that the way would leave above the reserve. Below 0, go now."""
    closing_in: float = math.inf
    """Seconds until the last way closes, at the present motion."""
    unchecked: tuple[str, ...] = ()
    short_of_energy: bool = False
    """It is the battery that closes it, and not what lies in the way."""
    direct: tuple[Vec, ...] = ()
    """The direct return, while it is open, as a route that the guard could fly."""

    @property
    def any_open(self) -> bool:
        return bool(self.direct_open or self.detour or self.divert)


class Question(NamedTuple):
    evidence: Evidence
    home: Destination
    landing_zones: Sequence[Destination]
    motion: Motion
    stopping: Stopping
    battery: float
    """0 to 1, or NaN when unknown."""
    known: Way | None = None
    """A recent way round. While it serves, no search is made."""
    beside_home: bool = False
    """`home` stands in for one on the fence's edge, to which the autopilot would return."""


def answer(question: Question) -> tuple[WayHomeAnswer, Way | None]:
    """Gives the way round too, to be passed back as `known`."""
    question, aircraft = _with_home_inside(question), question.evidence.aircraft
    metered = aircraft.metered and not math.isnan(question.battery)
    usable = aircraft.usable_wh(question.battery) if metered else math.inf
    found, way, energy = _best(question, usable)
    utmost = usable + LAST_RESORT * aircraft.reserve * aircraft.battery_wh if metered else usable
    if metered and not found.any_open:
        dipping = _best(question, utmost)
        found, way, energy = dipping if dipping[0].any_open else (found, way, energy)
    spare = (usable - energy) / aircraft.battery_wh if metered else math.inf
    closing_in, short = 0.0, spare <= 0
    if found.any_open and spare > 0:
        closing_in, short = _closing_in(question, usable, usable - energy, way)
    if not found.any_open and (refuge := _refuge(question, utmost)):
        found = found._replace(divert=refuge, divert_name="the nearest allowed place")
    unchecked = question.evidence.unchecked
    if aircraft.metered and not metered:
        unchecked = (*unchecked, "energy")
    found = found._replace(spare=spare, closing_in=closing_in, short_of_energy=short)
    return found._replace(unchecked=unchecked), way


def _with_home_inside(question: Question) -> Question:
    """A home on the edge, or up to the margin beyond it, is returned to from just inside."""
    evidence, home = question.evidence, question.home
    if evidence.fence is None:
        return question
    fence = evidence.fence_at(0).without_floors
    if not -evidence.margin <= fence.clearance(home.pad).distance <= 2 * TOUCH:
        return question
    pad = _pad_inside(evidence, fence, home.pad, home.pad[2])
    return question._replace(home=home._replace(pad=pad), beside_home=True) if pad else question


def _refuge(question: Question, usable: float) -> tuple[Vec, ...]:
    """The route out of a breach to where it may land. Empty if there is none, or no need."""
    evidence, position = question.evidence, question.motion.position
    here = _departures(question, np.array([position]), np.zeros(1), usable)
    if evidence.fence is None or here.margins[0] > TOUCH or evidence.aircraft.winged:
        return ()
    fence = evidence.fence_at(0).without_floors
    # The nearest allowed place may be over a zone's roof, where it cannot come down.
    for each in (fence, fence.flat):
        pad = _pad_inside(evidence, each, position, question.home.pad[2])
        if pad and pad[:2] != position[:2]:
            paths = direct_paths(evidence, here, Destination("", pad, position[2]))
            leaving = here._replace(excused=np.array([math.dist(pad[:2], position[:2])]))
            if not judge(evidence, leaving, paths).reasons[0]:
                return _route(paths[0])
    return ()


def _pad_inside(evidence: Evidence, fence: Fence, near: Vec, level: float) -> Vec | None:
    """The ground under the nearest allowed place. It is at `level` where that is not known."""
    inside = _nearest_inside(fence, near, evidence.margin)
    if inside is None:
        return None
    east, north, _ = inside.tolist()
    return east, north, ground_under(evidence.ground, (east, north), level)


def _best(question: Question, usable: float) -> tuple[WayHomeAnswer, Way | None, float]:
    evidence, home, landing_zones, motion, stopping, _, known, beside_home = question
    speed = math.hypot(*motion.velocity[:2])
    places = [motion.position]
    if speed > MOVING and not evidence.aircraft.turn_radius:
        level = (*motion.velocity[:2], 0.0)
        places.append(add(motion.position, level, stopping.distance(speed) / speed))
    departures = _departures(question, np.array(places), np.zeros(len(places)), usable)
    if math.dist(motion.position[:2], home.pad[:2]) < OVERHEAD:
        home = home._replace(approach=home.pad[2])  # No autopilot climbs to land where it is.
    reasons, energy, straight = _direct(evidence, departures, home)
    if beside_home:
        reasons |= Reason.GEOFENCE_CONFLICT.value
    for rally in set(drawn_to(departures.positions, home, landing_zones).tolist()) - {-1}:
        reasons |= _direct(evidence, departures, landing_zones[rally])[0]
    if not reasons:
        return WayHomeAnswer(True, direct=_route(straight)), None, energy
    blocked = WayHomeAnswer(False, named(reasons, "rth_"))
    here = departures.only(np.array([0]))
    if way := _other_way(evidence, here, home, known):
        return blocked._replace(detour=_route(way.path)), way, way.energy_wh
    diverts = [(*_direct(evidence, here, zone), zone.name) for zone in landing_zones]
    if reachable := [each for each in diverts if not each[0]]:
        _, energy, path, name = min(reachable, key=lambda each: each[1])
        return blocked._replace(divert=_route(path), divert_name=name), None, energy
    return blocked, None, energy


def _departures(question: Question, places: Floats, seconds: Floats, usable: float) -> Departures:
    east, north, _ = question.motion.velocity
    heading = math.atan2(north, east) if math.hypot(east, north) > MOVING else math.nan
    zeros = np.zeros(len(places))
    margins = question.evidence.margins_from(places, seconds)
    return Departures(places, zeros + heading, seconds, zeros + usable, margins, zeros + 1, zeros)


def _direct(
    evidence: Evidence, departures: Departures, destination: Destination
) -> tuple[int, float, Floats]:
    """The reasons against any of the paths, the most energy that one takes, and the first."""
    paths = direct_paths(evidence, departures, destination)
    if evidence.fence and (touching := np.flatnonzero(departures.margins <= TOUCH)).size:
        fence, excused = evidence.fence_at(0).without_floors, departures.excused.copy()
        excused[touching] = [_way_out(fence, paths[n]) for n in touching]
        departures = departures._replace(excused=excused)
    reasons, energy = judge(evidence, departures, paths)
    return int(np.bitwise_or.reduce(reasons)), float(energy.max()), paths[0]


def _way_out(fence: Fence, path: Floats) -> float:
    """The metres of a path that leave a breach, if it leaves by about the nearest way. Else 0."""
    depth = -fence.clearance(tuple(path[0].tolist())).distance
    if not math.isfinite(depth):
        return 0.0
    climb = abs(path[1, 2] - path[0, 2])
    marks = np.linspace(0, climb + 3 * max(depth, 0) + 5, 48)
    room = fence.distances(points_at(marks, flown_along(path), path))
    out = int((room > 10 * TOUCH).argmax())
    return float(marks[out]) if room[: out + 1].min() > -depth - 1 else 0.0


def _other_way(
    evidence: Evidence, here: Departures, home: Destination, known: Way | None
) -> Way | None:
    """From a breach, it starts with the nearest way back in."""
    start, position = here, here.positions[0]
    inside = None
    if evidence.fence and here.margins[0] <= TOUCH:
        inside = _nearest_inside(evidence.fence_at(0), tuple(position.tolist()), evidence.margin)
    if inside is not None:
        start = here._replace(
            positions=inside[None], margins=evidence.margins_from(inside[None], here.seconds)
        )
    search, row = Alternatives(evidence, start, home), np.array([0])
    if known:
        search.borrow(row, [known])
    if not search.ways[0]:
        search.over(row)
        search.round(row)
    way = search.ways[0]
    if way is None or inside is None:
        return way
    path = np.vstack([position, way.path])
    excused = np.array([math.dist(position, inside)])
    reasons, energy = judge(evidence, here._replace(excused=excused), path[None])
    return None if reasons[0] else way._replace(path=path, energy_wh=float(energy[0]))


def _nearest_inside(fence: Fence, position: Vec, margin: float) -> Floats | None:
    room, places = margin + ROOM, []
    depth = -fence.clearance(position).distance
    if not math.isfinite(depth):
        return None
    around = shapely.Point(position[:2]).buffer(2 * (max(depth, 0) + room) + BEYOND_EDGE, 2)
    for low, high, region in fence.layers(position):
        up = min(max(position[2], low + room), high - room) if high - low > 2 * room else math.nan
        place = Roadmap(region.area.intersection(around), room).nearest(position[:2])
        if place and not math.isnan(up):
            places.append((*place, up))
    return np.array(min(places, key=lambda each: math.dist(each, position))) if places else None


def _route(path: Floats) -> tuple[Vec, ...]:
    """Without the vehicle's own position and the landing."""
    points = distinct(path[:-1])
    return tuple(map(tuple, (points[1:] if len(points) > 1 else points).tolist()))


def _closing_in(
    question: Question, usable: float, spare_wh: float, way: Way | None
) -> tuple[float, bool]:
    """The seconds, and whether it is for want of energy."""
    evidence = question.evidence
    if not (usable < math.inf or evidence.timed or evidence.ground or evidence.obstacles):
        return math.inf, False  # Inside a fence that stays, the way flown out is a way back.
    spares = _spares(question, _future(question, usable), way)
    times, spares = np.append(0.0, AHEAD), np.append(spare_wh, spares)
    last = int(np.argmax(spares < 0)) if (spares < 0).any() else len(AHEAD)
    before, after = spares[last - 1 : last + 1]
    if after == -math.inf or (after < 0 and before == math.inf):
        return float(times[last - 1]), False
    if not after < before < math.inf:
        return math.inf, False
    share = before / (before - after)
    return float(times[last - 1] + (times[last] - times[last - 1]) * share), True


def _future(question: Question, usable: float) -> Departures:
    """Where the present velocity leads, for as long as that is itself a path that can be flown."""
    evidence, motion, aircraft = question.evidence, question.motion, question.evidence.aircraft
    times = np.append(0.0, AHEAD)
    places = np.array(motion.position) + times[:, None] * motion.velocity
    margins = evidence.margins_from(places[:1], times[:1]).repeat(len(AHEAD))
    shares, by_pad = np.ones((len(AHEAD), 2)), np.zeros(len(AHEAD), bool)
    legs = Legs(
        places[:-1], places[1:], times[:-1], np.diff(times), 0 * AHEAD, margins, shares, by_pad
    )
    last_clear = (evidence.reasons(legs) & ~Reason.TERRAIN_UNKNOWN.value == 0).cumprod().cumsum()
    power = aircraft.hover_power
    if math.hypot(*motion.velocity[:2]) > aircraft.cruise.speed / 2:
        power = aircraft.cruise.power
    if motion.velocity[2] > MOVING:
        power = max(power, aircraft.climb.power)
    future = _departures(question, places[last_clear], AHEAD, usable)
    return future._replace(usable_wh=usable - power * AHEAD / SECONDS_PER_HOUR)


def _spares(question: Question, future: Departures, way: Way | None) -> Floats:
    """The watt-hours that the best way from each place leaves. Minus infinity with no way."""
    evidence, home = question.evidence, question.home
    unmetered = future._replace(usable_wh=np.full(len(AHEAD), np.inf))
    spares, hopeful = np.full(len(AHEAD), -np.inf), np.ones(len(AHEAD), bool)

    def closed() -> Indices:
        return np.flatnonzero((spares < 0) & hopeful)

    def count(rows: Indices, energy: Floats) -> None:
        rows, energy = rows[energy < np.inf], energy[energy < np.inf]
        spares[rows] = np.maximum(spares[rows], future.usable_wh[rows] - energy)

    def direct(destination: Destination) -> Indices:
        rows = closed()
        leaving = unmetered.only(rows)
        reasons, energy = judge(evidence, leaving, direct_paths(evidence, leaving, destination))
        count(rows, np.where(reasons, np.inf, energy))
        return np.compress(reasons != 0, rows)

    search = None
    if len(blocked := direct(home)):
        search = Alternatives(evidence, unmetered, home)
        search.over(blocked)
        if way and way.bends:
            search.borrow(blocked, [way] * len(blocked))
        count(blocked, search.cheapest[blocked])
        if evidence.ground:  # No path is open from over unknown ground.
            hopeful = ~np.isnan(evidence.ground.heights(future.positions))
    ahead = future.positions[-1]
    for zone in sorted(question.landing_zones, key=lambda zone: math.dist(zone.pad, ahead)):
        if len(closed()):
            direct(zone)
    if search and len(rows := np.intersect1d(closed(), blocked)):
        search.round(rows)
        count(rows, search.cheapest[rows])
    return spares
