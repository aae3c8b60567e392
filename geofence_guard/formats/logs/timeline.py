"""A value that changes now and then."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from geofence_guard.world.site import Floats

T = TypeVar("T")


class Timeline(Generic[T]):
    def __init__(self, initial: T) -> None:
        self.times = [-math.inf]
        self.values = [initial]

    def set(self, t: float, value: T) -> bool:
        """Return whether that was a change."""
        if changed := value != self.values[-1]:
            self.times.append(max(t, self.times[-1]))
            self.values.append(value)
        return changed

    def at(self, t: float) -> T:
        return self.values[bisect_right(self.times, t) - 1]

    def indices(self, times: Floats) -> NDArray[np.intp]:
        """For each time, the place in `values` of the value that held."""
        return np.searchsorted(self.times, times, side="right") - 1

    def spans(self) -> Iterator[tuple[float, float, T]]:
        """The start, the end and the value of each."""
        return zip(self.times, [*self.times[1:], math.inf], self.values, strict=True)
