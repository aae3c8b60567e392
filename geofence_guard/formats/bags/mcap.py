"""Finds the messages in an MCAP file, as far as it goes."""

import struct

from geofence_guard.formats.bags.mcap_writer import (
    CHANNEL,
    CHUNK,
    DATA_END,
    FOOTER,
    MAGIC,
    MESSAGE,
    MESSAGE_FIELDS,
    RECORD,
    SCHEMA,
)
from geofence_guard.formats.bags.storage import WHOLE_FILE, Channel, Scanner
from geofence_guard.formats.mapped import Mapped

CHUNK_FIELDS = struct.Struct("<16xQ4x")
"""Only the unpacked size, from among the two times and the checksum."""


class McapScanner(Scanner):
    magic = MAGIC

    def __init__(self, file: Mapped) -> None:
        super().__init__(file)
        self._schemas = {0: ["", "", ""]}

    def walk(self, chunk: int, data: Mapped, at: int) -> bool:
        """Return whether the end of the file's data was reached."""
        size = len(data)
        while at + RECORD.size <= size:
            kind, length = RECORD.unpack_from(data, at)
            start = at + RECORD.size
            at = start + length
            if kind == CHUNK and chunk == WHOLE_FILE:
                at = self._enter(data, start, at)
            elif at > size or kind == 0:
                break
            elif kind == MESSAGE:
                channel, _, time, _ = MESSAGE_FIELDS.unpack_from(data, start)
                self.channels[channel].entries.extend(
                    (time, chunk, start + MESSAGE_FIELDS.size, at)
                )
            elif kind == SCHEMA:
                (number,) = struct.unpack_from("<H", data, start)
                self._schemas[number] = _texts(data, start + 2, 3)
            elif kind == CHANNEL:
                self._add_channel(data, start)
            elif kind in (DATA_END, FOOTER):
                return True
        return False

    def _add_channel(self, data: Mapped, start: int) -> None:
        number, schema = struct.unpack_from("<HH", data, start)
        topic, serialization = _texts(data, start + 4, 2)
        message_type, _, definition = self._schemas[schema]
        channel = Channel(topic, message_type, definition, serialization, self._chunks.fetch)
        self.channels.setdefault(number, channel)

    def _enter(self, file: Mapped, start: int, end: int) -> int:
        """Return where to read on. A plain chunk's records are read like those around it."""
        (size,) = CHUNK_FIELDS.unpack_from(file, start)
        (compression,) = _texts(file, start + CHUNK_FIELDS.size, 1)
        records = start + CHUNK_FIELDS.size + 4 + len(compression) + 8
        if not compression:
            return records
        self.walk(*self._chunks.add(compression, records, end, size), 0)
        return end


def _texts(data: Mapped, at: int, count: int) -> list[str]:
    texts = []
    for _ in range(count):
        (length,) = struct.unpack_from("<I", data, at)
        at += 4 + length
        if at > len(data):
            raise EOFError
        texts.append(data[at - length : at].decode(errors="replace"))
    return texts
