"""The pieces of a planned flight, and how its take-offs and landings are exempt."""

import math
from collections.abc import Iterator
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from geofence_guard.contingency.returns import OVERHEAD
from geofence_guard.world.vectors import Vec, add, subtract


class Role(Enum):
    FLOWN = "flown"
    ARRIVAL = "arrival"
    """The vehicle is at an item, and waits there."""
    LIFT_OFF = "lift-off"
    TOUCHDOWN = "touchdown"
    ASIDE = "aside"
    """Another line that the vehicle may take. It is checked, and not billed."""


class Piece(NamedTuple):
    start: Vec
    end: Vec
    item: int
    visit: int
    """Counts up with each item flown."""
    role: Role = Role.FLOWN
    speed: float = math.nan
    wait: float = 0.0
    wait_power: float = 0.0
    linger: float = 0.0
    shares: tuple[float, float] = (1.0, 1.0)
    by_pad: bool = False

    def backwards(self) -> "Piece":
        return self._replace(start=self.end, end=self.start, shares=self.shares[::-1])


def exempted(pieces: list[Piece], clearance: float, *, winged: bool) -> list[Piece]:
    """Near a pad the clearance that is due grows with the height above it.

    That holds over the pad and on the one climbing leg that leaves it, or on all of them with
    wings. A landing is a take-off backwards.
    """
    outward = _eased(pieces, Role.LIFT_OFF, clearance, winged)
    inward = _eased(
        [each.backwards() for each in reversed(outward)], Role.TOUCHDOWN, clearance, winged
    )
    return [each.backwards() for each in reversed(inward)]


def _eased(pieces: list[Piece], role: Role, clearance: float, winged: bool) -> list[Piece]:
    result: list[Piece] = []
    pad: Vec | None = None
    for _, group in groupby(pieces, lambda piece: (piece.visit, piece.role is role)):
        run = list(group)
        near, far = run[0].start, run[-1].end
        if run[0].role is role:
            pad, own = near, run[0].visit
            upright = math.dist(near[:2], far[:2]) < OVERHEAD
            run = [each._replace(by_pad=True) for each in run]
            if upright:
                result += [each._replace(shares=(math.nan, math.nan)) for each in run]
                continue
        if pad is not None:
            over_pad = math.dist(far[:2], pad[:2]) < max(clearance, OVERHEAD)
            goes_on = over_pad or (run[0].visit == own and role is Role.LIFT_OFF)
            rises = far[2] > near[2]
            if near[2] < pad[2] + clearance and (goes_on or rises):
                goes_on = goes_on or winged
                run = [part for each in run for part in _ramp(each, pad[2], 2 * clearance)]
                run = run if goes_on else [_in_full_at(each, far) for each in run]
            else:
                goes_on = False
            pad = pad if goes_on else None
        result += run
    return result


def _ramp(piece: Piece, pad_up: float, full: float) -> Iterator[Piece]:
    """All the clearance is due from `full` metres above the pad."""
    first, last = ((end[2] - pad_up) / max(full, 1e-6) for end in (piece.start, piece.end))
    if first >= 1 or math.isnan(piece.shares[0]):
        yield piece
    elif last > 1:
        middle = add(piece.start, subtract(piece.end, piece.start), (1 - first) / (last - first))
        yield piece._replace(end=middle, shares=(max(first, 0.0), 1.0), by_pad=True)
        yield piece._replace(start=middle)
    else:
        shares = min(max(first, 0.0), piece.shares[0]), min(max(last, 0.0), piece.shares[1])
        yield piece._replace(shares=shares, by_pad=True)


def _in_full_at(piece: Piece, point: Vec) -> Piece:
    first, last = piece.shares
    return piece._replace(
        shares=(1.0 if piece.start == point else first, 1.0 if piece.end == point else last)
    )
