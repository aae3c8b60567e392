"""The leak_debounce node, which finds its probes on the ROS graph and on the companion's pins."""

import re
import threading
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from geofence_guard.guard.leak_debounce import LeakDebounce
from geofence_guard.leak.settings import LeakSettings
from geofence_guard.nodes.gpio import Pins
from geofence_guard.nodes.shell import Shell, run
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component
from geofence_guard.wiring.topic import Topic

RAW = re.compile(r"leak/(\w+)/raw")
ECHO_PERIOD = 0.1


class LeakShell(Shell):
    """One name cannot be subscribed to with two types, so a probe's publisher decides which."""

    component: LeakDebounce

    def __init__(self, node: Node, kind: type[Component]) -> None:
        self._awaited: dict[str, Callable[[float, Any], None]] = {}
        self._echoed: dict[str, tuple[float, bool]] = {}
        super().__init__(node, kind)
        if pins := self.component.parameters[LeakSettings].pins:
            self._awaited = {k: v for k, v in self._awaited.items() if k not in pins}
            sample = Pins(pins).sample_forever
            threading.Thread(target=sample, args=(self._on_pin,), daemon=True).start()

    def subscribe(self, topic: Topic[Any], receive: Callable[[float, Any], None]) -> None:
        if match := RAW.fullmatch(topic.name):
            self._awaited[match[1]] = receive
        else:
            super().subscribe(topic, receive)

    def each_second(self, now: float) -> None:
        super().each_second(now)
        prefix = self.node.get_namespace().rstrip("/") + "/"
        for name, types in self.node.get_topic_names_and_types():
            if match := RAW.fullmatch(name.removeprefix(prefix)):
                self.component.watch(match[1])
                if receive := self._awaited.pop(match[1], None):
                    analog = "std_msgs/msg/Float32" in types
                    super().subscribe(topics.leak_raw(match[1], analog=analog), receive)

    def _on_pin(self, high: bool, probe: str) -> None:
        self.call(self._take_pin, high, probe)

    def _take_pin(self, now: float, high: bool, probe: str) -> None:
        self.component.sample(now, high, probe)
        # On a topic too, for people and for bags.
        due, level = self._echoed.get(probe, (now, high))
        if now >= due or high != level:
            self._echoed[probe] = (now + ECHO_PERIOD, high)
            self.publish(topics.leak_raw(probe), high)


def main() -> None:
    run(LeakDebounce, LeakShell)


if __name__ == "__main__":
    main()
