"""A node's logic, which runs the same live, in a simulation and over a bag."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, Protocol, TypeVar

from geofence_guard.errors import InputError
from geofence_guard.wiring import topics
from geofence_guard.wiring.topic import Topic
from geofence_guard.world.events import Event, Health, Level
from geofence_guard.world.reports import NodeReport
from geofence_guard.world.settings import Parameters

T = TypeVar("T")

HEALTH_PERIOD = 0.25


class Driver(Protocol):
    """All that a component can do to the outside."""

    def subscribe(self, topic: Topic[T], receive: Callable[[float, T], None]) -> None:
        """Have `receive(now, value)` called for each value."""

    def publish(self, topic: Topic[T], value: T) -> None: ...

    def offer(self, name: str, serve: Callable[[float], str]) -> None:
        """Offer a Trigger service. `serve(now)` gives the answer, or raises InputError."""

    def offer_switch(self, name: str, serve: Callable[[float, bool], str]) -> None:
        """Offer a SetBool service."""

    def defer(self, job: Callable[[], T], done: Callable[[float, T], None]) -> None:
        """Run slow work without holding up the node. `job` must not touch the component."""

    def aside(self, job: Callable[[], T]) -> T:
        """In a service or `configure`: wait for slow work, while the node carries on."""

    def utc(self) -> float | None:
        """The date as Unix time, if there is one. `now` is steady, and says nothing of the date."""


class Component:
    """Subscribes in `__init__`, and is then called with the time: on each input, and each tick."""

    name: ClassVar[str]
    period: ClassVar[float]
    """Seconds between ticks."""
    outputs: ClassVar[tuple[Topic[Any], ...]] = ()
    """Advertised at the start, so that the first message on each is not lost."""

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        self.driver, self.parameters = driver, parameters
        self._health_due = -math.inf
        driver.subscribe(topics.LIMITS, self._on_limits)

    def tick(self, now: float) -> None:
        raise NotImplementedError

    def health(self, now: float) -> Health:
        raise NotImplementedError

    def configure(self, parameters: Parameters) -> None:
        """Take changed parameters whole, or raise InputError and take none."""
        self.parameters = parameters

    def step(self, now: float) -> None:
        """What a driver calls every `period`."""
        self.tick(now)
        if now >= self._health_due:
            self._health_due = now + HEALTH_PERIOD - self.period / 2
            self.driver.publish(topics.HEALTH, NodeReport(self.name, *self.health(now)))

    def announce(self, now: float, kind: str, message: str, level: Level = Level.OK) -> None:
        """Publish an event. The pilot sees those above OK on the ground station."""
        self.driver.publish(topics.EVENTS, Event(now, self.name, kind, message, level))
        if level:
            self._health_due = now

    def _on_limits(self, now: float, limits: dict[str, Any]) -> None:
        try:
            self.configure(self.parameters.with_reported(limits))
        except InputError as error:
            self.announce(now, "limits_refused", f"autopilot limits not used: {error}", Level.ERROR)
