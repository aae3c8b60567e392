"""Runs one component as a ROS 2 node."""

import gc
import math
import os
import signal
import sys
import time
from typing import Any, NoReturn

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from geofence_guard.errors import InputError
from geofence_guard.nodes.driver import RosDriver
from geofence_guard.nodes.live_parameters import CHANGES, LiveParameters, declare
from geofence_guard.nodes.names import NAMESPACE, REFUSED
from geofence_guard.nodes.transport import transport_variables
from geofence_guard.wiring import topics
from geofence_guard.wiring.codecs import add_status
from geofence_guard.wiring.component import Component
from geofence_guard.wiring.topic import Codec, Delivery, Message, NewMessage, Topic
from geofence_guard.world.actions import Memory
from geofence_guard.world.events import Event, Health, Level
from geofence_guard.world.reports import NodeReport
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Origin

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
FAULT_SHOWN_FOR = 2.0
CLOCK_LEAP = 10.0
"""A simulated clock that moves this far at once has started a new run."""


def _encode_diagnostics(report: NodeReport, message: Message, new: NewMessage) -> None:
    add_status(message, new, *report)
    message.status[0].hardware_id = report.node.rpartition("/")[0]


def _decode_diagnostics(message: Message) -> NodeReport:
    status = message.status[0]
    return NodeReport(status.name, Level(min(ord(status.level), Level.ERROR)), status.message)


DIAGNOSTICS = Topic(
    "/diagnostics",
    Codec("diagnostic_msgs/msg/DiagnosticArray", _decode_diagnostics, _encode_diagnostics),
    Delivery.QUEUE,
    "Each node's health, on every change of level and once a second.",
)


class Shell(RosDriver):
    takes_clouds = False
    """These need shared memory: UDP loses most best-effort messages over 200 kB."""

    def __init__(self, node: Node, kind: type[Component]) -> None:
        start = declare(node)
        super().__init__(node)
        self._kind = kind
        self._fault = (-math.inf, "")
        self._shown = (-math.inf, Health(Level.OK, ""))
        self._kept = 0
        self._clock_step = 0.0
        # Loads PROJ now. In flight, that would silence the node for long enough to miss it.
        Origin(0.0, 0.0).to_site(0.0, 0.0)
        for topic in (*kind.outputs, topics.EVENTS, topics.HEALTH, DIAGNOSTICS, topics.MEMORY):
            self.advertise(topic)
        self._live = LiveParameters(self, lambda: self.component)
        self._start(start)

    def _start(self, parameters: Parameters) -> None:
        with self.lock:
            self.forget()
            self.subscribe(CHANGES, self._live.follow)
            self.subscribe(topics.MEMORY, self._keep_memory)
            self.component = self._kind(self, parameters)

    def spin(self) -> None:
        """Until a signal, whose handler must not raise: that could land inside rclpy's C code."""
        signals: list[int] = []
        for number in STOP_SIGNALS:
            signal.signal(number, lambda number, _frame: signals.append(number))
        self.open_services()
        period = self.component.period
        last = due = self.now()
        chores_due = 0.0
        while not signals:
            now = self.now()
            if self.simulated and not last <= now < last + CLOCK_LEAP:
                self._start(self.component.parameters)
                due = now
            if now >= due:
                self.call(self.component.step)
                due = max(due + period, now + period / 2)
            if time.monotonic() >= chores_due:
                chores_due = time.monotonic() + 1.0
                self.call(self.each_second)
            last = now
            self.poll(min(due - self.now(), period))

    def each_second(self, now: float) -> None:
        """Runs on the wall clock, so also while a simulated one is paused."""
        if time.monotonic() - self._shown[0] > 1.5:
            self._show(self.component.health(now))

    def publish(self, topic: Topic[Any], value: Any) -> None:
        super().publish(topic, value)
        if topic is topics.EVENTS:
            self._log(value)
        elif topic is topics.HEALTH:
            self._show(Health(value.level, value.message))

    def refuse(self, topic: Topic[Any], reason: Exception) -> None:
        text = f"ignored a message on {topic.name}: {reason}"
        if time.monotonic() - self._fault[0] > FAULT_SHOWN_FOR:
            self.call(self.component.announce, "bad_message", text, Level.WARN)
        self._fault = (time.monotonic(), text)

    def _keep_memory(self, _now: float, memory: Memory) -> None:
        """Latch it again, so that it outlives the supervisor but not the launch."""
        if memory.serial > self._kept:
            self._kept = memory.serial
            self.publish(topics.MEMORY, memory)

    def _show(self, health: Health) -> None:
        wall = time.monotonic()
        if abs(step := self.clock_step() - self._clock_step) > 1.0:
            self._clock_step += step
            self._fault = (wall, f"the clock stepped by {step:+.0f} s")
        if wall - self._fault[0] < FAULT_SHOWN_FOR:
            health = Health(max(health.level, Level.WARN), f"{health.message}; {self._fault[1]}")
        shown_at, shown = self._shown
        news = health.level != shown.level or (health.level and health != shown)
        if news or wall - shown_at > 0.9:
            self._shown = (wall, health)
            name = self.node.get_fully_qualified_name().lstrip("/")
            self.publish(DIAGNOSTICS, NodeReport(name, *health))

    def _log(self, event: Event) -> None:
        # rclpy ties a severity to each line of code that logs.
        logger = self.node.get_logger()
        if event.level is Level.OK:
            logger.info(event.message)
        elif event.level is Level.WARN:
            logger.warning(event.message)
        else:
            logger.error(event.message)


def run(kind: type[Component], shell: type[Shell] = Shell) -> NoReturn:
    """The `main` of a node. It exits with 2 on bad parameters or files."""
    # Deferred work must not keep a setpoint waiting for the interpreter.
    sys.setswitchinterval(1e-4)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    os.environ |= transport_variables(shared_memory=shell.takes_clouds)
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        running = shell(Node(kind.name, namespace=NAMESPACE), kind)
        gc.freeze()
        running.spin()
    except InputError as error:
        print(f"{kind.name} {REFUSED} {error}", file=sys.stderr)
        _leave(2)
    except KeyboardInterrupt:
        pass
    _leave(0)


def _leave(status: int) -> NoReturn:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    rclpy.try_shutdown()
    sys.stderr.flush()
    # Deferred work cannot be interrupted, and nothing of it needs saving.
    os._exit(status)
