"""Straight segments against one zone."""

import math
from itertools import pairwise

import numpy as np

from geofence_guard.world.ground import Ground
from geofence_guard.world.prism import Prism
from geofence_guard.world.region import ON_EDGE
from geofence_guard.world.site import Flags, Floats
from geofence_guard.world.vectors import Vec, add, subtract
from geofence_guard.world.volume import Alternatives, Volume

Rule = Prism | Alternatives

_PRECISION = 0.005
_GROUND_STEP = 1.0
_MOST_SAMPLES = 20_000
_MOST_INTERVALS = 32
_PIECES = 8


def judged(rule: Prism | Volume, position: Vec, ground: float) -> float:
    """The distance, or NaN where an unknown height decides between breach and no breach."""
    worst = rule.distance(position, ground)
    if worst >= 0 or not _in_doubt(rule, math.isnan(ground)):
        return worst
    best = rule.distance(position, ground, hopeful=True)
    return best if best < 0 else math.nan


def judged_each(rule: Prism | Volume, positions: Floats, ground: Ground | None) -> Floats:
    below = np.full(len(positions), np.nan)
    if ground and rule.follows_ground:
        below = ground.heights(positions[:, :2])
    distances = rule.distances(positions, below)
    if _in_doubt(rule, bool(np.isnan(below).any())) and (rows := distances < 0).any():
        best = rule.distances(positions[rows], below[rows], hopeful=True)
        distances[rows] = np.where(best < 0, best, np.nan)
    return distances


def _in_doubt(rule: Prism | Volume, ground_unknown: bool) -> bool:
    return any(math.isnan(up) or (follows and ground_unknown) for up, follows in rule.limits)


def surely_clear(
    rule: Rule, starts: Floats, ends: Floats, margins: Floats, ground: Ground | None
) -> Flags:
    lowest = highest = np.full(len(starts), np.nan)
    clear = rule.surely_clear(starts, ends, margins, lowest, highest)
    if ground and rule.follows_ground and not clear.all():
        starts, ends, margins = starts[~clear], ends[~clear], margins[~clear]
        lowest, highest = ground.extremes(starts[:, :2], ends[:, :2])
        clear[~clear] = rule.surely_clear(starts, ends, margins, lowest, highest)
    return clear


def keeps_clear(
    rule: Rule,
    starts: Floats,
    ends: Floats,
    margins: Floats,
    ground: Ground | None,
    splits: int = 2,
) -> Flags:
    """`surely_clear`, with a closer look where uneven ground or a union leaves it unsure."""
    clear = surely_clear(rule, starts, ends, margins, ground)
    if clear.all() or (isinstance(rule, Prism) and not (ground and rule.follows_ground)):
        return clear
    (unsure,) = (~clear).nonzero()
    points = np.linspace(starts[unsure], ends[unsure], _PIECES + 1, axis=1)
    sampled = judged_each(rule, points.reshape(-1, 3), ground).reshape(len(unsure), -1)
    hopeful = sampled.min(axis=1) >= margins[unsure] - ON_EDGE
    unsure, points = unsure[hopeful], points[hopeful]
    if splits:
        pieces = points[:, :-1].reshape(-1, 3), points[:, 1:].reshape(-1, 3)
        each = keeps_clear(rule, *pieces, margins[unsure].repeat(_PIECES), ground, splits - 1)
        clear[unsure] = each.reshape(-1, _PIECES).all(axis=1)
        return clear
    for row in unsure:
        _, distance = worst_point(rule, starts[row], ends[row], margins[row], ground)
        clear[row] = distance >= margins[row] - ON_EDGE
    return clear


def worst_point(
    rule: Rule, start: Floats, end: Floats, margin: float, ground: Ground | None
) -> tuple[Floats, float]:
    """Where a segment is nearest or deepest, if that is within `margin`; else some point of it.

    The distance is NaN if a part of the segment cannot be judged, and no other part is in breach.
    """
    step = end - start
    length = float(np.linalg.norm(step))
    shares = _telling_shares(rule, start, step, margin)
    if ground and rule.follows_ground:
        count = min(2 + int(length / _GROUND_STEP), _MOST_SAMPLES)
        shares = np.union1d(shares, np.linspace(0, 1, count))
    distances = judged_each(rule, start + shares[:, None] * step, ground)
    if np.isnan(distances).any() and not (distances < 0).any():
        return start + shares[np.isnan(distances).argmax()] * step, math.nan
    # Those shares hold the nearest point of a miss. The deepest of a breach has to be sought.
    while True:
        known = np.where(np.isnan(distances), np.inf, distances)
        least = known.min()
        if not -math.inf < least < (margin + _GROUND_STEP if rule.follows_ground else 0):
            break
        spans = np.diff(shares)
        floors = (known[:-1] + known[1:] - spans * length) / 2
        open_ = np.nonzero(floors < least - _PRECISION)[0]
        if not len(open_) or len(shares) > _MOST_SAMPLES + 2000:
            break
        open_ = open_[floors[open_].argsort()[:_MOST_INTERVALS]]
        added = (shares[open_, None] + spans[open_, None] * np.arange(1, 8) / 8).ravel()
        found = judged_each(rule, start + added[:, None] * step, ground)
        shares, order = np.unique(np.append(shares, added), return_index=True)
        distances = np.append(distances, found)[order]
        if len(open_) == _MOST_INTERVALS and not (found < least - _PRECISION).any():
            break  # The segment runs alongside the zone.
    best = np.nanargmin(distances)
    return start + shares[best] * step, float(distances[best])


def _telling_shares(rule: Rule, start: Floats, step: Floats, margin: float) -> Floats:
    """Shares of a segment: one between every two crossings, and its closest approaches."""
    edges = _edges_by(rule, start, start + step, margin)
    heights = [up for up, follows in rule.limits if math.isfinite(up) and not follows]
    crossings = _crossings(edges, heights, start, step)
    shares = [crossings, (crossings[:-1] + crossings[1:]) / 2]
    corners = np.concatenate([edges[:, :2], edges[:, 2:]]) - start[:2]
    along = edges[:, 2:] - edges[:, :2]
    normals = along[:, ::-1] * (1, -1) / np.hypot(*along.T)[:, None]
    sideways, closing = (corners[: len(edges)] * normals).sum(axis=1), normals @ step[:2]
    level = corners @ step[:2]
    with np.errstate(all="ignore"):
        shares.append(level / (step[:2] @ step[:2]))
        for up in heights if step[2] else ():
            rise = (up - start[2]) * step[2]
            # To each corner of a rim, and to each of its sides.
            shares.append((level + rise) / (step @ step))
            shares.append((sideways * closing + rise) / (closing**2 + step[2] ** 2))
    return np.unique(np.nan_to_num(np.concatenate(shares)).clip(0, 1))


def _edges_by(rule: Rule, start: Floats, end: Floats, margin: float) -> Floats:
    ends = start.tolist(), end.tolist()
    return np.concatenate([region.edges_along(*ends, margin) for region in rule.regions()])


def _crossings(edges: Floats, heights: list[float], start: Floats, step: Floats) -> Floats:
    """In order from 0 to 1, the shares of a segment at which it may enter or leave."""
    x, y = edges[:, 0::2] - start[0], edges[:, 1::2] - start[1]
    sides = x * step[1] - y * step[0]
    met = (sides[:, 0] * sides[:, 1] <= 0) & (sides[:, 0] != sides[:, 1])
    shares = (x[met, 0] * y[met, 1] - x[met, 1] * y[met, 0]) / (sides[met, 0] - sides[met, 1])
    climbs = [(up - start[2]) / step[2] for up in heights if abs(step[2]) > 1e-12]
    return np.array(sorted({0.0, 1.0, *(s for s in [*shares.tolist(), *climbs] if 0 < s < 1)}))


def first_breach(rule: Rule, start: Vec, end: Vec, ground: float) -> float:
    """The share of a segment that passes before a breach, over level ground; infinite if none."""
    first, last, step = np.array(start), np.array(end), subtract(end, start)
    heights = [up + ground if follows else up for up, follows in rule.limits]
    shares = _crossings(_edges_by(rule, first, last, 0.0), heights, first, last - first).tolist()
    for enters, leaves in pairwise(shares):
        if rule.forbids(add(start, step, (enters + leaves) / 2), ground):
            return float(enters)
    return math.inf
