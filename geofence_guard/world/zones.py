"""Zones as a file gives them, before they are placed in a site."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from shapely import MultiPolygon, Polygon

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
    """x and y are longitude and latitude, and not metres east and north of the site's origin."""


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
