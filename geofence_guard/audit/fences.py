"""When the vehicle was outside the autopilot's fence, or the user's."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from geofence_guard.audit.episodes import Certainty, Dip, Episode, dips, flights, in_flight
from geofence_guard.audit.findings import Breach
from geofence_guard.audit.policy import Policy, Response
from geofence_guard.formats.logs.model import Cause, FlightLog, Moment
from geofence_guard.world.fence import Fence
from geofence_guard.world.fence_watch import distances_in_turn
from geofence_guard.world.ground import Terrain
from geofence_guard.world.placing import nearby, refuse_swapped
from geofence_guard.world.site import Floats
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.zones import ZoneSet

POSITION_NOISE = 0.5
"""Metres by which the autopilot's idea of the edge may differ from ours."""
FAR = 1000.0
RECOVERY = 10.0
"""Seconds after a mode change in a breach for which ArduPilot ignores new breaches."""


def own_fence_episodes(policy: Policy, tolerance: float) -> list[Episode]:
    """From the track where the log holds the fence, and otherwise from the autopilot's flag."""
    log, episodes = policy.log, []
    for rows in in_flight(log, log.track):
        margins = _own_margins(policy, rows)
        for dip in dips(rows[:, 0], margins, POSITION_NOISE):
            what = f"The vehicle went {-margins[dip.rows].min():.1f} m past the autopilot's fence"
            episodes.append(_episode(policy, what, _crossing(dip, rows, margins), tolerance))
    for rows in in_flight(log, log.breach_flag.table()):
        for dip in dips(rows[:, 0], -rows[:, 1]):
            if not any(
                each.onset.earliest < dip.end and dip.onset.seen < each.end for each in episodes
            ):
                episodes.append(_episode(policy, "The autopilot showed a breach", dip, tolerance))
    return [_excused(log, episode, episodes) for episode in episodes]


def given_fence_breaches(
    policy: Policy, fence: Fence, distances: Floats, tolerance: float
) -> Iterator[tuple[Breach, Episode]]:
    """While armed; but a log with no arming is checked whole, so that it cannot pass unchecked."""
    table = np.column_stack([policy.log.track, distances])
    for rows in list(in_flight(policy.log, table)) or [table]:
        margins = rows[:, 4]
        for dip in dips(rows[:, 0], margins, POSITION_NOISE):
            worst = rows[dip.rows][margins[dip.rows].argmin()].tolist()
            zone = _active(policy.log, fence, worst[0]).clearance(tuple(worst[1:4])).zone
            crossing = _crossing(dip, rows, margins)
            what = f"The track breached '{zone}' by {-worst[4]:.1f} m"
            episode = _episode(policy, what, crossing, tolerance)
            yield (
                Breach(zone, crossing.onset.seen, dip.end, -worst[4]),
                episode._replace(certainty=min(episode.certainty, Certainty.DOUBTFUL)),
            )


def place_fence(log: FlightLog, zones: ZoneSet, terrain: Terrain | None) -> Fence:
    """Of a national file, only the zones near the flight."""
    site = log.site
    if site.origin:
        refuse_swapped(zones, site.origin, "the log's origin")
        zones = nearby(zones, site.origin, 2 * np.hypot(*log.track[:, 1:3].T).max() + FAR)
    known = site.origin is not None and site.amsl is not None
    return Fence(zones, site, terrain.seen_from(site) if terrain and known else None)


def track_distances(log: FlightLog, fence: Fence) -> Floats:
    """From each point of the track to the edge of what was allowed at that time."""
    times, distances = log.track[:, 0], _distances(log, fence, log.track)
    if log.table.kind is VehicleKind.SUB or fence.without_floors is fence:
        return distances
    # A take-off and a landing have to pass through any floor.
    for start, end in flights(log):
        flown = (start <= times) & (times <= end)
        inside = times[flown & (distances >= 0)]
        first, last = (inside[0], inside[-1]) if len(inside) else (math.inf, math.inf)
        passing = flown & ((times < first) | ((times > last) & (end < log.end)))
        distances[passing] = _distances(log, fence.without_floors, log.track[passing])
    return distances


def _distances(log: FlightLog, fence: Fence, track: Floats) -> Floats:
    return distances_in_turn((_active(log, fence, t) for t in track[:, 0].tolist()), track[:, 1:])


def _active(log: FlightLog, fence: Fence, t: float) -> Fence:
    return fence.during(None if log.epoch is None else log.epoch + t)


def _own_margins(policy: Policy, rows: Floats) -> Floats:
    log, times = policy.log, rows[:, 0]
    limits = policy.fence_limits(times)
    from_home = rows[:, 1:] - np.array(log.home.values)[log.home.indices(times)]
    margins: Floats = np.minimum(
        limits.ceiling - from_home[:, 2], limits.radius - np.hypot(*from_home[:, :2].T)
    )
    for start, end, zones in log.zones.spans():
        during = (start <= times) & (times < end)
        if limits.zones and zones.zones and during.any() and log.site.origin:
            footprint = Fence(replace(zones, union=limits.union), log.site).footprint
            margins[during] = np.minimum(margins[during], footprint.distances(rows[during, 1:3]))
    return margins


def _crossing(dip: Dip, rows: Floats, margins: Floats) -> Dip:
    """Put the onset where the track crosses the edge, between two samples."""
    first = dip.rows.start
    if not first or not math.isfinite(margins[first - 1]):
        return dip
    crossed = np.interp(0, margins[[first, first - 1]], rows[[first, first - 1], 0])
    return dip._replace(onset=Moment(float(crossed), *dip.onset[1:]))


def _episode(policy: Policy, what: str, dip: Dip, tolerance: float) -> Episode:
    rule = policy.fence(dip.onset.seen)
    return Episode(
        Cause.FENCE, what, dip.onset, dip.end, rule, dip.certainty(rule.delay or 0.0, tolerance)
    )


def _excused(log: FlightLog, episode: Episode, episodes: list[Episode]) -> Episode:
    began = episode.onset.seen
    recovering = any(
        each.onset.earliest <= step.when.seen < each.end < began
        for step in log.steps
        if began - RECOVERY < step.when.seen < began
        for each in episodes
    )
    alarmed = any(episode.onset.earliest <= each.when.seen <= episode.end for each in log.alarms)
    if not recovering or alarmed or episode.rule.response is not Response.ACT:
        return episode
    reason = f"new breaches are ignored for {RECOVERY:g} s after a mode change in a breach"
    return episode._replace(rule=episode.rule._replace(response=Response.OFF, reason_off=reason))
