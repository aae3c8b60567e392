"""Writes a ROS 2 bag whose every flushed message survives a kill or a power loss.

It needs no pip-only library, so the recorder node can use it.
"""

import os
import struct
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from geofence_guard.formats.files import write_whole
from geofence_guard.wiring.topic import Delivery, Topic

MAGIC = b"\x89MCAP0\r\n"
HEADER, FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK, DATA_END = 1, 2, 3, 4, 5, 6, 15
RECORD = struct.Struct("<BQ")
MESSAGE_FIELDS = struct.Struct("<HIQQ")
"""Channel, sequence number, time of logging, time of publication."""


class BagWriter:
    """Raises OSError when the disk fails."""

    def __init__(self, folder: Path, namespace: str, define: Callable[[str], str]) -> None:
        """`define` gives the definition of a message type, with those of the types it holds."""
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._namespace, self._define = folder, namespace.rstrip("/"), define
        self._file = (folder / "flight.mcap").open("xb", buffering=0)
        self._unwritten = bytearray(MAGIC)
        self._schemas: dict[str, int] = {}
        self._channels: dict[Topic[Any], int] = {}
        self._counts: Counter[Topic[Any]] = Counter()
        self._first: int | None = None
        self._last = 0
        self._record(HEADER, _text("ros2") + _text("geofence_guard"))

    @property
    def backlog(self) -> int:
        """Bytes that are not yet in the file."""
        return len(self._unwritten)

    def write(self, topic: Topic[Any], time: float, message: bytes) -> None:
        channel = self._channels.get(topic) or self._add_channel(topic)
        # Readers of a file with no index need its messages in order.
        self._last = max(self._last, round(time * 1e9))
        if self._first is None:
            self._first = self._last
        self._counts[topic] += 1
        self._record(MESSAGE, MESSAGE_FIELDS.pack(channel, 0, self._last, self._last) + message)

    def flush(self) -> None:
        """What does not fit on the disk stays in the backlog, so no record is ever torn."""
        while self._unwritten:
            del self._unwritten[: self._file.write(self._unwritten)]

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._record(DATA_END, bytes(4))
        self._record(FOOTER, bytes(20))
        self._unwritten += MAGIC
        with self._file:
            self.flush()
        write_whole(self._folder / "metadata.yaml", yaml.safe_dump(self._metadata()))

    def _record(self, kind: int, content: bytes) -> None:
        self._unwritten += RECORD.pack(kind, len(content)) + content

    def _name(self, topic: Topic[Any]) -> str:
        return topic.name if topic.name.startswith("/") else f"{self._namespace}/{topic.name}"

    def _add_channel(self, topic: Topic[Any]) -> int:
        kind = topic.codec.message_type
        if kind not in self._schemas:
            self._schemas[kind] = len(self._schemas) + 1
            fields = _text(kind) + _text("ros2msg") + _text(self._define(kind))
            self._record(SCHEMA, struct.pack("<H", self._schemas[kind]) + fields)
        self._channels[topic] = len(self._channels) + 1
        self._record(
            CHANNEL,
            struct.pack("<HH", self._channels[topic], self._schemas[kind])
            + _text(self._name(topic))
            + _text("cdr")
            + _sized(_text("offered_qos_profiles") + _text(_qos(topic.delivery))),
        )
        return self._channels[topic]

    def _metadata(self) -> dict[str, object]:
        extent = {
            "starting_time": {"nanoseconds_since_epoch": self._first or 0},
            "duration": {"nanoseconds": self._last - (self._first or 0)},
            "message_count": self._counts.total(),
        }
        topics = [
            {
                "message_count": count,
                "topic_metadata": {
                    "name": self._name(topic),
                    "type": topic.codec.message_type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": _qos(topic.delivery),
                },
            }
            for topic, count in self._counts.items()
        ]
        name = Path(self._file.name).name
        return {
            "rosbag2_bagfile_information": {
                "version": 5,
                "storage_identifier": "mcap",
                "compression_format": "",
                "compression_mode": "",
                "relative_file_paths": [name],
                "files": [{"path": name, **extent}],
                "topics_with_message_count": topics,
                **extent,
            }
        }


def _sized(content: bytes) -> bytes:
    return struct.pack("<I", len(content)) + content


def _text(text: str) -> bytes:
    return _sized(text.encode())


def _qos(delivery: Delivery) -> str:
    """So that `ros2 bag play` latches what was latched. The numbers are rmw's."""
    unlimited = "{sec: 0, nsec: 0}"
    return (
        f"[{{history: 1, depth: 10, reliability: 1, "
        f"durability: {1 if delivery is Delivery.LATCHED else 2}, "
        f"deadline: {unlimited}, lifespan: {unlimited}, liveliness: 1, "
        f"liveliness_lease_duration: {unlimited}, avoid_ros_namespace_conventions: false}}]"
    )
