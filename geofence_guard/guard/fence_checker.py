"""Publishes the one active fence, and says where the vehicle stands against it."""

import math
from functools import partial

from geofence_guard.errors import InputError
from geofence_guard.guard.fence_drawing import wireframes
from geofence_guard.guard.fence_feed import NO_ORIGIN, FenceFeed
from geofence_guard.guard.fence_source import FenceSource
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.wiring.fence_topics import FENCE, FENCE_DISTANCE, TIME_TO_BREACH
from geofence_guard.wiring.markers import FENCE_MARKERS, Wireframe
from geofence_guard.world.datum_watch import DatumWatch
from geofence_guard.world.events import Health, Level
from geofence_guard.world.fence import Fence, Status
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.fence_watch import UNKNOWN, FenceWatch
from geofence_guard.world.placing import refuse_swapped
from geofence_guard.world.reports import FenceReport
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Site
from geofence_guard.world.state import Motion, VehicleState
from geofence_guard.world.zones import Kind, ZoneSet

STALE_AFTER = 1.0
HORIZON = 60.0
"""Seconds ahead that a breach, or a zone that is about to open, is looked for."""


class FenceChecker(Component):
    name = "fence_checker"
    period = 0.2
    outputs = (FENCE, topics.FENCE_STATUS, FENCE_DISTANCE, TIME_TO_BREACH, FENCE_MARKERS)

    def __init__(
        self, driver: Driver, parameters: Parameters, zones: ZoneSet | None = None
    ) -> None:
        """`zones` stands in for the fence files. Raises InputError for a bad fence."""
        super().__init__(driver, parameters)
        self._margin = parameters[FenceSettings].margin
        self._feed = FenceFeed(driver, parameters)
        self._source = FenceSource(driver, self.announce, parameters[FenceSettings], zones)
        self._watch = FenceWatch()
        self._vehicle = VehicleState()
        self._motion: Motion | None = None
        self._heard = -math.inf
        self._report = FenceReport(Status.UNKNOWN.value)
        self._datums = DatumWatch()
        self._start_judged = False
        self._drawn: Fence | None = None
        self._closing = self._swapped = ""
        driver.subscribe(topics.ODOM, self._on_odom)
        driver.subscribe(topics.VEHICLE, self._on_vehicle)
        driver.subscribe(topics.SITE, self._on_site)
        driver.offer("reload_fence", self._source.reload)

    def configure(self, parameters: Parameters) -> None:
        self._source.configure(parameters[FenceSettings])
        self._margin = parameters[FenceSettings].margin
        super().configure(parameters)

    def in_force(self, now: float) -> Fence | None:
        """With the zones that are active, and with no floor while the vehicle may pass it."""
        fence = self._feed.at(now)
        return fence and self._watch.binding(fence)

    def _on_vehicle(self, _now: float, vehicle: VehicleState) -> None:
        self._vehicle = vehicle

    def _on_site(self, now: float, site: Site) -> None:
        self._source.locate(site.origin)
        if change := self._datums.observe(site):
            level = Level.WARN if self._vehicle.armed else Level.OK
            self.announce(now, "datum_changed", change, level)

    def _on_odom(self, now: float, motion: Motion) -> None:
        self._motion, self._heard = motion, now
        if (fence := self._feed.at(now)) is None:
            return
        entered = self._watch.observe(fence, motion, self._vehicle)
        for name in entered:
            self.announce(now, "breach", _breach_text(fence, name, motion), Level.ERROR)
        if entered or self._watch.clearance.status(self._margin).value != self._report.status:
            self._publish_status(now, fence)

    def tick(self, now: float) -> None:
        if (fence := self._feed.at(now)) is None:
            self._watch.clearance = UNKNOWN
        self._publish_status(now, fence)
        self.driver.publish(FENCE_DISTANCE, self._report.distance)
        self.driver.publish(TIME_TO_BREACH, self._report.time_to_breach)
        if fence is not self._drawn:
            self._drawn = fence
            self.driver.defer(partial(_look_over, fence), partial(self._show, fence))
        if fence and self._motion and now - self._heard <= STALE_AFTER:
            self._source.follow(self._motion.position)
            self._warn_of_closing(now, fence, self._motion)
        self._warn_at_arming(now)

    def _publish_status(self, now: float, fence: Fence | None) -> None:
        motion = self._motion if now - self._heard <= STALE_AFTER else None
        clearance = self._watch.clearance if fence and motion else UNKNOWN
        left = 0.0 if clearance.distance < 0 else math.inf
        if fence and motion and 0 <= clearance.distance < HORIZON * math.hypot(*motion.velocity):
            left = self._watch.binding(fence).time_to_breach(
                motion.position, motion.velocity, HORIZON
            )
        self._report = FenceReport(clearance.status(self._margin).value, *clearance, left)
        self.driver.publish(topics.FENCE_STATUS, self._report)

    def _show(
        self, fence: Fence | None, _now: float, seen: tuple[tuple[Wireframe, ...], str]
    ) -> None:
        if fence is self._drawn:
            frames, self._swapped = seen
            self.driver.publish(FENCE_MARKERS, frames)

    def _warn_at_arming(self, now: float) -> None:
        _, distance, zone, _ = self._report
        if not self._vehicle.armed:
            self._start_judged = False
        elif not self._start_judged and not math.isnan(distance):
            self._start_judged = True
            if self._report.status == Status.MARGIN.value:
                text = f"armed {distance:.1f} m from '{zone}', inside the {self._margin:g} m margin"
                self.announce(now, "armed_in_margin", text, Level.WARN)

    def _warn_of_closing(self, now: float, fence: Fence, motion: Motion) -> None:
        soon = self._feed.at(now, HORIZON)
        closing = ""
        if soon and soon is not fence and self._report.distance >= 0:
            distance, zone = self._watch.binding(soon).clearance(motion.position)
            closing = zone if distance < 0 else ""
        if closing and closing != self._closing:
            text = f"'{closing}' forbids this place within {HORIZON:.0f} s"
            self.announce(now, "zone_activating", text, Level.WARN)
        self._closing = closing

    def health(self, now: float) -> Health:
        fence, report = self._feed.at(now), self._report
        if fence is None:
            return Health(Level.ERROR, self._source.refusal or self._why_no_fence())
        if self._swapped:
            return Health(Level.ERROR, self._swapped)
        if now - self._heard > STALE_AFTER:
            return Health(Level.ERROR, "odom has stopped" if self._motion else "waiting for odom")
        if math.isnan(report.distance) and report.zone:
            return Health(Level.ERROR, f"'{report.zone}' needs {fence.missing(report.zone)}")
        if math.isnan(report.distance):
            return Health(Level.WARN, "the position is not known, so the fence is not checked")
        standing = f"{report.status}, {report.distance:.0f} m from '{report.zone}'"
        standing = standing if report.zone else "no zone is active now"
        if caveat := self._source.refusal or self._caveat(fence):
            return Health(Level.WARN, f"{standing}; {caveat}")
        return Health(Level.WARN if report.distance < 0 or not report.zone else Level.OK, standing)

    def _why_no_fence(self) -> str:
        if not self._source.zones.zones:
            return "no fence: set the parameter `fence`, or upload one to the autopilot"
        return (
            NO_ORIGIN
            if self._feed.zones is None and self._feed.site.origin is None
            else self._feed.problem
        )

    def _caveat(self, fence: Fence) -> str:
        if self._feed.zones and self._feed.zones.encloses and not fence.source.encloses:
            return "no inclusion zone is active now, so nothing keeps the vehicle in"
        assumed = "no vehicle gave an origin, so odom is taken to count from the fence file's"
        return assumed if self._feed.origin_assumed else ""


def _look_over(fence: Fence | None) -> tuple[tuple[Wireframe, ...], str]:
    """The fence's drawing, and a complaint if its coordinates seem to be swapped."""
    try:
        if fence and fence.site.origin:
            refuse_swapped(fence.source, fence.site.origin, "the vehicle")
    except InputError as error:
        return (), str(error)
    return wireframes(fence) if fence else (), ""


def _breach_text(fence: Fence, name: str, motion: Motion) -> str:
    keep_in = any(zone.name == name and zone.kind is Kind.INCLUSION for zone in fence.source.zones)
    place = ", ".join(f"{each:.1f}" for each in motion.position)
    return f"{'left' if keep_in else 'entered'} '{name}', now at ({place})"
