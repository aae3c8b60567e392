"""Listens to everything, and orders one action."""

import math
from functools import partial

from geofence_guard.failsafe.abilities import refuse_missing_actions
from geofence_guard.failsafe.arbiter import Arbiter
from geofence_guard.failsafe.settings import FailsafeSettings
from geofence_guard.failsafe.situation import Ways
from geofence_guard.failsafe.watch import Watch
from geofence_guard.guard.fence_feed import FenceFeed
from geofence_guard.guard.way_home import WayHome
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.wiring.sensor_topics import SENSOR_STATUS
from geofence_guard.world.actions import Memory, Order
from geofence_guard.world.events import Health, Level
from geofence_guard.world.reports import NodeReport
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Site
from geofence_guard.world.state import Heartbeat, VehicleState

REPEAT = 0.2
CATCH_UP = 0.3
"""Seconds to listen before judging, at the start and after this node itself has stalled."""


class FailsafeSupervisor(Component):
    name = "failsafe_supervisor"
    period = 0.05
    outputs = (topics.ORDER, topics.MEMORY)

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        refuse_missing_actions(parameters)
        settings = parameters[FailsafeSettings]
        self._watch, self._arbiter = Watch(settings), Arbiter(settings.failsafe)
        self._way_home = WayHome(driver, parameters, FenceFeed(driver, parameters))
        self._memory = Memory()
        self._sent = Order()
        self._judge_from = math.inf
        self._last_tick = math.inf
        self._repeat_due = -math.inf
        self._judging = False
        driver.subscribe(topics.VEHICLE, self._on_vehicle)
        driver.subscribe(topics.ODOM, self._watch.hear_motion)
        driver.subscribe(topics.BATTERY, self._watch.hear_battery)
        driver.subscribe(topics.HEARTBEAT, self._on_heartbeat)
        driver.subscribe(topics.HEALTH, self._on_health)
        driver.subscribe(topics.SITE, self._on_site)
        driver.subscribe(topics.MEMORY, self._on_memory)
        driver.subscribe(topics.FENCE_STATUS, partial(self._store, "fence"))
        driver.subscribe(topics.LEAK_STATUS, partial(self._store, "leak"))
        driver.subscribe(topics.MONITOR_STATUS, partial(self._store, "monitor"))
        driver.subscribe(SENSOR_STATUS, partial(self._store, "sensors"))

    def configure(self, parameters: Parameters) -> None:
        refuse_missing_actions(parameters)
        self._way_home.configure(parameters)
        super().configure(parameters)
        self._watch.settings = parameters[FailsafeSettings]
        self._arbiter.policy = self._watch.settings.failsafe

    def tick(self, now: float) -> None:
        if now - self._last_tick > CATCH_UP:
            self._judge_from = max(self._judge_from, now + CATCH_UP)
        self._last_tick = now
        if now < self._judge_from:
            return
        self._judging = True
        self._watch.ways = self._ways(now)
        situation = self._watch.situation(now)
        for notice in self._arbiter.update(now, situation):
            self.announce(now, *notice)
        order = self._arbiter.order
        if order != self._sent or now >= self._repeat_due:
            self._sent, self._repeat_due = order, now + REPEAT - self.period / 2
            self._remember(now)
            self.driver.publish(topics.ORDER, order)

    def health(self, now: float) -> Health:
        if not self._judging:
            return Health(Level.WARN, "waiting for a vehicle")
        policy, episodes = self._arbiter.policy, self._arbiter.episodes
        troubles = [
            Health(Level.ERROR if episodes.acting(cause, policy) else Level.WARN, each.fault.detail)
            for cause, each in episodes.open.items()
        ]
        if action := self._arbiter.order.action:
            troubles.append(Health(Level.ERROR, f"{action.value} for {self._arbiter.order.cause}"))
        if self._watch.settings.autopilot_returns_straight and not self._watch.ways.direct_open:
            troubles.append(Health(Level.WARN, "the autopilot's failsafe would fly a blocked line"))
        problem = self._way_home.problem
        unknown = f"; the way home is not checked: {problem}" if problem else ""
        return Health.worst(troubles, otherwise=f"no fault{unknown}")

    def _ways(self, now: float) -> Ways:
        if motion := self._watch.position.trusted:
            self._way_home.update(now, motion, self._watch.battery_level)
        if (answer := self._way_home.answer) is None:
            # A line that was blocked has not opened just because nothing is known of it now.
            return Ways() if self._watch.ways.direct_open else self._watch.ways
        if answer.direct_open and self._watch.sees_return_blocked(now):
            # The planner flies it, and so goes round what it has seen.
            reasons = ("rth_obstacle_clearance",)
            answer = answer._replace(direct_open=False, reasons=reasons, detour=answer.direct)
        ahead = "rth_energy" if answer.short_of_energy else "no way will be clear"
        why = ", ".join(answer.reasons) or ahead
        ways = Ways(answer.direct_open, answer.detour, answer.divert, answer.closing_in, why)
        return ways._replace(known=True, divert_name=answer.divert_name)

    def _remember(self, now: float) -> None:
        serial = self._memory.serial
        memory = self._arbiter.memory()._replace(
            serial=serial, heard=tuple(sorted(self._watch.heard)), gcs_lost=self._watch.gcs_lost
        )
        if memory != self._memory:
            self._memory = memory._replace(serial=max(serial + 1, int(now * 1000)))
            self.driver.publish(topics.MEMORY, self._memory)

    def _on_memory(self, now: float, memory: Memory) -> None:
        if not self._judging and memory.serial > self._memory.serial:
            self._memory = memory
            self._arbiter.recall(now, memory)
            self._watch.recall(now + CATCH_UP, memory.heard, memory.gcs_lost)

    def _on_vehicle(self, now: float, vehicle: VehicleState) -> None:
        if vehicle.connected:
            self._judge_from = min(self._judge_from, now + CATCH_UP)
        self._watch.hear_vehicle(now, vehicle)

    def _on_heartbeat(self, now: float, sender: Heartbeat) -> None:
        self._watch.ground_link.last_beats[sender] = now

    def _on_health(self, now: float, report: NodeReport) -> None:
        self._watch.heard[report.node] = now

    def _on_site(self, _now: float, site: Site) -> None:
        self._watch.home_up = site.home[2] if site.home else 0.0

    def _store(self, name: str, _now: float, report: object) -> None:
        setattr(self._watch, name, report)
