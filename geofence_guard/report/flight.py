"""The record of a simulated or replayed flight."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Driver
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.events import Event
from geofence_guard.world.fence import Fence
from geofence_guard.world.fence_watch import distances_in_turn
from geofence_guard.world.site import Floats
from geofence_guard.world.vectors import Vec

FINDINGS = ("breach", "collision")
"""The kinds of event that fail a flight."""


class Sample(NamedTuple):
    t: float
    east: float
    north: float
    up: float


class Taken(NamedTuple):
    t: float
    action: Action
    cause: str


class Flight:
    """Collects events and actions from a driver. Its owner supplies the track and the fence."""

    def __init__(self, driver: Driver, start: float = 0.0) -> None:
        """Times count from `start`."""
        self.start = start
        self.track: list[Sample] = []
        self.speeds: list[float] = []
        """One for each sample of the track."""
        self.events: list[Event] = []
        self.actions: list[Taken] = []
        self.fence: Fence | None = None
        self.margin = 0.0
        self.notes: list[str] = []
        self._order = Order()
        self._in_force: list[Fence | None] = []
        driver.subscribe(topics.EVENTS, self._on_event)
        driver.subscribe(topics.ORDER, self._on_order)

    def add(self, now: float, position: Vec, velocity: Vec, fence: Fence | None = None) -> None:
        """Extend the track, unless the position is not finite. `fence` is the one in force."""
        if math.isfinite(sum(position)):
            self.track.append(Sample(self._time(now), *position))
            self.speeds.append(math.hypot(*velocity))
            self._in_force.append(fence)

    def distances(self) -> Floats:
        """From each sample to the fence then in force, or else to the flight's."""
        fences = (each or self.fence for each in self._in_force)
        return distances_in_turn(fences, np.reshape(self.track, (-1, 4))[:, 1:])

    def events_of(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]

    @property
    def passed(self) -> bool:
        return not self.events_of(*FINDINGS)

    def to_json(self) -> dict[str, Sequence[object]]:
        return {
            "track": [[t, round(x, 4), round(y, 4), round(z, 4)] for t, x, y, z in self.track],
            "events": [
                {"t": t, "source": source, "kind": kind, "message": message}
                for t, source, kind, message, _ in self.events
            ],
            "actions": [
                {"t": t, "action": action.value, "cause": cause}
                for t, action, cause in self.actions
            ],
        }

    def _time(self, now: float) -> float:
        return round(now - self.start, 3)

    def _on_event(self, _now: float, event: Event) -> None:
        self.events.append(event._replace(t=self._time(event.t)))

    def _on_order(self, now: float, order: Order) -> None:
        # An action counts as due even where the autopilot's own failsafe came first.
        if (action := order.action or order.withheld) and order[:2] != self._order[:2]:
            self.actions.append(Taken(self._time(now), action, order.cause))
        self._order = order
