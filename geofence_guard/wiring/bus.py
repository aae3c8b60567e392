"""Connects components in one process, on a clock that the caller moves."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any, TypeVar

from geofence_guard.wiring.component import Component
from geofence_guard.wiring.topic import Delivery, Topic

T = TypeVar("T")
C = TypeVar("C", bound=Component)
Receiver = Callable[[float, Any], None]


class Bus:
    """The driver of `simulate` and `replay`. Delivery is instant and in order of publication."""

    def __init__(self, now: float = 0.0, epoch: float | None = None) -> None:
        """`epoch` is the Unix time at which `now` is 0."""
        self.now = now
        self.services: dict[str, Callable[..., str]] = {}
        self._epoch = epoch
        self._receivers: dict[str, list[Receiver]] = defaultdict(list)
        self._taps: list[Callable[[float, Topic[Any], Any], None]] = []
        self._latched: dict[str, Any] = {}
        self._pending: deque[tuple[Receiver, Any]] = deque()
        self._ticks: list[tuple[float, int, Component]] = []

    def add(self, component: C) -> C:
        """Start ticking a component that was built on this bus."""
        first: tuple[float, int, Component] = (self.now, len(self._ticks), component)
        heapq.heappush(self._ticks, first)
        return component

    def tap(self, watch: Callable[[float, Topic[Any], Any], None]) -> None:
        """Have `watch(now, topic, value)` called for everything published."""
        self._taps.append(watch)

    def advance(self, until: float) -> None:
        """Deliver what is pending, then run every tick that is due up to `until`."""
        self._deliver()
        ticks = self._ticks
        while ticks and ticks[0][0] <= until:
            self.now, order, component = ticks[0]
            # Rounding keeps ticks of different periods in step over hours.
            heapq.heapreplace(ticks, (round(self.now + component.period, 6), order, component))
            component.step(self.now)
            self._deliver()
        self.now = max(self.now, until)

    def subscribe(self, topic: Topic[T], receive: Callable[[float, T], None]) -> None:
        self._receivers[topic.name].append(receive)
        if topic.name in self._latched:
            self._pending.append((receive, self._latched[topic.name]))

    def publish(self, topic: Topic[T], value: T) -> None:
        if topic.delivery is Delivery.LATCHED:
            self._latched[topic.name] = value
        for watch in self._taps:
            watch(self.now, topic, value)
        for receive in self._receivers[topic.name]:
            self._pending.append((receive, value))

    def offer(self, name: str, serve: Callable[[float], str]) -> None:
        self.services[name] = serve

    def offer_switch(self, name: str, serve: Callable[[float, bool], str]) -> None:
        self.services[name] = serve

    def defer(self, job: Callable[[], T], done: Callable[[float, T], None]) -> None:
        self._pending.append((done, job()))

    def aside(self, job: Callable[[], T]) -> T:
        return job()

    def utc(self) -> float | None:
        return None if self._epoch is None else self._epoch + self.now

    def _deliver(self) -> None:
        pending = self._pending
        while pending:
            receive, value = pending.popleft()
            receive(self.now, value)
