"""A planned flight in time and energy, and the places along it from which to turn for home."""

import math
from typing import NamedTuple

import numpy as np

from geofence_guard.contingency.aircraft import SECONDS_PER_HOUR
from geofence_guard.contingency.evidence import SLACK, Evidence
from geofence_guard.contingency.legs import TOUCH, Legs
from geofence_guard.contingency.pieces import Piece, Role
from geofence_guard.contingency.returns import OVERHEAD, Departures
from geofence_guard.errors import InputError
from geofence_guard.world.site import Flags, Floats, Indices
from geofence_guard.world.vectors import Vec

SPACING = 50.0
"""The most metres between two checks of the way home."""
FINEST_SPACING = 2.0
FEWEST_SAMPLES = 500
MAX_METRES = 1e7


class Samples(NamedTuple):
    """In the order flown."""

    departures: Departures
    items: Indices
    """The item that the vehicle is at, or on its way to."""
    at_item: Flags
    flown: Floats
    """Metres from the start."""


class Route:
    def __init__(self, pieces: list[Piece], evidence: Evidence, home: Vec) -> None:
        self._evidence = evidence
        columns = Piece(*zip(*pieces, strict=True))  # type: ignore[arg-type]
        starts, ends, waits = np.array(columns.start), np.array(columns.end), np.array(columns.wait)
        self.items = np.array(columns.item)
        self.billed = np.array([each.role is not Role.ASIDE for each in pieces])
        self._arrivals = np.flatnonzero([each.role is Role.ARRIVAL for each in pieces])

        aircraft, steps = evidence.aircraft, ends - starts
        speeds = np.nan_to_num(np.array(columns.speed), nan=aircraft.cruise.speed)
        seconds, spent = aircraft.cost(steps, evidence.wind, speeds)
        # The file gives the power at cruise speed only, and going faster is no saving.
        _, at_cruise = aircraft.cost(steps, evidence.wind)
        spent = np.maximum(spent, np.where(np.isinf(at_cruise), 0, at_cruise))
        spent += waits * np.array(columns.wait_power) / SECONDS_PER_HOUR
        self.against_wind = self.billed & np.isinf(seconds)
        self.spent_wh = np.append(0, np.where(self.billed, spent, 0).cumsum())
        """Before each leg, and after the last."""
        seconds = np.where(self.against_wind, 0, seconds) + waits
        begins = np.append(0, np.where(self.billed, seconds, 0).cumsum())
        self.seconds = float(begins[-1])

        margins = np.full(len(pieces), max(evidence.margin - SLACK, TOUCH))
        from_home = np.minimum(*(np.hypot(*(each - home)[:, :2].T) for each in (starts, ends)))
        margins[from_home < OVERHEAD] = evidence.margins_from(np.array([home]), np.zeros(1))[0]
        lingers, shares, by_pad = map(np.array, (columns.linger, columns.shares, columns.by_pad))
        self.legs = Legs(starts, ends, begins[:-1], seconds, lingers, margins, shares, by_pad)
        cruising = self.billed & ~np.isnan(shares[:, 0])
        self._flown = np.append(0, (np.linalg.norm(steps, axis=1) * cruising).cumsum())
        self.metres = float((np.hypot(*steps[:, :2].T) * self.billed).sum())
        if self._flown[-1] > MAX_METRES:
            raise InputError(f"it is over the limit of {MAX_METRES / 1000:,.0f} km; split it")

    def samples(self) -> Samples:
        """At each item, and at even steps between."""
        legs, flown, arrivals = self.legs, self._flown, self._arrivals
        spacing = min(max(flown[-1] / FEWEST_SAMPLES, FINEST_SPACING), SPACING)
        marks = np.arange(spacing, flown[-1], spacing)
        between = np.searchsorted(flown, marks) - 1
        leg = np.append(between, arrivals)
        share = np.append(
            (marks - flown[between]) / np.diff(flown)[between], np.ones(len(arrivals))
        )
        order = np.argsort(leg, kind="stable")
        leg, share = leg[order], share[order]

        def along(first: Floats, last: Floats) -> Floats:
            with np.errstate(invalid="ignore"):
                values = (first[leg].T + share * (last - first)[leg].T).T
            return np.nan_to_num(values, nan=math.inf, posinf=math.inf)

        east, north, _ = (legs.ends - legs.starts).T
        moving = self.billed & (np.hypot(east, north) > 1e-6)
        last_move = np.maximum.accumulate(np.where(moving, np.arange(len(moving)), 0))
        headings = np.where(moving, np.arctan2(north, east), np.nan)[last_move]
        positions, aircraft = along(legs.starts, legs.ends), self._evidence.aircraft
        spent = along(self.spent_wh[:-1], self.spent_wh[1:]) if aircraft.metered else 0 * share
        seconds = along(legs.begins, legs.begins + legs.seconds)
        departures = Departures(
            positions,
            headings[leg],
            seconds,
            aircraft.usable_wh() - spent,
            self._evidence.margins_from(positions, seconds),
            along(*np.nan_to_num(legs.shares).T),
            np.zeros(len(leg)),
        )
        return Samples(
            departures, self.items[leg], order >= len(marks), along(flown[:-1], flown[1:])
        )
