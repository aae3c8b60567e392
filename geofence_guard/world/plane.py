"""Horizontal vectors as complex numbers, east + north·j, and straight limits on them."""

import math
from collections.abc import Sequence

Limit = tuple[complex, float]
"""A unit normal, and the most that a vector may reach along it."""


def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


def capped(vector: complex, most: float) -> complex:
    size = abs(vector)
    return vector if size <= most else vector * (most / size)


def nearest_on(start: complex, end: complex, point: complex) -> complex:
    """The point of a segment that is nearest to another."""
    run = end - start
    return start + run * min(max(((point - start) / run).real, 0.0), 1.0) if run else start


def project(target: complex, limits: Sequence[Limit]) -> complex:
    """The nearest vector within all limits. If they conflict, none asks for more than zero."""
    best = target
    for count, (normal, most) in enumerate(limits):
        if (best / normal).real <= most + 1e-9:
            continue
        if not count:
            best = normal * complex(most, (target / normal).imag)
            continue
        low, high = -math.inf, math.inf
        for other, other_most in limits[:count]:
            turned = other / normal
            spare = other_most - most * turned.real + 1e-12
            if turned.imag > 1e-9:
                high = min(high, spare / turned.imag)
            elif turned.imag < -1e-9:
                low = max(low, spare / turned.imag)
            elif spare < 0:
                low = math.inf
        if low > high or low == math.inf:
            return project(target, [(each, max(reach, 0.0)) for each, reach in limits])
        best = normal * complex(most, min(max((target / normal).imag, low), high))
    return best
