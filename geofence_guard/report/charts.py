"""Lays out a plot for the page's template."""

from typing import NamedTuple

import numpy as np

from geofence_guard.report.axis import Axis, peaks, polyline
from geofence_guard.report.model import Plot
from geofence_guard.world.site import Floats

LEFT, RIGHT, TOP, BOTTOM = 46, 472, 6, 126
MOST_POINTS = 600


class Chart(NamedTuple):
    plot: Plot
    x: Axis
    y: Axis
    lines: dict[str, str]
    """SVG path data, by label."""
    limits: dict[str, float]
    """Pixels, by label."""


def lay_out(plot: Plot) -> Chart | None:
    """None when there is nothing to draw. Thinning a long line keeps its highs and lows."""
    lines = {}
    for label, line in plot.lines.items():
        points = np.column_stack(line).astype(float)
        if np.isfinite(points).all(axis=1).any():
            kept = np.union1d(peaks(points[:, 1], MOST_POINTS), peaks(-points[:, 1], MOST_POINTS))
            lines[label] = points[kept]
    if not lines:
        return None
    limits = {label: value for label, value in plot.limits.items() if np.isfinite(value)}
    every = np.vstack(list(lines.values()))
    x = Axis(*_span(every[:, 0], 0.0), LEFT, RIGHT)
    y = Axis(*_span(np.r_[every[:, 1], list(limits.values())], 0.08), BOTTOM, TOP)
    paths = {
        label: polyline(np.column_stack([x.pixel(points[:, 0]), y.pixel(points[:, 1])]))
        for label, points in lines.items()
    }
    return Chart(plot, x, y, paths, {label: round(y.pixel(at), 1) for label, at in limits.items()})


def _span(values: Floats, padding: float) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    low, high = float(known.min()), float(known.max())
    # A steady value is drawn flat, and not as its rounding noise.
    spare = max((high - low) * padding, (1 + abs(high) * 1e-6 - (high - low)) / 2)
    return low - spare, high + spare
