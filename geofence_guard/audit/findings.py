"""What an audit concludes."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from geofence_guard.formats.logs.model import Cause, FlightLog
from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Floats


class Verdict(Enum):
    ON_TIME = "on_time"
    LATE = "late"
    EARLY = "early"
    MISSED = "missed"
    DISABLED = "disabled"
    MASKED = "masked"
    UNKNOWN = "unknown"


class Finding(NamedTuple):
    """A time is None where it never came, or where the log does not show it."""

    cause: Cause
    verdict: Verdict
    explanation: str
    began: float | None = None
    expected: float | None = None
    acted: float | None = None
    action: str | None = None
    parameters: tuple[str, ...] = ()
    """Those to check, each with its value where that is known."""
    masked_by: tuple[str, ...] = ()

    @property
    def lateness(self) -> float | None:
        return None if self.acted is None or self.expected is None else self.acted - self.expected

    @property
    def time(self) -> float:
        return next((t for t in (self.began, self.acted) if t is not None), 0.0)


class Breach(NamedTuple):
    """A stretch of the track outside the fence that the user gave."""

    zone: str
    began: float
    ended: float
    depth: float


@dataclass
class Audit:
    log: FlightLog
    findings: list[Finding] = field(default_factory=list)
    largest_harmless_gap: float | None = None
    """The longest silence of the ground station that rightly did nothing."""
    breaches: list[Breach] = field(default_factory=list)
    fence: Fence | None = None
    distances: Floats | None = None
    """From each point of the track to that fence."""
    notes: list[str] = field(default_factory=list)
    """What could not be checked, and why."""

    @property
    def passed(self) -> bool:
        return not self.breaches and all(f.verdict is Verdict.ON_TIME for f in self.findings)

    def to_json(self) -> dict[str, object]:
        return {
            "findings": [
                {
                    "cause": each.cause.value,
                    "began_s": _rounded(each.began),
                    "expected_s": _rounded(each.expected),
                    "acted_s": _rounded(each.acted),
                    "verdict": each.verdict.value,
                    "late_by_s": _rounded(each.lateness),
                    "action": each.action,
                    "parameters": each.parameters,
                    "masked_by": each.masked_by,
                    "explanation": each.explanation,
                }
                for each in self.findings
            ],
            "largest_harmless_gap_s": _rounded(self.largest_harmless_gap),
            "breaches": [
                {
                    "zone": zone,
                    "began_s": _rounded(began),
                    "ended_s": _rounded(ended),
                    "depth_m": _rounded(depth),
                }
                for zone, began, ended, depth in self.breaches
            ],
            "times_from": self.log.clock,
            "notes": self.notes,
        }


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 3)
