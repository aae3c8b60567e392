"""Zones as a file gives them, before they are placed in a site."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from shapely import MultiPolygon, Polygon

from geofence_guard.world.schedule import Window
from geofence_guard.world.site import Origin


class Kind(Enum):
    INCLUSION = "inclusion"
    EXCLUSION = "exclusion"


class Datum(Enum):
    HOME = "home"
    AMSL = "amsl"
    AGL = "agl"
    ELLIPSOID = "ellipsoid"


class Height(NamedTuple):
    metres: float
    datum: Datum = Datum.HOME


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    """Metres."""


@dataclass(frozen=True)
class Zone:
    name: str
    kind: Kind
    shape: Polygon | MultiPolygon | Circle
    floor: Height | None = None
    ceiling: Height | None = None
    geographic: bool = False
    """x and y are longitude and latitude, joined by geodesics, and not metres east and north."""
    origin: Origin | None = None
    """Where the metres count from, if not from the site's origin."""
    windows: tuple[Window, ...] = ()
    """When it is active. With none, always."""

    @property
    def on_globe(self) -> bool:
        """Whether it is tied to the Earth, so that only a site with an origin can place it."""
        return self.geographic or self.origin is not None

    @property
    def datums(self) -> set[Datum]:
        return {height.datum for height in (self.floor, self.ceiling) if height}


class RallyPoint(NamedTuple):
    name: str
    lat: float
    lon: float
    height: Height


@dataclass(frozen=True)
class ZoneSet:
    """Everything that one or more fence files hold."""

    zones: tuple[Zone, ...] = ()
    origin: Origin | None = None
    """The origin or planned home that the file names."""
    rally_points: tuple[RallyPoint, ...] = ()
    warnings: tuple[str, ...] = ()
    union: bool = False
    """Its source says that being inside any one inclusion zone is enough."""
    return_point: Origin | None = None
    """Where ArduPlane goes after a breach. The guard only carries it from format to format."""

    @property
    def on_globe(self) -> bool:
        return any(zone.on_globe for zone in self.zones)

    @property
    def encloses(self) -> bool:
        return any(zone.kind is Kind.INCLUSION for zone in self.zones)
