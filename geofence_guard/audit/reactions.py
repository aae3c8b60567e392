"""What the autopilot did: each alarm, with the step that went with it."""

from dataclasses import dataclass

from geofence_guard.formats.logs.model import DISARM, Alarm, Cause, FlightLog, Moment, Step
from geofence_guard.world.state import VehicleKind

TOGETHER = 1.5
"""Seconds. One failsafe shows as a code, a text, a status and a mode, the last two at 1 Hz."""
SAME_REPORT = 0.3


@dataclass(eq=False)
class Reaction:
    cause: Cause | None
    """None where the log does not say."""
    alarm: Moment | None = None
    step: Step | None = None
    detail: str = ""
    carries_on: bool = False

    @property
    def when(self) -> Moment:
        moment = self.alarm or (self.step and self.step.when)
        assert moment
        return moment


def reactions_of(log: FlightLog) -> list[Reaction]:
    """Those while armed, in order of time."""
    reactions: list[Reaction] = []
    for alarm in sorted(log.alarms, key=lambda alarm: (not alarm.cause, alarm.when)):
        if log.armed.at(alarm.when.seen) or log.armed.at(alarm.when.earliest - SAME_REPORT):
            _add_alarm(reactions, alarm)
    for step in log.steps:
        if not step.asked_for and log.armed.at(step.when.earliest - 1e-6):
            _add_step(reactions, step, log)
    return sorted(reactions, key=lambda reaction: reaction.when)


def _add_alarm(reactions: list[Reaction], alarm: Alarm) -> None:
    for each in reversed(reactions):
        apart = abs(each.when.seen - alarm.when.seen)
        if alarm.cause is None and apart < TOGETHER:
            return
        other_level = alarm.detail and each.detail and alarm.detail != each.detail
        if alarm.cause == each.cause and apart < SAME_REPORT and not other_level:
            each.detail = each.detail or alarm.detail
            each.carries_on |= alarm.carries_on
            return
    reactions.append(Reaction(alarm.cause, alarm.when, None, alarm.detail, alarm.carries_on))


def _add_step(reactions: list[Reaction], step: Step, log: FlightLog) -> None:
    def apart(reaction: Reaction) -> float:
        return abs(reaction.when.seen - step.when.seen)

    waiting = [
        each
        for each in reactions
        if not each.step
        and step.cause in (None, each.cause)
        and apart(each) < TOGETHER
        and each.when.earliest - SAME_REPORT < step.when.seen
    ]
    if waiting:
        # Of two levels of a battery that are passed at once, the step is the worse one's.
        min(waiting, key=lambda each: (round(apart(each), 1), "low" in each.detail)).step = step
    # Only a sub is disarmed by a failsafe while under way.
    elif step.cause or step.mode is not DISARM or log.table.kind is VehicleKind.SUB:
        reactions.append(Reaction(step.cause, None, step))
