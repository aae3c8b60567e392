"""The height of the ground, as every decision asks for it."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from geofence_guard.world.site import Floats, Site


class Ground(Protocol):
    """Terrain in the site frame. A height is NaN where it is unknown."""

    def heights(self, points: Floats) -> Floats:
        """The up of the ground under each (east, north) row."""

    def extremes(self, starts: Floats, ends: Floats, radius: float = 0.0) -> tuple[Floats, Floats]:
        """The lowest and the highest ground within `radius` of each segment."""


class Terrain(Protocol):
    """Terrain as files hold it, not yet tied to a site."""

    def seen_from(self, site: Site) -> Ground:
        """The site must know its origin and that origin's height above sea level."""


def ground_under(
    ground: Ground | None, point: Sequence[float], otherwise: float = math.nan
) -> float:
    """The up of the ground under one point, or `otherwise` where that is unknown."""
    up = float(ground.heights(np.array([point[:2]]))[0]) if ground else math.nan
    return otherwise if math.isnan(up) else up
