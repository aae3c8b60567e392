"""Gives a component the active fence, placed in the site and ready to be asked."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakValueDictionary

from geofence_guard.errors import InputError
from geofence_guard.formats.files import expanded
from geofence_guard.formats.terrain import read_terrain
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Driver
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.world.fence import Fence
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.ground import Ground, Terrain
from geofence_guard.world.region import Region
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Site
from geofence_guard.world.state import VehicleState
from geofence_guard.world.vectors import ZERO
from geofence_guard.world.zones import Datum, ZoneSet

NO_ORIGIN = "the fence is geographic, and the vehicle has not said where its origin is"
_EARLIEST_DATE = 1.5e9
"""A clock that reads less has not been set, or is simulated, and says nothing of the date."""
_BUILT: WeakValueDictionary[int, Fence] = WeakValueDictionary()
"""By the identity of their zones, so that the components of one process share the indexes."""


class _Placed(NamedTuple):
    site: Site
    ground: Ground | None
    fence: Fence | None
    problem: str


class FenceFeed:
    def __init__(
        self, driver: Driver, parameters: Parameters, index: Callable[[Region], object] = id
    ) -> None:
        """`index` is called with each layer of a new fence, as part of the deferred work."""
        self.site = Site()
        self.ground: Ground | None = None
        self.zones: ZoneSet | None = None
        """The fence as last published, with its rally points."""
        self.problem = "waiting for a fence"
        """Why `at` gives None; empty when it does not."""
        self.origin_assumed = False
        """With no vehicle to say where the odometry origin is, the fence file's is taken."""
        self._driver, self._index = driver, index
        terrain = parameters[FenceSettings].terrain
        self._terrain = read_terrain(expanded(terrain)) if terrain else None
        self.whole: Fence | None = None
        """With every zone active, whatever the time."""
        self._placed = _Placed(self.site, None, None, self.problem)
        self._told: Site | None = None
        self._stale = self._building = False
        driver.subscribe(topics.SITE, self._on_site)
        driver.subscribe(topics.VEHICLE, self._on_vehicle)
        driver.subscribe(FENCE, self._on_fence)

    def at(self, now: float, lookahead: float = 0.0) -> Fence | None:
        """The fence that is safe from now until `lookahead` seconds on."""
        if self.whole is None:
            return None
        utc = self._driver.utc()
        if utc is None or utc < _EARLIEST_DATE:
            return self.whole
        return self.whole.during(utc, utc + lookahead)

    def _on_site(self, _now: float, site: Site) -> None:
        if site != self._told:
            self._told = site
            self._withdraw_if_displaced()
            self._rebuild()

    def _withdraw_if_displaced(self) -> None:
        """Odometry counts from a new origin at once, and the old placement is then wrong."""
        moved = self._told is not None and self._told.origin != self.site.origin
        if moved and self.whole and self.whole.source.on_globe:
            self.whole, self.problem = None, "the fence is being placed at a new origin"

    def _on_vehicle(self, now: float, _state: VehicleState) -> None:
        if self._told is None:
            self._on_site(now, Site())

    def _on_fence(self, _now: float, zones: ZoneSet) -> None:
        self.zones = zones
        self._rebuild()

    def _rebuild(self) -> None:
        self._stale = self._building
        if self._building:
            return
        self._building = True
        zones, told, last, utc = self.zones, self._told, self._placed, self._driver.utc()

        def build() -> _Placed:
            placed = _place(zones, told, self._terrain, last)
            home = placed.site.home or ZERO
            for version in {placed.fence, placed.fence.during(utc)} if placed.fence else ():
                version.prepare(home)
                for layer in version.layers(home):
                    self._index(layer.region)
            return placed

        self._driver.defer(build, self._swap)

    def _swap(self, _now: float, placed: _Placed) -> None:
        self.site, self.ground, self.whole, self.problem = self._placed = placed
        self.origin_assumed = self._told is None and self.site.origin is not None
        self._building = False
        if self._stale:
            self._withdraw_if_displaced()
            self._rebuild()


def _place(
    zones: ZoneSet | None, told: Site | None, terrain: Terrain | None, last: _Placed
) -> _Placed:
    named = next((zone.origin for zone in zones.zones if zone.origin), None) if zones else None
    site = Site(named) if told is None else told
    ground = last.ground
    if (site.origin, site.amsl) != (last.site.origin, last.site.amsl):
        known = site.origin is not None and site.amsl is not None
        ground = terrain.seen_from(site) if terrain and known else None
    try:
        if zones is None or not zones.zones:
            raise InputError("waiting for a fence")
        if zones.on_globe and site.origin is None:
            raise InputError(NO_ORIGIN)
        if (
            told
            and told.origin
            and not told.home
            and any(Datum.HOME in z.datums for z in zones.zones)
        ):
            raise InputError("the fence has heights above home, and the vehicle has no home yet")
        built = _BUILT.get(id(zones))
        fence = built.moved(site, ground) if built else Fence(zones, site, ground)
        _BUILT[id(zones)] = fence
    except InputError as error:
        return _Placed(site, ground, None, str(error))
    return _Placed(site, ground, fence, "")
