"""Stands in for a supervisor that has fallen silent, since it cannot act on its own death."""

import math

from geofence_guard.failsafe.arbiter import Arbiter
from geofence_guard.failsafe.settings import FailsafeSettings
from geofence_guard.failsafe.situation import Fault, Situation
from geofence_guard.failsafe.watch import AT_REST, LATE
from geofence_guard.guard.fence_checker import FenceChecker
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Driver
from geofence_guard.world.actions import Order
from geofence_guard.world.events import Health, Level
from geofence_guard.world.reports import MonitorReport
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import Phase

RESTART = 1.5
"""Further seconds that the launch is given to bring the supervisor back."""
SILENT = "failsafe_supervisor is silent"


class FenceCheckerWithDeputy(FenceChecker):
    """Only live nodes die one at a time, so `simulate` and `replay` need no deputy."""

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        self._last_order, self._last_word = Order(), math.inf
        self._listened_until = math.inf
        self._deputy: Arbiter | None = None
        self._ordered: set[Order] = set()
        self._limited = False
        driver.subscribe(topics.ORDER, self._on_order)
        driver.subscribe(topics.MONITOR_STATUS, self._on_monitor)

    def tick(self, now: float) -> None:
        super().tick(now)
        # Time in which this node did not run is not the supervisor's silence.
        if now - self._listened_until > LATE:
            self._last_word += now - self._listened_until
        self._listened_until = now
        policy = self.parameters[FailsafeSettings].failsafe
        given_up = now - self._last_word > policy.node_loss.timeout + RESTART
        if given_up and self._last_order.action is None:
            self._deputy = self._deputy or Arbiter(policy)
            self._stand_in(now, self._deputy)

    def health(self, now: float) -> Health:
        if now - self._last_word > LATE - self.period:
            return Health(Level.ERROR, SILENT)
        return super().health(now)

    def _stand_in(self, now: float, deputy: Arbiter) -> None:
        vehicle = self._vehicle
        under_way = vehicle.connected and vehicle.phase not in (Phase.GROUND, Phase.UNKNOWN)
        at_rest = self._motion is None or math.hypot(*self._motion.velocity) < AT_REST
        faults = {"node_loss": Fault(SILENT)}
        situation = Situation(vehicle, faults, under_way, at_rest=at_rest, limited=self._limited)
        for notice in deputy.update(now, situation):
            self.announce(now, *notice)
        if (order := deputy.order).serial:
            self._ordered.add(order)
            self.driver.publish(topics.ORDER, order)

    def _on_monitor(self, _now: float, report: MonitorReport) -> None:
        self._limited = report.limiting

    def _on_order(self, now: float, order: Order) -> None:
        if order not in self._ordered:
            self._last_order, self._last_word, self._deputy = order, now, None
