"""The curved parts of a mission, as chords."""

import math

import numpy as np

from geofence_guard.world.site import Floats
from geofence_guard.world.vectors import Vec

SAG = 0.05
"""Metres by which a chord may stray from its curve."""
MOST_CHORDS = 720
SPLINE_REACH = 4.0
"""ArduPilot shortens a spline's two tangents until together they are this many times its span."""


def arc(centre: Vec, radius: float, first: float, sweep: float) -> Floats:
    """Level points from an angle through a sweep, in radians from east, without the first."""
    chords = min(math.ceil(abs(sweep) * math.sqrt(radius / (8 * SAG))), MOST_CHORDS)
    angles = first + np.linspace(0, sweep, max(chords, 1) + 1)[1:]
    around = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    points: Floats = np.array(centre) + radius * around
    return points


def spline(start: Vec, end: Vec, leaving: Vec, arriving: Vec) -> Floats:
    """The cubic that has these tangents at its ends, without its first point."""
    span, tangents = np.subtract(end, start), np.array([leaving, arriving])
    reach = np.linalg.norm(tangents, axis=1).sum()
    tangents = tangents * min(1, SPLINE_REACH * math.dist(start, end) / max(reach, 1e-9))
    square, cube = 3 * span - 2 * tangents[0] - tangents[1], tangents.sum(axis=0) - 2 * span
    bend = max(math.hypot(*(2 * square)), math.hypot(*(2 * square + 6 * cube)))
    chords = min(math.ceil(math.sqrt(bend / (8 * SAG))), MOST_CHORDS)
    t = np.linspace(0, 1, max(chords, 1) + 1)[1:, None]
    points: Floats = start + t * (tangents[0] + t * (square + t * cube))
    return points
