"""A slow, plain answer to fence questions that shares no code or library with the model."""

import math
from fractions import Fraction


def sides(ring):
    return zip(ring, [*ring[1:], ring[0]], strict=True)


def inside(rings, x, y):
    """The even-odd rule, in exact arithmetic."""
    x, y = Fraction(x), Fraction(y)
    crossings = 0
    for ring in rings:
        for a, b in sides(ring):
            if (a[1] > y) != (b[1] > y):
                x0, y0, x1, y1 = map(Fraction, (*a, *b))
                crossings += x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
    return crossings % 2 == 1


def to_side(a, b, x, y):
    dx, dy = b[0] - a[0], b[1] - a[1]
    share = min(max(((x - a[0]) * dx + (y - a[1]) * dy) / (dx * dx + dy * dy), 0), 1)
    return math.hypot(x - a[0] - share * dx, y - a[1] - share * dy)


def signed(rings, x, y):
    gap = min(to_side(a, b, x, y) for ring in rings for a, b in sides(ring))
    return gap if inside(rings, x, y) else -gap


def boxes_distance(boxes, union, point):
    """For zones that are (keep_in, low corner, high corner): cut space into cells at every face."""
    cuts = [
        sorted({-math.inf, math.inf, *(corner[axis] for _, *ends in boxes for corner in ends)})
        for axis in range(3)
    ]
    nearest = {True: math.inf, False: math.inf}
    spans = [list(zip(each[:-1], each[1:], strict=True)) for each in cuts]  # noqa: RUF007
    for cell in ((x, y, z) for x in spans[0] for y in spans[1] for z in spans[2]):
        within = [
            (keep_in, all(low[n] <= cell[n][0] and cell[n][1] <= high[n] for n in range(3)))
            for keep_in, low, high in boxes
        ]
        enclosed = [holds for keep_in, holds in within if keep_in] or [True]
        allowed = (any if union else all)(enclosed) and (False, True) not in within
        gaps = [max(low - at, at - high, 0) for at, (low, high) in zip(point, cell, strict=True)]
        nearest[allowed] = min(nearest[allowed], math.hypot(*gaps))
    return nearest[False] - nearest[True]
