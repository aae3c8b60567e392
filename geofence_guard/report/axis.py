"""From data to pixels, for the map and the plots."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geofence_guard.world.site import Coordinate, Floats


class Axis(NamedTuple):
    """Draws `low` at the pixel `first` and `high` at the pixel `last`."""

    low: float
    high: float
    first: float
    last: float

    def pixel(self, value: Coordinate) -> Coordinate:
        return self.first + (value - self.low) * ((self.last - self.first) / (self.high - self.low))

    def ticks(self, spacing: float) -> list[tuple[float, str]]:
        """Round values at least `spacing` pixels apart, each as its pixel and its label."""
        least = (self.high - self.low) * spacing / abs(self.last - self.first)
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(decade * each for each in (1, 2, 5, 10) if decade * each >= least)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(round(self.pixel(n * step), 1), f"{n * step:.10g}") for n in counts]


def polyline(pixels: Floats) -> str:
    """SVG path data through rows of x and y. A row that is not finite leaves a gap."""
    known = np.isfinite(pixels.sum(axis=1))
    joined = np.r_[False, known[:-1]][known]
    # The step of no length makes a lone point show as a dot.
    return "".join(
        f"L{x:.1f} {y:.1f}" if join else f"M{x:.1f} {y:.1f}h0"
        for (x, y), join in zip(pixels[known].tolist(), joined.tolist(), strict=True)
    )


def peaks(values: Floats, most: int) -> NDArray[np.intp]:
    """The indices of both ends, and of the greatest value in each of `most` equal runs."""
    count = len(values)
    if count <= most:
        return np.arange(count)
    width = math.ceil(count / most)
    padded = np.pad(np.nan_to_num(values, nan=-np.inf), (0, -count % width), "edge")
    found = padded.reshape(-1, width).argmax(axis=1) + np.arange(0, count, width)
    return np.unique(np.r_[0, found, count - 1])
