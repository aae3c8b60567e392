"""When the pilot's control was lost or a probe was wet, in the few logs that show it."""

from collections.abc import Iterator

import numpy as np

from geofence_guard.audit.episodes import Certainty, Episode, dips, flights, in_flight
from geofence_guard.audit.policy import Policy, Response, set_or
from geofence_guard.formats.logs.model import Cause


def spell_episodes(policy: Policy, tolerance: float) -> Iterator[Episode]:
    for cause, what, onset, end, joystick in policy.log.spells:
        rule_at = policy.leak if cause is Cause.LEAK else policy.radio
        rule = (policy.joystick if joystick else rule_at)(onset.seen)
        due = onset.latest + (rule.delay or 0.0) + rule.slack + tolerance
        outlasted = any(start < due < min(end, landed) for start, landed in flights(policy.log))
        certainty = Certainty.SURE if outlasted and not joystick else Certainty.HARMLESS
        yield Episode(cause, f"{what} for {end - onset.seen:.1f} s", onset, end, rule, certainty)


def throttle_episodes(policy: Policy, tolerance: float) -> Iterator[Episode]:
    for rows in in_flight(policy.log, policy.log.throttle.table()):
        times, widths = rows.T
        limits, delay = policy.low_throttle(times)
        # With no frames at all the width reads 0, but only once the autopilot has given up on them.
        for dip in dips(times, set_or(widths, np.nan) - limits):
            rule = policy.radio(dip.onset.seen)._replace(delay=delay)
            # With the failsafe off, a closed throttle may well lie below the limit.
            off = rule.response is Response.OFF
            certainty = Certainty.HARMLESS if off else dip.certainty(delay, tolerance)
            what = f"The receiver signalled a loss for {dip.end - dip.onset.seen:.1f} s"
            yield Episode(Cause.RC_LOSS, what, dip.onset, dip.end, rule, certainty)
