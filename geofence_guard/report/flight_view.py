"""A flight as people read it: in a terminal, or as a report."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from shapely.geometry.base import BaseGeometry

from geofence_guard.report.flight import FINDINGS, Flight
from geofence_guard.report.model import Mark, Plot, Report, Track, fence_states
from geofence_guard.world.events import Event
from geofence_guard.world.site import Floats

MARKED = {"breach": "breach", "collision": "breach", "goal_reached": "ok", "leak": "blocked"}
"""The kinds of event that show on the map, and the state that colours each."""


def event_line(event: Event) -> str:
    """Control characters in a zone's name must not reach the terminal."""
    text = "".join(letter if letter.isprintable() else " " for letter in event.message)
    return f"{event.t:7.1f} s  {event.kind:<18} {text}"


def summary(flight: Flight) -> str:
    lines = map(event_line, flight.events)
    distances = flight.distances()
    return "\n".join([*lines, "", *_notes(flight, distances), _verdict(flight, distances)])


def describe(flight: Flight, title: str, obstacles: Sequence[BaseGeometry] = ()) -> Report:
    track, distances = np.reshape(flight.track, (-1, 4)), flight.distances()
    states = fence_states(distances, flight.margin)

    def plot(name: str, unit: str, values: Floats, **limits: float) -> Plot:
        return Plot(name, "seconds", unit, {name: (track[:, 0], values)}, limits)

    return Report(
        title,
        _verdict(flight, distances),
        flight.passed,
        _notes(flight, distances),
        flight.fence,
        obstacles,
        [Track("track", track[:, 1:3], states)],
        _marks(flight, track),
        [
            plot("Distance to the fence", "m", distances, margin=flight.margin),
            plot("Height", "m", track[:, 3]),
            plot("Speed", "m/s", np.array(flight.speeds)),
        ],
        timeline=flight.events,
    )


def _verdict(flight: Flight, distances: Floats) -> str:
    if findings := flight.events_of(*FINDINGS):
        first, more = findings[0], f", and {len(findings) - 1} more" if findings[1:] else ""
        return f"{first.kind.capitalize()} at {first.t:.1f} s{more}"
    if np.isnan(distances).all():
        return "Not checked against any fence"
    if np.isnan(distances).any():
        return "No breach seen, but part of the flight could not be checked"
    return "No breach"


def _notes(flight: Flight, distances: Floats) -> list[str]:
    notes = list(flight.notes)
    if np.isfinite(distances).any():
        worst = int(np.nanargmin(distances))
        distance, t = distances[worst], flight.track[worst].t
        where = "Closest to" if distance >= 0 else "Furthest past"
        notes.append(f"{where} the fence: {abs(distance):.1f} m, at {t:.1f} s.")
    counts = Counter(taken.action.value for taken in flight.actions)
    actions = ", ".join(name if n == 1 else f"{name} ×{n}" for name, n in counts.items())
    interventions = len(flight.events_of("intervention"))
    return [*notes, f"Interventions: {interventions}. Actions: {actions or 'none'}."]


def _marks(flight: Flight, track: Floats) -> list[Mark]:
    if not len(track):
        return []
    moments = [(track[0, 0], "start", "unknown")]
    moments += [(taken.t, taken.action.value, "detour") for taken in flight.actions]
    moments += [(e.t, e.kind.replace("_", " "), MARKED[e.kind]) for e in flight.events_of(*MARKED)]
    rows = np.searchsorted(track[:-1, 0], [t for t, _, _ in moments])
    return [
        Mark(label, track[row, 1], track[row, 2], state)
        for row, (_, label, state) in zip(rows, moments, strict=True)
    ]
