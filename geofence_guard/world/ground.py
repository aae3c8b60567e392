"""The height of the ground, as every decision asks for it."""

from typing import Protocol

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
