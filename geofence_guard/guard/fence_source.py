"""Chooses the one active fence, from files or from the autopilot, and publishes it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from geofence_guard.errors import InputError
from geofence_guard.formats.fences.reading import read_usable
from geofence_guard.wiring.component import Driver
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE, FENCE
from geofence_guard.world.events import Level
from geofence_guard.world.fence import refuse_empty
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.placing import nearby
from geofence_guard.world.site import Origin
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Kind, ZoneSet

Announce = Callable[[float, str, str, Level], None]

MOST_ZONES_WHOLE = 128
"""Of a fence with more, such as a country's, only the part around the flight is published."""
_FIRST_REACH = 30e3


class FenceSource:
    def __init__(
        self, driver: Driver, announce: Announce, settings: FenceSettings, given: ZoneSet | None
    ) -> None:
        """`given` stands in for files. Raises InputError for a bad fence."""
        self.zones = ZoneSet()
        """The whole of the active fence."""
        self.refusal = ""
        """Why the newest fence is not the active one."""
        self._driver, self._announce, self._given = driver, announce, given
        self._settings = settings
        self._own = self._read(settings)
        self._autopilot = ZoneSet()
        self._heard_autopilot = self._known = False
        self._origin: Origin | None = None
        self._reach = _FIRST_REACH
        driver.subscribe(AUTOPILOT_FENCE, self._on_autopilot_fence)
        self._choose_soon()

    def configure(self, settings: FenceSettings) -> None:
        if replace(settings, margin=0) != replace(self._settings, margin=0):
            self._own = self._driver.aside(partial(self._read, settings))
            self._settings, self.refusal = settings, ""
            self._choose_soon()

    def reload(self, now: float) -> str:
        if not self._own.zones:
            raise InputError("there is no file to reload; the autopilot's fence is followed")
        try:
            self._own, self.refusal = self._driver.aside(partial(self._read, self._settings)), ""
        except InputError as error:
            self._refuse(now, error)
            raise InputError(self.refusal) from error
        self._choose(now)
        return f"loaded {summary(self.zones)}"

    def locate(self, origin: Origin | None) -> None:
        if origin != self._origin:
            self._origin = origin
            if len(self.zones.zones) > MOST_ZONES_WHOLE:
                self._publish()

    def follow(self, position: Vec) -> None:
        """Publish more of a large fence well before the vehicle comes to the end of it."""
        if len(self.zones.zones) > MOST_ZONES_WHOLE:
            away = math.hypot(position[0], position[1])
            if self._reach / 2 < away < math.inf:
                self._reach = 3 * away
                self._publish()

    def _read(self, settings: FenceSettings) -> ZoneSet:
        if self._given is None or settings.fence or settings.keep_in or settings.keep_out:
            return read_usable(settings.fence, settings.keep_in, settings.keep_out, settings.union)
        return refuse_empty(replace(self._given, union=self._given.union or settings.union))

    def _on_autopilot_fence(self, now: float, zones: ZoneSet) -> None:
        if not self._own.zones:
            try:
                refuse_empty(replace(zones, union=zones.union or self._settings.union))
            except InputError as error:
                self._refuse(now, InputError(f"the autopilot's fence: {error}"))
                return
            self.refusal = ""
        self._autopilot, self._heard_autopilot = zones, True
        self._choose(now)

    def _refuse(self, now: float, error: InputError) -> None:
        self.refusal = f"{error}; the old fence stays active" if self.zones.zones else str(error)
        self._announce(now, "fence_refused", self.refusal, Level.ERROR)

    def _choose_soon(self) -> None:
        """Deferred, because events need the time."""
        self._driver.defer(lambda: None, lambda now, _: self._choose(now))

    def _choose(self, now: float) -> None:
        chosen = self._own if self._own.zones else self._autopilot
        rally_points = tuple(dict.fromkeys(self._own.rally_points + self._autopilot.rally_points))
        union = chosen.union or self._settings.union
        before, self.zones = self.zones, replace(chosen, rally_points=rally_points, union=union)
        # An empty fence is published too, once it is known that there is none.
        was_known = self._known
        self._known = bool(chosen.zones) or self._given is not None or self._heard_autopilot
        if self.zones == before and was_known == self._known:
            return
        self._publish()
        if self.zones.zones and self.zones.zones != before.zones:
            source = "" if self._own.zones else " from the autopilot"
            self._announce(now, "fence_loaded", f"{summary(self.zones)}{source}", Level.OK)
            for warning in self.zones.warnings[:10]:
                self._announce(now, "fence_warning", warning, Level.WARN)
        elif before.zones and not self.zones.zones:
            self._announce(now, "fence_removed", "there is no fence any more", Level.ERROR)

    def _publish(self) -> None:
        zones = self.zones
        origin = self._origin or next((zone.origin for zone in zones.zones if zone.origin), None)
        if len(zones.zones) <= MOST_ZONES_WHOLE or not zones.on_globe:
            self._driver.publish(FENCE, zones)
        elif origin:
            self._driver.defer(
                partial(nearby, zones, origin, self._reach),
                partial(self._publish_part, zones, self._origin, self._reach),
            )

    def _publish_part(
        self, whole: ZoneSet, origin: Origin | None, reach: float, _now: float, part: ZoneSet
    ) -> None:
        if whole is self.zones and (origin, reach) == (self._origin, self._reach):
            self._driver.publish(FENCE, part)


def summary(zones: ZoneSet) -> str:
    inclusions = sum(zone.kind is Kind.INCLUSION for zone in zones.zones)
    return f"a fence of {inclusions} inclusion and {len(zones.zones) - inclusions} exclusion zones"
