"""The driver that puts a component's topics and services on ROS."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_srvs.srv import SetBool, Trigger

from geofence_guard.errors import InputError
from geofence_guard.nodes.inbox import Inbox
from geofence_guard.wiring.codecs import encoded, restamped
from geofence_guard.wiring.topic import Delivery, Message, Topic

T = TypeVar("T")
Receiver = Callable[[float, Any], None]

QUEUE = QoSProfile(depth=50)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A reliable publisher reaches every subscriber, and a best-effort subscriber hears every publisher.
SENDING = {Delivery.STREAM: QoSProfile(depth=10), Delivery.QUEUE: QUEUE, Delivery.LATCHED: LATCHED}
HEARING = SENDING | {
    Delivery.STREAM: QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
}
SMALLEST_CLOCK_STEP = 0.05
DEFERRED_NICENESS = 5
"""Lets every node's messages go first. With more, a starved worker would keep the interpreter."""


@cache
def message_class(name: str) -> Any:
    """The class of a type such as `std_msgs/msg/String` or `std_srvs/srv/Trigger`."""
    package, kind, leaf = name.split("/")
    return getattr(import_module(f"{package}.{kind}"), leaf)


def new_message(name: str) -> Message:
    return message_class(name)()


class RosDriver:
    """Messages arrive on the thread that calls `poll`; services and deferred work on others.

    All of them enter the component through `call`, so it is only ever on one thread at a time.
    """

    def __init__(self, node: Node) -> None:
        self.node = node
        self.simulated: bool = node.get_parameter("use_sim_time").value
        self.lock = threading.RLock()
        self._steady_start = time.time() - time.monotonic()
        self._inbox = Inbox(node)
        self._publishers: dict[str, Any] = {}
        self._receivers: dict[str, list[Receiver]] = {}
        self._latched: dict[str, Any] = {}
        self._unsent: list[tuple[Receiver, Any]] = []
        self._services: dict[str, Callable[..., str]] = {}
        self._workers = ThreadPoolExecutor(1, initializer=os.nice, initargs=(DEFERRED_NICENESS,))
        self._generation = 0
        self._failure: BaseException | None = None
        self.executor = SingleThreadedExecutor(context=node.context)
        self.executor.add_node(node)

    def open_services(self) -> None:
        """Call once everything that a service can reach is in place."""
        threading.Thread(target=self._serve, daemon=True).start()

    def now(self) -> float:
        """Simulated time, or a steady clock that NTP or a GPS fix cannot step."""
        if self.simulated:
            return float(self.node.get_clock().now().nanoseconds * 1e-9)
        return self._steady_start + time.monotonic()

    def utc(self) -> float:
        return self.now() if self.simulated else time.time()

    def clock_step(self) -> float:
        """How far the clock of message stamps has been stepped ahead of `now`."""
        step = 0.0 if self.simulated else time.time() - self.now()
        return step if abs(step) > SMALLEST_CLOCK_STEP else 0.0

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(now, *arguments)`, from any thread."""
        with self.lock:
            return function(self.now(), *arguments)

    def poll(self, timeout: float) -> None:
        """Deliver what has arrived, waiting up to `timeout` for something to."""
        if self._failure:
            raise self._failure
        while self._unsent:
            self.call(*self._unsent.pop(0))
        self._inbox.deliver(timeout)

    def advertise(self, topic: Topic[Any]) -> Any:
        if topic.name not in self._publishers:
            self._publishers[topic.name] = self.node.create_publisher(
                message_class(topic.codec.message_type), topic.name, SENDING[topic.delivery]
            )
        return self._publishers[topic.name]

    def publish(self, topic: Topic[T], value: T) -> None:
        stamped = restamped(value, self.clock_step())
        self.advertise(topic).publish(encoded(topic.codec, stamped, self.utc(), new_message))

    def subscribe(self, topic: Topic[T], receive: Callable[[float, T], None]) -> None:
        if topic.name not in self._receivers:
            self._receivers[topic.name] = []
            self._inbox.add(
                message_class(topic.codec.message_type),
                topic.name,
                self.hearing(topic),
                lambda message: self._arrive(topic, message),
            )
        self._receivers[topic.name].append(receive)
        if topic.name in self._latched:
            self._unsent.append((receive, self._latched[topic.name]))

    def rehear(self, topic: Topic[Any], qos: QoSProfile) -> None:
        """Change how a topic is heard. Only for the thread that calls `poll`."""
        self._inbox.change(self.node.resolve_topic_name(topic.name), qos)

    def hearing(self, topic: Topic[Any]) -> QoSProfile:
        return HEARING[topic.delivery]

    def offer(self, name: str, serve: Callable[[float], str]) -> None:
        self._offer(Trigger, name, serve)

    def offer_switch(self, name: str, serve: Callable[[float, bool], str]) -> None:
        self._offer(SetBool, name, serve)

    def defer(self, job: Callable[[], T], done: Callable[[float, T], None]) -> None:
        generation = self._generation

        def work() -> None:
            result = job()
            with self.lock:
                if generation == self._generation:
                    done(self.now(), result)

        self._workers.submit(work).add_done_callback(self._note_failure)

    def aside(self, job: Callable[[], T]) -> T:
        self.lock.release()
        try:
            return job()
        finally:
            self.lock.acquire()

    def forget(self) -> None:
        """Drop every receiver and all deferred work, for a component that starts afresh."""
        self._generation += 1
        for receivers in self._receivers.values():
            receivers.clear()

    def refuse(self, topic: Topic[Any], reason: Exception) -> None:
        """Called with each message that could not be decoded."""
        raise reason

    def _arrive(self, topic: Topic[Any], message: Message) -> None:
        if topic.codec.slow:
            self._workers.submit(self._receive, topic, message).add_done_callback(
                self._note_failure
            )
        else:
            self._receive(topic, message)

    def _receive(self, topic: Topic[Any], message: Message) -> None:
        try:
            value = restamped(topic.codec.decode(message), -self.clock_step())
        except (ValueError, TypeError, LookupError) as error:
            self.refuse(topic, error)
            return
        if topic.delivery is Delivery.LATCHED:
            self._latched[topic.name] = value
        with self.lock:
            now = self.now()
            for receive in self._receivers[topic.name]:
                receive(now, value)

    def _offer(self, kind: Any, name: str, serve: Callable[..., str]) -> None:
        def answer(request: Message, response: Message) -> Message:
            arguments = (request.data,) if kind is SetBool else ()
            try:
                response.message = self.call(self._services[name], *arguments)
                response.success = True
            except InputError as error:
                response.message = str(error)
            return response

        if name not in self._services:
            self.node.create_service(kind, name, answer)
        self._services[name] = serve

    def _serve(self) -> None:
        try:
            self.executor.spin()
        except Exception as error:  # A node that lost its services must die, and be restarted.
            self._failure = error

    def _note_failure(self, work: Future[None]) -> None:
        self._failure = self._failure or work.exception()
