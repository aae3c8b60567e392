"""Pairs each episode with the reaction to it, and gives the verdict."""

import math
from collections.abc import Callable, Iterator

from geofence_guard.audit.episodes import Certainty, Episode
from geofence_guard.audit.findings import Finding, Verdict
from geofence_guard.audit.policy import Policy, Response, Rule
from geofence_guard.audit.reactions import Reaction, reactions_of
from geofence_guard.autopilot.modes import Mode
from geofence_guard.formats.logs.model import NO_MODE, Cause, Moment
from geofence_guard.world.state import Control

SAFE = (Control.HOLD, Control.RETURN, Control.LAND)
REACH = 3.0
"""Seconds outside an episode within which a reaction that names its cause still belongs to it."""
SHARP = 2.5
"""Seconds. With more doubt than this about the times, nothing counts as on time."""
NO_ONSET = {
    Cause.GCS_LOSS: "The link failsafe fired, and the log does not show when the link was lost",
    Cause.RC_LOSS: "The radio failsafe fired, and the log does not show when the signal was lost",
    Cause.BATTERY: "The battery failsafe fired, and the log does not show the limit being passed",
    Cause.FENCE: "The fence was breached, and the log does not show when the edge was crossed",
    Cause.LEAK: "A leak was detected, and the log does not show when the probe got wet",
}


class Judge:
    def __init__(self, policy: Policy, episodes: list[Episode], tolerance: float) -> None:
        self._policy, self._log, self._tolerance = policy, policy.log, tolerance
        self._episodes = sorted(episodes, key=lambda each: (each.certainty, each.onset))
        self.unclaimed = reactions_of(self._log)
        self.answered: dict[Episode, Reaction] = {}
        self._pair(Certainty.HARMLESS, tolerance, _names_cause)
        self._pair(Certainty.DOUBTFUL, REACH, _names_cause)
        self._pair(Certainty.DOUBTFUL, tolerance, _could_answer)
        self._pair(Certainty.HARMLESS, tolerance, self._on_cue)
        for episode, reaction in self.answered.items():
            self._follow_up(episode, reaction)

    def findings(self) -> Iterator[Finding]:
        for episode in self._episodes:
            reaction = self.answered.get(episode)
            if reaction or episode.certainty is not Certainty.HARMLESS:
                yield self._judge(episode, reaction)
        for reaction in self.unclaimed:
            if reaction.cause:
                yield self._judge_alone(reaction.cause, reaction)

    def _within(self, episode: Episode, reach: float) -> list[Reaction]:
        start, end = episode.onset.earliest - reach, episode.end + reach
        return [
            each for each in self.unclaimed if start <= each.when.seen and each.when.earliest <= end
        ]

    def _pair(
        self, weakest: Certainty, reach: float, fits: Callable[[Episode, Reaction], bool]
    ) -> None:
        for episode in self._episodes:
            if episode.certainty > weakest or episode in self.answered:
                continue
            due = episode.onset.seen + (episode.rule.delay or 0.0)
            if fitting := [each for each in self._within(episode, reach) if fits(episode, each)]:
                self.answered[episode] = min(fitting, key=lambda each: abs(each.when.seen - due))
                self.unclaimed.remove(self.answered[episode])

    def _on_cue(self, episode: Episode, reaction: Reaction) -> bool:
        """An episode may end, as by a disarm, within the tolerance of its action."""
        due = episode.onset.seen + (episode.rule.delay or math.inf)
        near = reaction.when.earliest - self._tolerance <= due <= reaction.when.seen
        return near and due <= episode.end and _could_answer(episode, reaction)

    def _follow_up(self, episode: Episode, reaction: Reaction) -> None:
        """Take in a step that came long after its alarm, and an alarm that was raised again."""
        rule = episode.rule
        for later in self._within(episode, 0.0):
            if later.when < reaction.when:
                continue
            waiting = not self._action(reaction, rule) and not rule.exemption
            if waiting and not later.alarm and _could_answer(episode, later, episode.cause):
                reaction.step = later.step
            elif later.cause is not episode.cause or later.cause is Cause.BATTERY:
                continue
            self.unclaimed.remove(later)

    def _action(self, reaction: Reaction | None, rule: Rule) -> tuple[Moment, str] | None:
        """When the autopilot did as its rule says, and what that was."""
        if reaction is None:
            return None
        if reaction.step:
            return reaction.step.when, reaction.step.mode.name
        mode = self._log.mode.at(reaction.when.seen)
        if rule.response is Response.OFF:
            return None
        if rule.response is Response.WARN or mode is NO_MODE:
            return reaction.when, "warning"
        enough = (Control.LAND,) if rule.lands else SAFE
        if mode.control in enough or (mode.name in rule.modes and not rule.exemption):
            return reaction.when, f"already in {mode.name}"
        return None

    def _judge(self, episode: Episode, reaction: Reaction | None) -> Finding:
        rule, began = episode.rule, episode.onset.seen
        due = None if rule.delay is None else max(began + rule.delay, self._armed_after(episode))
        finding = Finding(
            episode.cause, Verdict.UNKNOWN, "", began, due, parameters=rule.parameters
        )
        if action := self._action(reaction, rule):
            finding = finding._replace(acted=action[0].seen, action=action[1])
            verdict, why = self._timing(episode, due, action[0])
        else:
            verdict, why = _inaction(rule, reaction, episode.certainty)
        return finding._replace(verdict=verdict, explanation=f"{episode.what}. {why}")

    def _judge_alone(self, cause: Cause, reaction: Reaction) -> Finding:
        t = reaction.when.earliest - 1e-3
        rule = self._rule(cause, reaction, t)
        finding = Finding(cause, Verdict.UNKNOWN, f"{NO_ONSET[cause]}.", parameters=rule.parameters)
        if action := self._action(reaction, rule):
            return finding._replace(acted=action[0].seen, action=action[1])
        verdict, why = _inaction(rule, reaction, Certainty.SURE)
        explanation = f"At {reaction.when.seen:.1f} s: {finding.explanation} {why}"
        return finding._replace(verdict=verdict, began=reaction.when.seen, explanation=explanation)

    def _rule(self, cause: Cause, reaction: Reaction, t: float) -> Rule:
        policy = self._policy
        if cause is Cause.BATTERY:
            _, pack, level = (reaction.detail or "battery 1 low").split()
            return policy.battery(t, int(pack) - 1, level)
        rules = {
            Cause.GCS_LOSS: policy.link,
            Cause.RC_LOSS: policy.radio,
            Cause.FENCE: policy.fence,
        }
        return rules.get(cause, policy.leak)(t)

    def _armed_after(self, episode: Episode) -> float:
        """Nothing falls due before the vehicle is armed."""
        spans = self._log.armed.spans()
        began = episode.onset.seen
        return next((start for start, end, armed in spans if armed and end > began), began)

    def _timing(self, episode: Episode, due: float | None, acted: Moment) -> tuple[Verdict, str]:
        onset, tolerance = episode.onset, self._tolerance
        if due is None:
            after = f"It acted {acted.seen - onset.seen:.2f} s later"
            return Verdict.UNKNOWN, f"{after}, and the timeout is not in the log: give --params."
        earliest = due - (onset.seen - onset.earliest)
        latest = due + (onset.latest - onset.seen) + episode.rule.slack
        off_by = f"{abs(acted.seen - due):.2f} s"
        if acted.earliest > latest + tolerance:
            return Verdict.LATE, f"It acted {off_by} late."
        if acted.latest < earliest - tolerance:
            return Verdict.EARLY, f"It acted {off_by} early."
        doubt = latest - earliest - episode.rule.slack + acted.latest - acted.earliest
        if abs(acted.seen - due) > tolerance and doubt > SHARP:
            return Verdict.UNKNOWN, f"It acted, but the times are known only to {doubt:.1f} s."
        if episode.rule.response is Response.WARN:
            return Verdict.ON_TIME, "It warned on time, and is set to do no more."
        return Verdict.ON_TIME, "It acted on time."


def _inaction(rule: Rule, reaction: Reaction | None, certainty: Certainty) -> tuple[Verdict, str]:
    if rule.response is Response.OFF:
        return Verdict.DISABLED, f"Nothing was done: {rule.reason_off or 'the failsafe is off'}."
    if reaction and (rule.exemption or reaction.carries_on):
        return Verdict.DISABLED, f"It only warned: {rule.exemption or 'it is set to carry on'}."
    if rule.response is Response.UNKNOWN:
        return Verdict.UNKNOWN, "Nothing was done, and the log lacks the settings: give --params."
    if reaction:
        return Verdict.MISSED, "It raised the alarm, but did not act."
    if certainty is Certainty.SURE:
        return Verdict.MISSED, "It never reacted."
    return Verdict.UNKNOWN, "No reaction shows, and the log cannot tell whether one was due."


def _names_cause(episode: Episode, reaction: Reaction) -> bool:
    return reaction.cause is episode.cause and reaction.detail in ("", episode.detail)


def _could_answer(episode: Episode, reaction: Reaction, cause: Cause | None = None) -> bool:
    """For a reaction whose cause the log does not give."""
    if reaction.cause not in (None, cause) or episode.rule.response is Response.OFF:
        return False
    return bool(reaction.alarm or (reaction.step and _fits(reaction.step.mode, episode.rule)))


def _fits(mode: Mode, rule: Rule) -> bool:
    return mode.control in SAFE or mode.name in rule.modes
