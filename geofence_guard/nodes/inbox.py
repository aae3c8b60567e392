"""Takes messages straight from a wait set.

rclpy's executor rebuilds its wait set in Python for every message, at a cost that grows with each
topic and service. On the path from a setpoint to its safe setpoint, that is most of the delay.
"""

from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile

from geofence_guard.wiring.topic import Message


class _NotForExecutors(CallbackGroup):  # type: ignore[misc]
    def can_execute(self, _entity: object) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._group = _NotForExecutors()
        self._subscriptions: dict[int, Any] = {}
        # A wait set may not be empty.
        self._filler = rclpy_implementation.GuardCondition(node.context.handle)
        self._wait_set: Any = None
        self._waited_on: list[Any] = []

    def add(
        self,
        kind: type,
        name: str,
        qos: QoSProfile,
        receive: Callable[[Message], None],
        *,
        raw: bool = False,
    ) -> None:
        each = self._node.create_subscription(
            kind, name, receive, qos, callback_group=self._group, raw=raw
        )
        self._subscriptions[each.handle.pointer] = each

    def change(self, full_name: str, qos: QoSProfile) -> None:
        """Subscribe to a topic afresh."""
        for pointer, old in list(self._subscriptions.items()):
            if old.topic_name == full_name:
                del self._subscriptions[pointer]
                self._wait_set = None
                self._node.destroy_subscription(old)
                self.add(old.msg_type, old.topic, qos, old.callback, raw=old.raw)

    def deliver(self, timeout: float) -> None:
        """Take one message from each topic that has any, so that a flood starves no other."""
        if self._wait_set is None or len(self._waited_on) != len(self._subscriptions):
            self._waited_on = [each.handle for each in list(self._subscriptions.values())]
            self._wait_set = rclpy_implementation.WaitSet(
                len(self._waited_on), 1, 0, 0, 0, 0, self._node.context.handle
            )
        wait_set = self._wait_set
        wait_set.clear_entities()
        wait_set.add_guard_condition(self._filler)
        for handle in self._waited_on:
            wait_set.add_subscription(handle)
        wait_set.wait(int(max(timeout, 0.0) * 1e9))
        for pointer in wait_set.get_ready_entities("subscription"):
            subscription = self._subscriptions[pointer]
            if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
                subscription.callback(taken[0])
