"""Audits a flight log."""

from collections.abc import Iterator, Mapping

import numpy as np

from geofence_guard.audit.ardupilot import POLICIES
from geofence_guard.audit.battery import battery_episodes
from geofence_guard.audit.episodes import Episode, flights
from geofence_guard.audit.fences import (
    given_fence_breaches,
    own_fence_episodes,
    place_fence,
    track_distances,
)
from geofence_guard.audit.findings import Audit, Finding, Verdict
from geofence_guard.audit.judge import Judge
from geofence_guard.audit.links import Links
from geofence_guard.audit.policy import Policy, Response
from geofence_guard.audit.px4 import Px4
from geofence_guard.audit.spells import spell_episodes, throttle_episodes
from geofence_guard.autopilot.modes import Firmware
from geofence_guard.formats.logs.model import Cause, FlightLog
from geofence_guard.world.ground import Terrain
from geofence_guard.world.zones import ZoneSet

TOLERANCE = 0.5
SAME_CROSSING = 1.0


def policy_for(log: FlightLog, parameters: Mapping[str, float]) -> Policy:
    kind = Px4 if log.table.firmware is Firmware.PX4 else POLICIES[log.table.kind]
    return kind(log, parameters)


def audit_flight(
    policy: Policy,
    zones: ZoneSet | None = None,
    tolerance: float = TOLERANCE,
    terrain: Terrain | None = None,
) -> Audit:
    """`zones` are the user's fence, to check the track against."""
    audit = Audit(policy.log)
    links = Links(policy, tolerance)
    breaches = own_fence_episodes(policy, tolerance)
    if (zones := zones or policy.zones) is not None:
        breaches += _check_track(audit, policy, zones, terrain, breaches, tolerance)
    episodes = [
        *links.episodes(),
        *spell_episodes(policy, tolerance),
        *throttle_episodes(policy, tolerance),
        *battery_episodes(policy, tolerance),
        *breaches,
    ]
    judge = Judge(policy, episodes, tolerance)
    audit.findings += [*links.findings(), *judge.findings()]
    audit.findings.sort(key=lambda finding: finding.time)
    audit.largest_harmless_gap = links.harmless_gap(list(judge.answered))
    audit.notes = [*audit.log.notes, *_blind_spots(policy, links, judge)]
    return audit


def _check_track(
    audit: Audit,
    policy: Policy,
    zones: ZoneSet,
    terrain: Terrain | None,
    own: list[Episode],
    tolerance: float,
) -> list[Episode]:
    """Return the breaches that are not also the autopilot's own."""
    log, episodes = audit.log, []
    if not len(log.track) or (zones.on_globe and log.site.origin is None):
        why = "The log holds no position on the globe, so the fence was not checked."
        audit.findings.append(Finding(Cause.FENCE, Verdict.UNKNOWN, why))
        return []
    audit.fence = place_fence(log, zones, terrain)
    audit.distances = track_distances(log, audit.fence)
    if (unknown := np.isnan(audit.distances)).any():
        first, *place = log.track[unknown.argmax()].tolist()
        zone = audit.fence.clearance(tuple(place)).zone
        why = f"'{zone}' was not checked: it needs {audit.fence.missing(zone)}."
        audit.findings.append(Finding(Cause.FENCE, Verdict.UNKNOWN, why, first))
    for breach, episode in given_fence_breaches(policy, audit.fence, audit.distances, tolerance):
        audit.breaches.append(breach)
        if all(abs(each.onset.seen - breach.began) > SAME_CROSSING for each in own):
            episodes.append(episode)
    return episodes


def _blind_spots(policy: Policy, links: Links, judge: Judge) -> Iterator[str]:
    log = policy.log
    if not (armed := max(flights(log), key=lambda span: span[1] - span[0], default=None)):
        yield "The vehicle was never armed, so no failsafe could fall due."
        return
    t = armed[1]
    rules = {
        "ground link": policy.link(t),
        "radio": policy.radio(t),
        "low battery": policy.battery(t, 0, "low"),
        "fence": policy.fence(t),
    }
    if off := [name for name, rule in rules.items() if rule.response is Response.OFF]:
        yield f"Set to take no action: {', '.join(off)}."
    if unset := [name for name, rule in rules.items() if rule.response is Response.UNKNOWN]:
        yield f"The log lacks the settings for: {', '.join(unset)}. Give them with --params."
    if not links.senders and not log.lists_all_senders:
        yield "The log does not show when the ground station was heard: only a reaction would show."
    elif not links.senders:
        yield "The expected ground station was never seen."
    if not log.batteries:
        yield "The log holds no battery readings."
    if unnamed := [each for each in judge.unclaimed if each.alarm and not each.cause]:
        first = unnamed[0].when.seen
        yield f"Failsafes whose cause the log does not name: {len(unnamed)}, from {first:.1f} s."
