"""The recorder node: writes the guard's inputs and decisions to a bag that `replay` reads."""

import os
import re
import time
from contextlib import suppress
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.serialization import serialize_message

from geofence_guard.formats.bags.mcap_writer import BagWriter
from geofence_guard.formats.files import expanded
from geofence_guard.guard.recorder_settings import RecorderSettings
from geofence_guard.nodes.driver import message_class, new_message
from geofence_guard.nodes.shell import Shell, run
from geofence_guard.wiring import bag_topics
from geofence_guard.wiring.codecs import encoded
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.wiring.topic import Delivery, Topic
from geofence_guard.world.events import Health, Level
from geofence_guard.world.settings import Parameters

MAX_BACKLOG = 8 * 2**20
"""Bytes kept in memory while the disk fails. Further messages are dropped."""
SYNC_PERIOD = 1.0
FIELD_TYPE = re.compile(r"(?:sequence<)?([\w/]+)(?:<\d+>)?(?:, (\d+))?>?(\[\d+\])?")
IDL_NAMES = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}


def define(message_type: str) -> str:
    """The definition of a type and of those it holds, so that a bag opens without ROS."""
    texts: dict[str, str] = {}
    pending = [message_type.replace("/msg/", "/")]
    while pending:
        name = pending.pop()
        lines = []
        fields = message_class(name.replace("/", "/msg/")).get_fields_and_field_types()
        for field, described in fields.items():
            parts = FIELD_TYPE.fullmatch(described)
            assert parts
            kind, bound, size = parts.groups("")
            if described.startswith("sequence"):
                size = f"[<={bound}]" if bound else "[]"
            lines.append(f"{IDL_NAMES.get(kind, kind)}{size} {field}\n")
            if "/" in kind and kind not in texts:
                pending.append(kind)
        texts[name] = "".join(lines)
    (_, own), *held = texts.items()
    return own + "".join(f"{'=' * 80}\nMSG: {name}\n{text}" for name, text in held)


class Recorder(Component):
    """A disk that fails is a named fault, and recording resumes once it works again."""

    name = "recorder"
    period = 0.2

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        assert isinstance(driver, RecorderShell)
        self._shell = driver
        home = Path(os.environ.get("ROS_HOME", "~/.ros"), "geofence_guard")
        vehicle = driver.node.get_namespace().strip("/").replace("/", "_")
        default = home / f"{vehicle}_{time.strftime('%Y-%m-%d_%H-%M-%S')}"
        self._wanted = self._folder = expanded(parameters[RecorderSettings].bag or default)
        self._bag: BagWriter | None = None
        self._fault = ""
        self._missed = True
        """Whether latched messages may be missing from the bag."""
        self._sync_due = 0.0
        self._written_parameters: object = None

    def record(self, now: float, topic: Topic[Any], message: bytes) -> None:
        if self._bag and self._bag.backlog < MAX_BACKLOG:
            self._bag.write(topic, now, message)
        else:
            self._missed = True

    def tick(self, now: float) -> None:
        try:
            self._save(now)
        except OSError as error:
            fault = f"cannot record to {self._folder}: {error.strerror or error}"
            if fault != self._fault:
                self.announce(now, "recorder_fault", fault, Level.ERROR)
            self._fault = fault
        else:
            if self._fault:
                self.announce(now, "recorder_resumed", f"recording to {self._folder} again")
            self._fault = ""

    def health(self, now: float) -> Health:
        if self._fault:
            return Health(Level.ERROR, self._fault)
        return Health(Level.OK, f"recording to {self._folder}")

    def close(self) -> None:
        if self._bag:
            with suppress(OSError):
                self._bag.close()

    def _save(self, now: float) -> None:
        if self._bag is None:
            self._folder = _unused(self._wanted)
            self._bag = BagWriter(self._folder, self._shell.node.get_namespace(), define)
            self.announce(now, "recording", f"recording to {self._folder}")
        self._bag.flush()
        if self._missed or self.parameters.chosen != self._written_parameters:
            self._written_parameters = self.parameters.chosen
            message = encoded(bag_topics.PARAMETERS.codec, self.parameters.chosen, now, new_message)
            self._bag.write(bag_topics.PARAMETERS, now, serialize_message(message))
        if self._missed:
            self._missed = False
            for topic, latched in self._shell.latest.items():
                self._bag.write(topic, now, latched)
        if now >= self._sync_due:
            # A memory card can take seconds over this, and one wait must not start another.
            self._sync_due = float("inf")
            self.driver.defer(partial(_sync, self._bag), self._on_synced)

    def _on_synced(self, now: float, _nothing: None) -> None:
        self._sync_due = now + SYNC_PERIOD


def _sync(bag: BagWriter) -> None:
    with suppress(OSError, ValueError):  # The next write names the fault.
        bag.sync()


def _unused(folder: Path) -> Path:
    """A recorder that restarts must not write over the flight so far."""
    others = (folder.with_name(f"{folder.name}_{number}") for number in count(2))
    return next(
        each for each in chain([folder], others) if not (each.exists() and any(each.iterdir()))
    )


class RecorderShell(Shell):
    component: Recorder
    takes_clouds = True

    def __init__(self, node: Node, kind: type[Component]) -> None:
        self.latest: dict[Topic[Any], bytes] = {}
        """The last message of each latched topic."""
        self._recorded: set[str] = set()
        super().__init__(node, kind)
        for topic in (
            *bag_topics.FROM_THE_STACK,
            *bag_topics.FROM_THE_VEHICLE,
            *bag_topics.FROM_THE_GUARD,
        ):
            self._record(topic)

    def spin(self) -> None:
        try:
            super().spin()
        finally:
            self.component.close()

    def each_second(self, now: float) -> None:
        super().each_second(now)
        prefix = self.node.get_namespace().rstrip("/") + "/"
        for name, kinds in self.node.get_topic_names_and_types():
            if probe := bag_topics.probe_topic(name.removeprefix(prefix), kinds[0]):
                self._record(probe[1])

    def _start(self, parameters: Parameters) -> None:
        if hasattr(self, "component"):  # A simulated clock jumped, which starts a new bag.
            self.component.close()
        super()._start(parameters)

    def _record(self, topic: Topic[Any]) -> None:
        if topic.name not in self._recorded:
            self._recorded.add(topic.name)
            kind = message_class(topic.codec.message_type)
            take = partial(self._take, topic)
            self._inbox.add(kind, topic.name, self.hearing(topic), take, raw=True)

    def _take(self, topic: Topic[Any], message: bytes) -> None:
        if topic.delivery is Delivery.LATCHED:
            self.latest[topic] = message
        self.call(self.component.record, topic, message)


def main() -> None:
    run(Recorder, RecorderShell)


if __name__ == "__main__":
    main()
