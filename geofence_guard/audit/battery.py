"""When a battery passed its limits."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from geofence_guard.audit.episodes import Certainty, Episode, dips, in_flight
from geofence_guard.audit.policy import BatteryLimit, Policy
from geofence_guard.formats.logs.model import Cause
from geofence_guard.world.site import Floats

USUAL_TIMER = 10.0
"""Only to pick out the dips worth a look when the timer is unknown."""
NOISE_STEPS = 2.0
"""How many typical steps between samples an unlogged sample may lie above its neighbours."""


def battery_episodes(policy: Policy, tolerance: float) -> Iterator[Episode]:
    """In one flight each level fires once, and never after a worse one."""
    for pack, samples in policy.log.batteries.items():
        for rows in in_flight(policy.log, samples.table()):
            levels = groupby(policy.battery_limits(pack, rows), lambda limit: limit.level)
            found = [
                [each for limit in limits for each in _dips(policy, pack, rows, limit, tolerance)]
                for _, limits in levels
            ]
            settled = math.inf
            for episodes in reversed(found):
                alarmed = min(_alarms(policy, episodes, rows), default=math.inf)
                for episode in sorted(episodes, key=_due):
                    if episode.onset.earliest > min(settled, alarmed):
                        continue
                    if _due(episode) > settled - tolerance:
                        yield episode._replace(certainty=Certainty.HARMLESS)
                    elif episode.certainty is Certainty.SURE:
                        settled = _due(episode)
                        yield episode._replace(end=float(rows[-1, 0]))
                    else:
                        yield episode
                settled = min(settled, alarmed)


def _due(episode: Episode) -> float:
    return episode.onset.seen + (episode.rule.delay or 0.0)


def _alarms(policy: Policy, episodes: list[Episode], rows: Floats) -> Iterator[float]:
    details = {episode.detail for episode in episodes}
    for alarm in policy.log.alarms:
        if alarm.detail in details and rows[0, 0] <= alarm.when.seen <= rows[-1, 0]:
            yield alarm.when.seen


def _dips(
    policy: Policy, pack: int, rows: Floats, limit: BatteryLimit, tolerance: float
) -> Iterator[Episode]:
    steps = np.abs(np.diff(limit.margins))
    steps = steps[np.isfinite(steps)]
    noise = NOISE_STEPS * float(np.median(steps)) if len(steps) and limit.timer else 0.0
    detail = f"battery {pack + 1} {limit.level}"
    for dip in dips(rows[:, 0], limit.margins, noise):
        rule = policy.battery(dip.onset.seen, pack, limit.level)
        rule = rule if limit.timer else rule._replace(delay=0.0)
        certainty = dip.certainty(USUAL_TIMER if rule.delay is None else rule.delay, tolerance)
        what = f"Battery {pack + 1} was {limit.level}"
        yield Episode(Cause.BATTERY, what, dip.onset, dip.end, rule, certainty, detail)
