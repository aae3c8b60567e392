"""Finds the messages in a ROS 1 bag, as far as it goes."""

import struct

from geofence_guard.formats.bags.storage import WHOLE_FILE, Channel, Scanner
from geofence_guard.formats.mapped import Mapped

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, CHUNK, CHUNK_INFO, CONNECTION = b"\x02", b"\x05", b"\x06", b"\x07"
LENGTH = struct.Struct("<I")


class Ros1Scanner(Scanner):
    magic = MAGIC

    def walk(self, chunk: int, data: Mapped, at: int) -> bool:
        """Return whether the index, which is written last, was reached."""
        while at < len(data):
            start, end = _span(data, at)
            header = _fields(data, start, end)
            start, at = _span(data, end)
            kind = header[b"op"]
            if kind == CHUNK and chunk == WHOLE_FILE:
                at = self._enter(header, start, at)
            elif at > len(data):
                break
            elif kind == MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                entry = (seconds * 10**9 + nanoseconds, chunk, start, at)
                self.channels[header[b"conn"]].entries.extend(entry)
            elif kind == CONNECTION and header[b"conn"] not in self.channels:
                self._add_channel(header, _fields(data, start, at))
            elif kind == CHUNK_INFO:
                return True
        return False

    def _add_channel(self, header: dict[bytes, bytes], connection: dict[bytes, bytes]) -> None:
        topic, kind, definition = (
            text.decode(errors="replace")
            for text in (header[b"topic"], connection[b"type"], connection[b"message_definition"])
        )
        self.channels[header[b"conn"]] = Channel(
            "/" + topic.lstrip("/"), kind, definition, "ros1", self._chunks.fetch
        )

    def _enter(self, header: dict[bytes, bytes], start: int, end: int) -> int:
        """Return where to read on. A plain chunk's records are read like those around it."""
        compression = header[b"compression"].decode(errors="replace")
        if compression == "none":
            return start
        self.walk(*self._chunks.add(compression, start, end, *LENGTH.unpack(header[b"size"])), 0)
        return end


def _span(data: Mapped, at: int) -> tuple[int, int]:
    return at + LENGTH.size, at + LENGTH.size + LENGTH.unpack_from(data, at)[0]


def _fields(data: Mapped, at: int, end: int) -> dict[bytes, bytes]:
    fields = {}
    while at < end:
        start, at = _span(data, at)
        name, _, value = data[start:at].partition(b"=")
        fields[name] = value
    return fields
