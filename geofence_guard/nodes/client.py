"""Talks to running nodes, in the guard's own types."""

import os
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from geofence_guard.nodes.driver import RosDriver, message_class
from geofence_guard.nodes.names import NAMESPACE
from geofence_guard.wiring.topic import Message, Topic

T = TypeVar("T")


class Client(RosDriver):
    """A context manager, on loopback. Messages arrive only during `poll` and `wait_for`."""

    def __init__(self, domain: int, namespace: str = NAMESPACE) -> None:
        os.environ |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
        context = rclpy.Context()
        rclpy.init(
            args=["--ros-args", "--disable-external-lib-logs"],
            context=context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        super().__init__(
            Node("client", context=context, namespace=namespace, start_parameter_services=False)
        )
        self.open_services()

    def collect(self, topic: Topic[T]) -> list[T]:
        """A list that grows with each value on a topic."""
        values: list[T] = []
        self.subscribe(topic, lambda _now, value: values.append(value))
        return values

    def wait_for(
        self,
        condition: Callable[[], object],
        timeout: float,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> bool:
        """Whether `condition` came true in time. `meanwhile` runs twenty times a second."""
        due = time.monotonic()
        deadline = due + timeout
        while not condition():
            now = time.monotonic()
            if now > deadline:
                return False
            if now >= due:
                due = now + 0.05
                meanwhile()
            self.poll(due - now)
        return True

    def request(
        self, name: str, kind: str = "std_srvs/srv/Trigger", timeout: float = 20.0, **fields: Any
    ) -> Message:
        """Call a service and return its response."""
        service = message_class(kind)
        client = self.node.create_client(service, name)
        if self.wait_for(client.service_is_ready, timeout):
            answer = client.call_async(service.Request(**fields))
            if self.wait_for(answer.done, timeout):
                return answer.result()
        raise TimeoutError(f"no answer from {name}")

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_error: object) -> None:
        self.executor.shutdown()
        self.node.destroy_node()
        self.node.context.try_shutdown()
