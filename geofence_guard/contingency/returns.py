"""Paths from many places to one pad, and the verdict on each.

A batch of paths is an array of (path, vertex, east/north/up). The same array is checked for
clearance and billed for energy.
"""

from typing import NamedTuple

import numpy as np

from geofence_guard.contingency.evidence import Evidence, Reason
from geofence_guard.contingency.legs import Legs, flown_along, part_between, turns
from geofence_guard.contingency.places import Destination
from geofence_guard.world.site import Flags, Floats, Indices

TURN_CHORDS = 16
OVERHEAD = 2.0
"""Within this many metres of a pad's vertical, a vehicle is taking off or landing."""
SLOW_LANDING = 20.0
"""Seconds by which an autopilot's pause and slow final descent may keep it over the pad."""


class Departures(NamedTuple):
    """Where a vehicle turns for home. One row each."""

    positions: Floats
    headings: Floats
    """Radians from east, or NaN."""
    seconds: Floats
    usable_wh: Floats
    margins: Floats
    shares: Floats
    """The share of the terrain clearance that is due: below 1 while taking off or landing."""
    excused: Floats
    """The metres of path that it may take to leave a breach."""

    def only(self, chosen: Flags | Indices) -> "Departures":
        return Departures._make(column[chosen] for column in self)


class Verdicts(NamedTuple):
    reasons: Indices
    """Reason bits; 0 for a path that is open."""
    energy_wh: Floats


def cruise_heights(departures: Departures, destination: Destination) -> Floats:
    """A return never starts by descending."""
    return np.maximum(departures.positions[:, 2], destination.approach)


def direct_paths(evidence: Evidence, departures: Departures, destination: Destination) -> Floats:
    """What an autopilot flies by itself. A wing climbs on the way, and a rotor before it leaves."""
    aircraft, heights = evidence.aircraft, cruise_heights(departures, destination)
    if not aircraft.winged:
        return level_paths(evidence, departures, destination, heights)
    track = _tracks(aircraft.turn_radius, departures, destination)
    flown = flown_along(track)
    up, whole = departures.positions[:, 2:], flown[:, -1:] + 1e-9
    # With the wind behind it, a climb takes more ground.
    gradient = aircraft.climb.speed / (aircraft.cruise.speed + np.hypot(*evidence.wind))
    climbed = ((heights[:, None] - up) / gradient).clip(flown[:, -2:-1], whole)
    share = (climbed - flown[:, -2:-1]) / (whole - flown[:, -2:-1])
    track = np.insert(track, -1, track[:, -2] + share * (track[:, -1] - track[:, -2]), axis=1)
    flown = np.insert(flown, -1, climbed[:, 0], axis=1)
    ups = np.minimum(up + gradient * flown, heights[:, None])
    if aircraft.return_descends:
        ups = np.minimum(
            ups, heights[:, None] + (destination.approach - heights[:, None]) * flown / whole
        )
    return landed(departures.positions, np.dstack([track, ups]), destination)


def level_paths(
    evidence: Evidence,
    departures: Departures,
    destination: Destination,
    heights: Floats,
    bends: Floats | None = None,
) -> Floats:
    """Straight up or down to a height, level past each (east, north) bend, and straight down."""
    track = _tracks(evidence.aircraft.turn_radius, departures, destination, bends)
    ups = np.broadcast_to(heights[:, None], track.shape[:2])
    paths = landed(departures.positions, np.dstack([track, ups]), destination)
    if not (radius := evidence.aircraft.turn_radius):
        return paths
    # A wing changes height by circling, so the lowest of its circles must be clear too.
    here, heading = departures.positions, np.nan_to_num(departures.headings)[:, None]
    angles = np.linspace(0, 2 * np.pi, TURN_CHORDS + 1)[:-1]
    ring = 1j * radius * np.exp(1j * heading) * (1 - np.exp(1j * angles))
    ring *= np.abs(heights - here[:, 2])[:, None] > 1
    circle = here[:, None] + np.stack([ring.real, ring.imag, np.zeros(ring.shape)], axis=-1)
    return np.hstack([circle, paths])


def landed(positions: Floats, cruise: Floats, destination: Destination) -> Floats:
    pad = np.broadcast_to(destination.pad, (len(cruise), 1, 3))
    return np.hstack([positions[:, None], cruise, pad])


def _tracks(
    radius: float, departures: Departures, destination: Destination, bends: Floats | None = None
) -> Floats:
    here, heading = departures.positions[:, :2], departures.headings
    pad = np.broadcast_to(destination.pad[:2], here.shape)
    track = [here[:, None]]
    for target in [*([] if bends is None else bends.swapaxes(0, 1)), pad]:
        if radius:
            arrived = np.hypot(*(target - here).T) < OVERHEAD
            track.append(
                turns(here, np.where(arrived, np.nan, heading), target, radius, TURN_CHORDS)
            )
            east, north = (target - track[-1][:, -1]).T
            heading = np.where(arrived, heading, np.arctan2(north, east))
        track.append(target[:, None])
        here = target
    return np.hstack(track)


def judge(evidence: Evidence, departures: Departures, paths: Floats) -> Verdicts:
    """The paths all end at one pad."""
    steps = np.diff(paths, axis=1)
    seconds, spent = evidence.aircraft.cost(steps, evidence.wind)
    energy = spent.sum(axis=1)
    reasons = np.where(energy > departures.usable_wh, Reason.ENERGY.value, 0)
    reasons[np.isinf(energy)] |= Reason.WIND | (Reason.ENERGY if evidence.aircraft.metered else 0)
    if not (len(paths) and (evidence.fence or evidence.ground or evidence.obstacles)):
        return Verdicts(reasons, energy)

    lengths, across = np.linalg.norm(steps, axis=2), np.hypot(steps[..., 0], steps[..., 1])
    kept = lengths > 1e-6
    kept[:, -1] = True
    path, leg = np.nonzero(kept)
    upright = (across < 1e-6) | (across.sum(axis=1) < OVERHEAD)[:, None]
    shares = np.where(upright[path, leg], np.nan, departures.shares[path])
    at_pad = evidence.margins_from(paths[:1, -1], departures.seconds[:1])
    legs = Legs(
        starts=paths[path, leg],
        ends=paths[path, leg + 1],
        begins=departures.seconds[path] + _before(seconds)[path, leg],
        seconds=seconds[path, leg],
        lingers=SLOW_LANDING * (leg == steps.shape[1] - 1),
        margins=np.minimum(departures.margins, at_pad)[path],
        shares=np.column_stack([shares, shares]),
        by_pad=~(shares >= 1),
    )
    found = evidence.reasons(legs)
    if departures.excused.any():
        still_excused = departures.excused[path] - _before(lengths)[path, leg]
        _excuse(evidence, legs, found, still_excused)
    np.bitwise_or.at(reasons, path, found)
    return Verdicts(reasons, energy)


def _before(values: Floats) -> Floats:
    return np.hstack([np.zeros((len(values), 1)), values[:, :-1].cumsum(axis=1)])


def _excuse(evidence: Evidence, legs: Legs, found: Indices, metres: Floats) -> None:
    """Judge the fence again, without the first `metres` of each leg."""
    lengths = np.linalg.norm(legs.ends - legs.starts, axis=1)
    leg, starts, ends = part_between(legs.starts, legs.ends, 0 * lengths, lengths, metres, np.inf)
    found &= ~Reason.GEOFENCE_CONFLICT.value
    found[leg] |= evidence.reasons(legs.only(leg)._replace(starts=starts, ends=ends))
