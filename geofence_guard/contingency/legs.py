"""Straight pieces of flight, many at a time."""

from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from geofence_guard.world.site import Flags, Floats, Indices

TOUCH = 0.001
"""The least margin, since touching an edge is a conflict."""


class Legs(NamedTuple):
    """One row per leg."""

    starts: Floats
    ends: Floats
    begins: Floats
    """Seconds into the flight."""
    seconds: Floats
    lingers: Floats
    """For how much longer the vehicle keeps coming back to the leg, as on a loiter circle."""
    margins: Floats
    """To keep from fences."""
    shares: Floats
    """The share of the clearances due at the start and at the end: below 1 near a pad, and NaN
    straight up from one or down to one."""
    by_pad: Flags
    """Taking off or landing, and so free to pass through the fence's floor."""

    def only(self, chosen: Flags | Indices) -> "Legs":
        return Legs._make(column[chosen] for column in self)


def standing(points: Floats, seconds: Floats) -> Legs:
    """Legs of no length, with no margin or clearance to keep."""
    zeros = np.zeros(len(points))
    shares, by_pad = np.full((len(points), 2), np.nan), np.ones(len(points), bool)
    return Legs(points, points, seconds, zeros, zeros, zeros + TOUCH, shares, by_pad)


def lines(starts: Floats, ends: Floats) -> NDArray[Any]:
    """The ground track of each segment. GEOS does not index a line of no length."""
    tracks = np.stack([starts[:, :2], ends[:, :2]], axis=1)
    tracks[(tracks[:, 0] == tracks[:, 1]).all(axis=1), 1, 0] += 1e-6
    found: NDArray[Any] = shapely.linestrings(tracks)
    return found


def part_between(
    starts: Floats,
    ends: Floats,
    at_start: Floats,
    at_end: Floats,
    low: Floats | float,
    high: Floats | float,
) -> tuple[Indices, Floats, Floats]:
    """Cut segments to where a value that changes steadily along each is from `low` to `high`.

    Gives the indices of those that have such a part, and its ends.
    """
    change = np.where(at_end == at_start, 1e-12, at_end - at_start)
    one, other = (low - at_start) / change, (high - at_start) / change
    first, last = np.minimum(one, other).clip(min=0), np.maximum(one, other).clip(max=1)
    kept = np.flatnonzero(first <= last)
    start, step = starts[kept], (ends - starts)[kept]
    return kept, start + first[kept, None] * step, start + last[kept, None] * step


def turns(points: Floats, headings: Floats, targets: Floats, radius: float, chords: int) -> Floats:
    """The arc from each point and heading until the nose is on its target, as (n, chords, 2).

    A heading is in radians from east; with NaN there is no turn.
    """
    here, target = (each[:, 0] + 1j * each[:, 1] for each in (points, targets))
    heading = np.where(np.isnan(headings), np.angle(target - here), headings)
    ahead = np.exp(1j * heading)
    side = np.where(((target - here) / ahead).imag >= 0, 1, -1)
    # A target inside the near circle is reached only by turning away from it.
    side = np.where(np.abs(target - here - 1j * side * radius * ahead) < radius, -side, side)
    centre = here + 1j * side * radius * ahead
    leaving = np.angle(target - centre) + side * np.arcsin(
        (radius / np.abs(target - centre)).clip(max=1)
    )
    sweep = (side * (leaving - heading) + 1e-6) % (2 * np.pi) - 1e-6
    angles = (side * sweep)[:, None] * np.linspace(0, 1, chords + 1)[1:]
    arc = centre[:, None] + (here - centre)[:, None] * np.exp(1j * angles)
    return np.stack([arc.real, arc.imag], axis=-1)


def distinct(path: Floats) -> Floats:
    """Without the points that repeat the one before."""
    moved = np.linalg.norm(np.diff(path, axis=0), axis=1) > 1e-3
    return np.compress(np.append(True, moved), path, axis=0)


def flown_along(paths: Floats) -> Floats:
    """The distance from its start to each point of a path, or of each of several."""
    steps = np.diff(paths, axis=-2, prepend=paths[..., :1, :])
    flown: Floats = np.linalg.norm(steps, axis=-1).cumsum(axis=-1)
    return flown


def points_at(marks: Floats, flown: Floats, path: Floats) -> Floats:
    """The points at some distances along a path, given the distance to each of its own."""
    return np.column_stack([np.interp(marks, flown, axis) for axis in path.T])
