"""When the pilot's control was lost, in the few logs that show it."""

from collections.abc import Iterator

import numpy as np

from geofence_guard.audit.episodes import Certainty, Episode, dips, flights, in_flight
from geofence_guard.audit.policy import Policy, Response, set_or
from geofence_guard.formats.logs.model import Cause


def radio_episodes(policy: Policy, tolerance: float) -> Iterator[Episode]:
    log = policy.log
    for onset, end in log.rc_losses:
        rule = policy.radio(onset.seen)
        due = onset.latest + (rule.delay or 0.0) + tolerance
        sure = any(start < due < min(end, landed) for start, landed in flights(log))
        what = f"The radio was lost for {end - onset.seen:.1f} s"
        certainty = Certainty.SURE if sure else Certainty.HARMLESS
        yield Episode(Cause.RC_LOSS, what, onset, end, rule, certainty)
    for onset, end in log.stick_pauses:
        what = f"The joystick was silent for {end - onset.seen:.1f} s"
        rule = policy.joystick(onset.seen)
        yield Episode(Cause.RC_LOSS, what, onset, end, rule, Certainty.HARMLESS)
    yield from _low_throttle(policy, tolerance)


def _low_throttle(policy: Policy, tolerance: float) -> Iterator[Episode]:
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
