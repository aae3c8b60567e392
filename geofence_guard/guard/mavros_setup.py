"""Publishes the autopilot's fence and limits, as its lists and parameters change."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from geofence_guard.autopilot import limits, own_fence, readiness
from geofence_guard.autopilot.fence_items import zones_from_items
from geofence_guard.autopilot.items import Item
from geofence_guard.autopilot.mavros_topics import MavrosTopics
from geofence_guard.autopilot.modes import ModeTable
from geofence_guard.autopilot.services import parameter_value, read_items
from geofence_guard.errors import InputError
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE
from geofence_guard.wiring.topic import Message, Topic
from geofence_guard.world.events import Level
from geofence_guard.world.site import Site
from geofence_guard.world.zones import ZoneSet

WANTED = limits.NAMES | own_fence.NAMES | readiness.NAMES
"""The autopilot's parameters that the guard reads."""
SETTLING = 0.3
"""Parameters arrive one by one, and half of a change is not to be acted on."""


class AutopilotSetup:
    def __init__(
        self, owner: Component, mavros: MavrosTopics, latch: Callable[[Topic[Any], object], None]
    ) -> None:
        self.values: dict[str, float] = {}
        self.fence = ZoneSet()
        self.problem = ""
        self.withheld = False
        """While set, nothing is published."""
        self._owner, self._latch = owner, latch
        self._fence_items: tuple[Item, ...] | None = None
        self._rally_items: tuple[Item, ...] = ()
        self._uploaded: ZoneSet | None = None
        self._published_for: object = None
        self._version = 0
        self._settled_at = -math.inf
        owner.driver.subscribe(mavros.fence, self._on_fence)
        owner.driver.subscribe(mavros.rally, self._on_rally)
        owner.driver.subscribe(mavros.parameter, self._on_parameter)

    def take(self, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            if not (name in WANTED and isinstance(value, int | float) and math.isfinite(value)):
                continue
            if value != self.values.get(name):
                self.values[name] = float(value)
                self._version += 1

    def publish(self, now: float, table: ModeTable | None, site: Site) -> None:
        """`table` is None while the kind of autopilot is only a guess."""
        inputs = (self._version, table, site)
        if inputs == self._published_for or now < self._settled_at or self.withheld:
            return
        self._published_for = inputs
        if table:
            self._latch(topics.LIMITS, limits.read_limits(table, self.values))
        self.fence = own_fence.own_fence(self._uploaded or ZoneSet(), self.values, site)
        if self._uploaded is not None or self.fence.zones:
            self._latch(AUTOPILOT_FENCE, self.fence)

    def _on_parameter(self, now: float, message: Message) -> None:
        version = self._version
        self.take({message.param_id: parameter_value(message.value)})
        if self._version != version:
            self._settled_at = now + SETTLING

    def _on_fence(self, now: float, message: Message) -> None:
        if (items := read_items(message)) != self._fence_items:
            self._fence_items = items
            self._read(now)

    def _on_rally(self, now: float, message: Message) -> None:
        if (items := read_items(message)) != self._rally_items:
            self._rally_items = items
            self._read(now)

    def _read(self, now: float) -> None:
        before = self.problem
        try:
            self._uploaded = zones_from_items((self._fence_items or ()) + self._rally_items)
        except InputError as error:
            self.problem = f"the autopilot's new fence is not used: {error}"
            if self.problem != before:
                self._owner.announce(now, "fence_refused", self.problem, Level.ERROR)
        else:
            self.problem = ""
            self._version += 1
