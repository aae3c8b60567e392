"""The mavros_bridge node."""

import time
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.task import Future
from std_srvs.srv import Trigger

from geofence_guard.autopilot.mavros_topics import MavrosTopics
from geofence_guard.autopilot.services import Call, Nested
from geofence_guard.autopilot.settings import BridgeSettings
from geofence_guard.guard.mavros_bridge import MavrosBridge
from geofence_guard.guard.mavros_missing import MissingMavros
from geofence_guard.guard.mavros_port import Answered, Reply
from geofence_guard.nodes.driver import message_class
from geofence_guard.nodes.shell import Shell, run
from geofence_guard.wiring.component import Component
from geofence_guard.wiring.topic import Message, Topic

# A heartbeat must not be lost among the thousand frames of a parameter download.
EVERY_FRAME = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)


def _build(kind: Any, fields: Mapping[str, Any]) -> Message:
    def built(value: Any) -> Any:
        if isinstance(value, Nested):
            return _build(message_class(value.type), value.fields)
        return list(map(built, value)) if isinstance(value, list) else value

    return kind(**{name: built(value) for name, value in fields.items()})


class BridgeShell(Shell):
    """A MavrosPort."""

    def __init__(self, node: Node, kind: type[Component]) -> None:
        self._group = ReentrantCallbackGroup()
        self._clients: dict[str, Any] = {}
        self._pending: dict[Future, tuple[float, Any, Answered]] = {}
        self._slow_services: dict[str, Callable[[float, Reply], None]] = {}
        super().__init__(node, kind)
        self._mavros = MavrosTopics(self.component.parameters[BridgeSettings])
        for topic in self._mavros.sent:
            self.advertise(topic)

    def forget(self) -> None:
        super().forget()
        self._pending.clear()

    def hearing(self, topic: Topic[Any]) -> QoSProfile:
        return EVERY_FRAME if topic.name.endswith("/mavlink_source") else super().hearing(topic)

    def request(self, call: Call, answered: Answered) -> bool:
        service, name = message_class(call.type), self._mavros.prefix + call.name
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service, name, callback_group=self._group)
        client = self._clients[name]
        if not client.service_is_ready():
            return False
        future = client.call_async(_build(service.Request, call.fields))
        self._pending[future] = (time.monotonic() + call.timeout, client, answered)
        future.add_done_callback(lambda done: self.call(self._finish, done, done.result()))
        return True

    def each_second(self, now: float) -> None:
        super().each_second(now)
        for future, (deadline, client, _) in list(self._pending.items()):
            if time.monotonic() > deadline or not client.service_is_ready():
                client.remove_pending_request(future)
                self._finish(now, future, None)

    def _finish(self, now: float, future: Future, response: Message | None) -> None:
        if pending := self._pending.pop(future, None):
            pending[2](now, response)

    def offer_slow(self, name: str, serve: Callable[[float, Reply], None]) -> None:
        async def answer(_request: Message, response: Message) -> Message:
            outcome = Future(executor=self.executor)

            def reply(success: bool, message: str) -> None:
                outcome.set_result((success, message))
                self.executor.wake()

            self.call(self._slow_services[name], reply)
            response.success, response.message = await outcome
            return response

        if name not in self._slow_services:
            self.node.create_service(Trigger, name, answer, callback_group=self._group)
        self._slow_services[name] = serve

    def other_publishers(self, topic: str) -> list[str]:
        ours = self.node.get_fully_qualified_name()
        names = (
            f"{each.node_namespace.rstrip('/')}/{each.node_name}"
            for each in self.node.get_publishers_info_by_topic(topic)
        )
        return [name for name in names if name != ours and "_NODE_NAME_UNKNOWN_" not in name]

    def topics_of_type(self, message_type: str) -> list[str]:
        known = self.node.get_topic_names_and_types()
        return [name for name, message_types in known if message_type in message_types]

    def has_subscriber(self, topic: str) -> bool:
        return bool(self.node.count_subscribers(topic))


def main() -> None:
    if find_spec("mavros_msgs") and find_spec("geographic_msgs"):
        run(MavrosBridge, BridgeShell)
    else:
        run(MissingMavros)


if __name__ == "__main__":
    main()
