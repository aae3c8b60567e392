"""Passes setpoints on, changed as little as it takes to stay inside the fence."""

import math
from functools import partial

from geofence_guard.bounding.limiter import FENCE, HEIGHT, NO_ROOM, UNLOCATED
from geofence_guard.bounding.monitor import Monitor
from geofence_guard.bounding.prediction import Prediction, name_at
from geofence_guard.bounding.survey import outline_of
from geofence_guard.bounding.tracker import PERIOD
from geofence_guard.guard.fence_feed import FenceFeed
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.wiring.sensor_topics import OBSTACLES, SENSOR_STATUS
from geofence_guard.world.actions import Order
from geofence_guard.world.events import Health, Level
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.obstacles import SensorReport
from geofence_guard.world.reports import Commander, MonitorReport
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Floats
from geofence_guard.world.state import Link, VehicleKind, VehicleState
from geofence_guard.world.vectors import Vec

REPORT_PERIOD = 0.4
EPISODE_GAP = 3.0
"""Seconds without a cause after which it is announced again."""
FENCE_WAIT = 3.0
"""Seconds after the start in which a fence that only fence_checker knows of may still come."""
FENCE_LOOKAHEAD = 15.0
"""Seconds before a timed zone begins from which it is kept out of."""
SENSOR_TIMEOUT = 2.0
SWITCH_HIGH = 1700
REMINDER = 30.0
NO_FENCE = "no fence: only speed is limited"
SWITCHED_OFF = "FENCE PROTECTION IS OFF"


class BoundingMonitor(Component):
    name = "bounding_monitor"
    period = PERIOD
    outputs = (*topics.SAFE, topics.MONITOR_STATUS)

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        self.monitor = Monitor(parameters)
        self._limiter, self._scene = self.monitor.limiter, self.monitor.scene
        self._prediction = Prediction(self._limiter)
        self._feed = FenceFeed(driver, parameters, outline_of)
        self._scene.fence_problem = self._feed.problem
        self._report, self._report_due = MonitorReport(), -math.inf
        self._predicted = ""
        self._last_seen: dict[str, float] = {}
        self._started = self._sensors_heard = self._reminder_due = math.inf
        self._switch_high, self._strength = False, 1.0
        for topic in topics.COMMANDS:
            driver.subscribe(topic, partial(self._on_command, Commander.STACK))
        driver.subscribe(topics.PLANNED, partial(self._on_command, Commander.PLANNER))
        driver.subscribe(topics.ODOM, self.monitor.tracker.observe)
        driver.subscribe(topics.VEHICLE, self._on_vehicle)
        driver.subscribe(topics.ORDER, self._on_order)
        driver.subscribe(topics.MISSION, self._on_mission)
        driver.subscribe(OBSTACLES, self._on_obstacles)
        driver.subscribe(SENSOR_STATUS, self._on_sensors)
        driver.offer_switch("enable", self._switch)

    def configure(self, parameters: Parameters) -> None:
        super().configure(parameters)
        self._limiter.configure(parameters)

    def tick(self, now: float) -> None:
        monitor = self.monitor
        self._update_fence(now)
        if now - self._sensors_heard > SENSOR_TIMEOUT:
            self._scene.blind = "no word from the obstacle sensors"
        if (safe := monitor.repeat(now)) is not None:
            self._send(now, safe)
        watching = monitor.enabled and not monitor.fault(now)
        self._predicted = self._prediction.breach(idle=monitor.idle) if watching else ""
        self._announce_changes(now)
        self._publish_report(now)

    def health(self, now: float) -> Health:
        monitor, limiter = self.monitor, self._limiter
        if not monitor.enabled:
            return Health(Level.WARN, SWITCHED_OFF)
        if fault := monitor.fault(now):
            return Health(Level.ERROR, f"stopping: {fault}")
        if monitor.stopped or self._scene.blind or monitor.cause in (UNLOCATED, NO_ROOM):
            return Health(Level.WARN, f"stopping: {self._scene.blind or monitor.cause}")
        if not limiter.space.fences:
            return Health(Level.WARN, NO_FENCE)
        if limiter.vehicle.vehicle is VehicleKind.PLANE:
            return Health(Level.WARN, "a plane cannot stop, so it is not held inside")
        if limiter.tracker.brakes.strength < 1:
            return Health(Level.WARN, self._weak_brakes())
        return Health(Level.OK, f"limited by {monitor.cause}" if monitor.cause else "ready")

    def _on_command(self, commander: Commander, now: float, setpoint: Setpoint) -> None:
        if self._scene.fence_problem:
            self._update_fence(now)
        if (safe := self.monitor.command(now, setpoint, commander)) is not None:
            self._send(now, safe)
            if commander is not self._report.commander:
                self._publish_report(now)

    def _send(self, now: float, safe: Setpoint) -> None:
        self.driver.publish(topics.safe_topic(safe), safe)
        cause, limiter = self.monitor.cause, self._limiter
        if cause and self._begins(now, cause):
            if self.monitor.stopped or cause in (UNLOCATED, NO_ROOM, self._scene.blind):
                self.announce(now, "intervention", f"stop: {cause}", Level.WARN)
            elif cause in (FENCE, HEIGHT):
                zone = name_at(limiter, limiter.touched)
                part = "the height limit" if cause == HEIGHT else "the edge"
                self.announce(now, "intervention", f"held back from {part} of {zone}")
            else:
                self.announce(now, "intervention", f"held to {cause}")
        if not limiter.space.fences and not cause and self._begins(now, NO_FENCE):
            self.announce(now, "unfenced", NO_FENCE, Level.WARN)

    def _begins(self, now: float, cause: str) -> bool:
        before = self._last_seen.get(cause, -math.inf)
        self._last_seen[cause] = now
        return now - before > EPISODE_GAP

    def _update_fence(self, now: float) -> None:
        feed, scene = self._feed, self._scene
        self._started = min(self._started, now)
        scene.fence, scene.fence_problem = feed.at(now, FENCE_LOOKAHEAD), ""
        if scene.fence is not None:
            return
        if feed.zones is None:
            files = self.parameters[FenceSettings]
            starting = now - self._started < FENCE_WAIT and not self._limiter.space.fences
            expected = bool(files.fence or files.keep_in or files.keep_out or starting)
        else:
            expected = bool(feed.zones.zones)
        scene.fence_problem = feed.problem if expected else ""

    def _announce_changes(self, now: float) -> None:
        strength = self._limiter.tracker.brakes.strength
        if strength < self._strength == 1:
            self.announce(now, "weak_braking", self._weak_brakes(), Level.WARN)
        self._strength = strength
        if not self.monitor.enabled and now >= self._reminder_due:
            self._reminder_due = now + REMINDER
            self.announce(now, "protection_off", SWITCHED_OFF, Level.WARN)

    def _weak_brakes(self) -> str:
        return (
            f"brakes at {self._limiter.tracker.brakes.strength:.0%} of the assumed: flying slower"
        )

    def _publish_report(self, now: float) -> None:
        monitor = self.monitor
        report = MonitorReport(
            monitor.commander,
            monitor.commander_silent,
            bool(monitor.cause),
            self._predicted,
            monitor.enabled,
        )
        if report != self._report or now >= self._report_due:
            self._report, self._report_due = report, now + REPORT_PERIOD
            self.driver.publish(topics.MONITOR_STATUS, report)

    def _on_vehicle(self, now: float, state: VehicleState) -> None:
        self.monitor.tell(state)
        channel = self._limiter.settings.override_channel
        # A receiver that has lost its link keeps repeating the last values.
        live = state.rc is Link.UP and state.connected and 0 < channel <= len(state.rc_channels)
        high = live and state.rc_channels[channel - 1] > SWITCH_HIGH
        if high != self._switch_high:
            self._switch_high = high
            self._switch(now, not high)

    def _switch(self, now: float, enabled: bool) -> str:
        text = "fence protection is on" if enabled else SWITCHED_OFF
        if enabled != self.monitor.enabled:
            self.monitor.enabled = enabled
            self._reminder_due = now + REMINDER
            self.announce(now, "protection_on" if enabled else "protection_off", text, Level.WARN)
            self._publish_report(now)
        return text

    def _on_order(self, _now: float, order: Order) -> None:
        self.monitor.planner_only = order.action is not None and bool(order.route)

    def _on_mission(self, _now: float, waypoints: tuple[Vec, ...]) -> None:
        self._prediction.mission = waypoints

    def _on_obstacles(self, _now: float, points: Floats) -> None:
        self._scene.obstacles = points if len(points) else None

    def _on_sensors(self, now: float, report: SensorReport) -> None:
        self._sensors_heard, self._scene.sight = now, report.sight
        self._scene.blind = f"silent sensor: {', '.join(report.silent)}" if report.silent else ""
