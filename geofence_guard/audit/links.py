"""When the ground station was silent, and who hid that from the autopilot."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from geofence_guard.audit.episodes import Certainty, Episode, flights
from geofence_guard.audit.findings import Finding, Verdict
from geofence_guard.audit.policy import Policy, Response
from geofence_guard.formats.logs.model import Cause, Contact, Moment, Sender

USUAL_TIMEOUT = 5.0
"""Only to pick out the gaps worth a look when the parameters are unknown."""
JITTER = 0.05
BEAT = 2.0
"""Seconds within which a working sender is heard, and a working log shows it."""


class Gap(NamedTuple):
    onset: Moment
    end: float
    silent_until: float
    """Before `end`, where the log shows only the last of several messages."""
    closed: bool

    @property
    def length(self) -> float:
        return self.end - self.onset.seen

    @property
    def surely_silent(self) -> float:
        """A log that samples once a second now and then skips one of a steady beat."""
        skipped = self.length > BEAT - JITTER and self.end - self.silent_until > 1 - JITTER
        return self.silent_until - self.onset.seen if skipped else self.length


class Links:
    def __init__(self, policy: Policy, tolerance: float) -> None:
        self._policy, self._log, self._tolerance = policy, policy.log, tolerance
        self._flights = list(flights(self._log))
        self.senders = {
            sender: heard for sender, heard in self._log.contacts.items() if policy.counts(sender)
        }
        """Those that keep the failsafe off."""
        self._counted = not all(sender.identified for sender in self.senders)
        self.gaps = [gap for gap in self._gaps(chain(*self.senders.values())) if self._flown(gap)]

    def episodes(self) -> Iterator[Episode]:
        for gap in self.gaps:
            if gap.length > min(BEAT, self._timeout(gap)) and not self._unseen_maskers(gap):
                yield self._episode(gap)
        for start, end in self._log.blackouts:
            gap = Gap(Moment(start, start - BEAT, end), end, end, end < self._log.end)
            explained = any(each.length > BEAT and _overlap(each, gap) for each in self.gaps)
            if self._outlasts(gap, gap.end) and not explained:
                what = f"Nothing came from the vehicle {_lasting(gap)}"
                yield self._episode(gap)._replace(what=what, certainty=Certainty.DOUBTFUL)

    def harmless_gap(self, acted_on: list[Episode]) -> float | None:
        onsets = {episode.onset.seen for episode in acted_on}
        return max(
            (
                gap.surely_silent
                for gap in self.gaps
                if gap.closed
                and gap.length <= self._timeout(gap) + self._tolerance
                and gap.onset.seen not in onsets
            ),
            default=None,
        )

    def findings(self) -> Iterator[Finding]:
        """The losses that the autopilot could not see."""
        if not self.senders:
            yield from self._never_seen()
        for sender, heard in self.senders.items():
            for gap in self._gaps(heard) if sender.is_ground_station else ():
                if not self._outlasts(gap, gap.silent_until):
                    continue
                if maskers := self._maskers(gap, sender) or self._unseen_maskers(gap, sender):
                    yield self._masked(gap, sender, maskers)

    def _gaps(self, contacts: Iterable[Contact]) -> Iterator[Gap]:
        end = self._log.end
        ordered = sorted(contacts)
        for last, first in pairwise(ordered):
            yield Gap(_onset(last), first.t, first.silent_until, True)
        if ordered:
            yield Gap(_onset(ordered[-1]), end, end, False)

    def _flown(self, gap: Gap) -> bool:
        return any(start < gap.end and gap.onset.seen < end for start, end in self._flights)

    def _timeout(self, gap: Gap) -> float:
        delay = self._policy.link(gap.onset.seen).delay
        return USUAL_TIMEOUT if delay is None else delay

    def _outlasts(self, gap: Gap, until: float) -> bool:
        """Whether the vehicle was armed at some time between the action falling due and `until`."""
        due = gap.onset.seen + self._timeout(gap) + self._tolerance
        return any(max(start, due) < min(end, until) for start, end in self._flights)

    def _episode(self, gap: Gap) -> Episode:
        due = gap.onset.seen + self._timeout(gap)
        rule = self._policy.link(due - self._tolerance)
        unseen = any(start < due < end for start, end in self._log.blackouts)
        unsure = gap.onset.latest - gap.onset.seen + rule.slack
        if self._outlasts(gap, gap.silent_until - unsure) and not unseen:
            certainty = Certainty.SURE
        elif self._outlasts(gap, min(gap.end, gap.silent_until + BEAT)):
            certainty = Certainty.DOUBTFUL
        else:
            certainty = Certainty.HARMLESS
        who = "Every port" if self._counted else "The ground station"
        what = f"{who} was silent {_lasting(gap)}"
        # A count of packets is logged only once a second.
        onset = (
            gap.onset._replace(earliest=gap.onset.seen - BEAT / 2) if self._counted else gap.onset
        )
        return Episode(Cause.GCS_LOSS, what, onset, gap.end, rule, certainty)

    def _maskers(self, gap: Gap, silent: Sender) -> list[Sender]:
        """The others that were heard in a gap, soon enough to put the failsafe off."""
        start, due = gap.onset.seen + BEAT / 2, gap.onset.seen + self._timeout(gap)
        return [
            sender
            for sender, heard in self.senders.items()
            if sender != silent and any(start < each.t - self._tolerance < due for each in heard)
        ]

    def _unseen_maskers(self, gap: Gap, silent: Sender | None = None) -> list[Sender]:
        """Where the recorder was cut off too: who was heard up to that and again right after."""
        start, end = gap.onset.seen, gap.end
        cut_off = any(a < start + BEAT and end - BEAT < b for a, b in self._log.blackouts)
        reacted = any(start < step.when.seen < end + BEAT for step in self._log.steps)
        if not cut_off or reacted or not self._outlasts(gap, end):
            return []
        return [
            sender
            for sender, heard in self.senders.items()
            if sender != silent
            and not sender.is_ground_station
            and all(any(abs(each.t - edge) < BEAT for each in heard) for edge in (start, end))
        ]

    def _masked(self, gap: Gap, silent: Sender, maskers: list[Sender]) -> Finding:
        rule = self._policy.link(gap.onset.seen)
        names = tuple(sender.name for sender in maskers)
        what = f"The ground station on {silent.name}" if silent.system is None else silent.name
        what = f"{what[0].upper()}{what[1:]} was silent {_lasting(gap)}, but {' and '.join(names)}"
        if not silent.identified:
            verdict = Verdict.UNKNOWN
            why = "went on. This firmware does not log which port the ground station was on."
        elif silent.system is None:
            verdict = Verdict.MASKED
            why = "went on receiving a ground station's id. The log shows the port, not the sender."
        else:
            verdict = Verdict.MASKED
            why = "went on, and counts as one too. Give an onboard sender the vehicle's system id."
        return Finding(
            Cause.GCS_LOSS,
            verdict,
            f"{what} {why}",
            gap.onset.seen,
            None if rule.delay is None else gap.onset.seen + rule.delay,
            parameters=self._id_parameter() + rule.parameters,
            masked_by=names,
        )

    def _never_seen(self) -> Iterator[Finding]:
        others = [sender.name for sender in self._log.contacts if sender.is_ground_station]
        if not self._flights or not (others or self._log.lists_all_senders):
            return
        armed = self._flights[0][0]
        rule = self._policy.link(armed)
        if rule.response is Response.OFF:
            return
        heard = f" Only {' and '.join(others)} was heard." if others else ""
        yield Finding(
            Cause.GCS_LOSS,
            Verdict.UNKNOWN if rule.response is Response.UNKNOWN else Verdict.DISABLED,
            f"The expected ground station was never seen, so its failsafe never armed.{heard}",
            armed,
            parameters=self._id_parameter() + rule.parameters,
        )

    def _id_parameter(self) -> tuple[str, ...]:
        policy, spellings = self._policy, self._policy.ground_station_id
        return policy.shown(self._log.end, policy.name(*spellings)) if spellings else ()


def _onset(last: Contact) -> Moment:
    return Moment(last.t, last.t, last.silent_from)


def _overlap(a: Gap, b: Gap) -> bool:
    return a.onset.seen < b.end and b.onset.seen < a.end


def _lasting(gap: Gap) -> str:
    return f"for {gap.length:.1f} s" + ("" if gap.closed else ", to the end of the log")
