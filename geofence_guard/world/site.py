"""The site frame, and what ties it to the Earth."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from geofence_guard.world.vectors import Vec

if TYPE_CHECKING:
    from pyproj import Proj

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Complexes = NDArray[np.complex128]
"""Points as east + north·j."""
Coordinate = TypeVar("Coordinate", float, Floats)

HOME_HEIGHTS = -11_000, 9000
"""Metres above sea level, from the deepest trench to the highest summit."""


class Origin(NamedTuple):
    """Where east 0, north 0 lies. Distances and bearings from it are exact on WGS 84."""

    lat: float
    lon: float

    def to_site(self, lat: Coordinate, lon: Coordinate) -> tuple[Coordinate, Coordinate]:
        """East and north."""
        east, north = _projection(self)(lon, lat)
        return east, north

    def to_globe(self, east: Coordinate, north: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Latitude and longitude."""
        lon, lat = _projection(self)(east, north, inverse=True)
        return lat, lon


@lru_cache(maxsize=16)
def _projection(origin: Origin) -> "Proj":
    from pyproj import Proj  # Slow to load, and a fence in metres never needs it.

    return Proj(proj="aeqd", lat_0=origin.lat, lon_0=origin.lon, ellps="WGS84")


class Site(NamedTuple):
    """Each part is None while it is unknown."""

    origin: Origin | None = None
    amsl: float | None = None
    """The height of up = 0 above sea level."""
    geoid: float | None = None
    """The height of sea level above the ellipsoid."""
    home: Vec | None = None
