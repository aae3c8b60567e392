"""Publishes the one active fence, and says where the vehicle stands against it."""

from dataclasses import replace

from geofence_guard.formats.fences import read_fences
from geofence_guard.guard.fence_feed import FenceFeed
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE, FENCE
from geofence_guard.world.events import Health, Level
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.reports import FenceReport
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import Motion
from geofence_guard.world.zones import ZoneSet


class FenceChecker(Component):
    name = "fence_checker"
    period = 0.1
    outputs = (FENCE, topics.FENCE_STATUS)

    def __init__(
        self, driver: Driver, parameters: Parameters, zones: ZoneSet | None = None
    ) -> None:
        super().__init__(driver, parameters)
        settings = parameters[FenceSettings]
        self._feed = FenceFeed(driver, parameters)
        self._report = FenceReport("unknown")
        zones = zones or read_fences(settings.fence, settings.keep_in, settings.keep_out)
        if zones.zones:
            driver.publish(FENCE, replace(zones, union=zones.union or settings.union))
        else:
            driver.subscribe(AUTOPILOT_FENCE, lambda _now, zones: driver.publish(FENCE, zones))
        driver.subscribe(topics.ODOM, self._on_odom)

    def _on_odom(self, now: float, motion: Motion) -> None:
        if (fence := self._feed.at(now)) is None:
            return
        clearance = fence.clearance(motion.position)
        status = clearance.status(self.parameters[FenceSettings].margin).value
        before, self._report = self._report, FenceReport(status, *clearance)
        if status != before.status:
            self.tick(now)
            if status == "breach":
                self.announce(now, "breach", f"breach of {clearance.zone}", Level.ERROR)

    def tick(self, now: float) -> None:
        self.driver.publish(topics.FENCE_STATUS, self._report)

    def health(self, now: float) -> Health:
        return Health(Level.ERROR if self._feed.problem else Level.OK, self._feed.problem)
