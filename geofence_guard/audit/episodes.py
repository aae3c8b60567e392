"""A stretch of time in which a failsafe's condition held."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geofence_guard.audit.policy import Rule
from geofence_guard.formats.logs.model import Cause, FlightLog, Moment
from geofence_guard.world.site import Floats


class Certainty(IntEnum):
    """Whether an action fell due."""

    SURE = 0
    DOUBTFUL = 1
    HARMLESS = 2
    """None did, so this matters only if one came all the same."""


class Episode(NamedTuple):
    cause: Cause
    what: str
    """The start of a sentence, such as `The ground station was silent for 6.4 s`."""
    onset: Moment
    end: float
    rule: Rule
    certainty: Certainty
    detail: str = ""
    """As in `Alarm`."""


class Dip(NamedTuple):
    """A run of samples whose margin is negative."""

    rows: slice
    onset: Moment
    end: float
    """The time of the first good sample after it, or of its last."""
    clear_until: float
    """From `onset.latest` to this time, the margin was negative by more than the noise."""

    def certainty(self, delay: float, tolerance: float) -> Certainty:
        if self.clear_until - self.onset.latest > delay + tolerance:
            return Certainty.SURE
        return Certainty.HARMLESS


def dips(times: Floats, margins: Floats, noise: float = 0.0) -> Iterator[Dip]:
    """The autopilot sees other samples than the log's, which differ by up to `noise`."""
    for first, stop in runs(margins < 0):
        before = first - 1
        while before > 0 and 0 <= margins[before] < noise:
            before -= 1
        clear = max(runs(margins[first:stop] < -noise), key=_length, default=None)
        since, until = (first + clear[0], first + clear[1] - 1) if clear else (stop - 1, stop - 1)
        rows = first, max(before, 0), since, min(stop, len(times) - 1), until
        seen, earliest, latest, end, clear_until = times[list(rows)].tolist()
        yield Dip(slice(first, stop), Moment(seen, earliest, latest), end, clear_until)


def runs(flags: NDArray[np.bool_]) -> list[list[int]]:
    """The first index of each run of true flags, and the index after its last."""
    edges: list[list[int]] = (
        np.flatnonzero(np.diff(flags, prepend=0, append=0)).reshape(-1, 2).tolist()
    )
    return edges


def flights(log: FlightLog) -> Iterator[tuple[float, float]]:
    """Each arming, and the disarming or the end of the log."""
    for start, end, armed in log.armed.spans():
        if armed:
            yield max(start, log.start), min(end, log.end)


def in_flight(log: FlightLog, table: Floats) -> Iterator[Floats]:
    """The rows of each flight, from a table whose first column is the time."""
    for start, end in flights(log):
        if len(rows := table[(start <= table[:, 0]) & (table[:, 0] <= end)]):
            yield rows


def _length(run: list[int]) -> int:
    return run[1] - run[0]
