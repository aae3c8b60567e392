"""The guard's parameters as ROS parameters, kept the same on every node."""

import threading
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from geofence_guard.errors import InputError
from geofence_guard.guard.parameters import parameters
from geofence_guard.guard.vetting import vet
from geofence_guard.nodes.driver import RosDriver
from geofence_guard.wiring.component import Component
from geofence_guard.wiring.topic import Delivery, Topic, record
from geofence_guard.world.settings import Parameters

OF_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


class Changes(NamedTuple):
    serial: int
    values: dict  # type: ignore[type-arg]


CHANGES = Topic(
    "parameter_changes", record(Changes), Delivery.LATCHED, "Parameters changed since the launch."
)


def declare(node: Node) -> Parameters:
    """Declare them all, and return what the node was started with."""
    given = {name: each.value for name, each in node._parameter_overrides.items()}
    start = parameters({name: given[name] for name in given if not name.startswith(OF_ROS)})
    node.declare_parameters(
        "",
        [
            (
                name,
                _for_ros(start.chosen.get(name, each.default)),
                ParameterDescriptor(
                    description=each.doc, dynamic_typing=True, read_only=each.fixed
                ),
            )
            for name, each in start.declared.items()
        ],
        ignore_override=True,
    )
    return start


def _for_ros(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_for_ros(each) for each in value] or [""]
    return value.value if isinstance(value, Enum) else value


class LiveParameters:
    """A change made on one node reaches the others, and any that restart later."""

    def __init__(self, driver: RosDriver, component: Callable[[], Component]) -> None:
        self._driver, self._component = driver, component
        self._changes = Changes(0, {})
        self._following: threading.Thread | None = None
        driver.node.add_on_set_parameters_callback(self._on_set)

    def follow(self, _now: float, changes: Changes) -> None:
        if changes.serial <= self._changes.serial:
            return
        new = {k: v for k, v in changes.values.items() if self._changes.values.get(k) != v}
        self._remember(changes)
        self._driver.defer(partial(self._adopt, new), self._report)

    def _adopt(self, values: dict[str, Any]) -> str:
        """Returns the reason for a refusal."""
        self._following = threading.current_thread()
        asked = [Parameter(name, value=value) for name, value in values.items()]
        return str(self._driver.node.set_parameters_atomically(asked).reason)

    def _report(self, _now: float, refusal: str) -> None:
        if refusal:
            self._driver.refuse(CHANGES, InputError(refusal))

    def _on_set(self, asked: list[Parameter]) -> SetParametersResult:
        values = {
            each.name: list(each.value) if hasattr(each.value, "tolist") else each.value
            for each in asked
        }
        try:
            if values.keys() & OF_ROS:
                raise InputError("that parameter is read only when the node starts")
            following = self._following is threading.current_thread()
            if not following:
                vet(self._component().parameters.changed(values), values.keys())
            with self._driver.lock:
                component = self._component()
                component.configure(component.parameters.changed(values))
                if not following:
                    self._remember(Changes(self._changes.serial + 1, self._changes.values | values))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _remember(self, changes: Changes) -> None:
        # Every node holds the latch, so the changes outlive the node that took them.
        self._changes = changes
        self._driver.publish(CHANGES, changes)
