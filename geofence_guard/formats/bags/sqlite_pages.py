"""Reads messages straight from the pages of a SQLite file that was cut short.

SQLite reaches a row through inner pages, which may lie in the lost part while the row does not.
The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from geofence_guard.formats.mapped import Mapped

TABLE_LEAF = 13
INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}
"""Bytes, by a column's serial type. Types 8 and 9 are the constants 0 and 1."""
FIRST_BLOB_TYPE = 12


class Row(NamedTuple):
    number: int
    topic: int
    time: int
    data: bytes


class Pages:
    def __init__(self, file: Mapped) -> None:
        self._file = file
        size, reserved = struct.unpack(">H2xB", file[16:21].ljust(5, b"\0"))
        self._size = 2**16 if size == 1 else max(size, 512)
        self._usable = self._size - reserved

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each whole row of the table of messages, behind its place in the file."""
        for page in range(self._size, len(self._file) - self._size + 1, self._size):
            kind, count = struct.unpack_from(">B2xH", self._file, page)
            if kind != TABLE_LEAF or 8 + 2 * count > self._size:
                continue
            for offset in struct.unpack_from(f">{count}H", self._file, page + 8):
                with suppress(LookupError, ValueError):
                    yield page + offset, self._row(page + offset)

    def fetch(self, _number: int, place: int, _end: int) -> bytes:
        return self._row(place).data

    def _row(self, at: int) -> Row:
        """Raises ValueError or LookupError for a row of another table, or a torn one."""
        length, at = _varint(self._file, at)
        number, at = _varint(self._file, at)
        record = self._payload(at, length)
        start, at = _varint(record, 0)
        types = []
        while at < min(start, 64):
            kind, at = _varint(record, at)
            types.append(kind)
        _, *integers, blob = types
        if blob < FIRST_BLOB_TYPE or blob % 2:
            raise ValueError
        values = []
        for kind in integers:
            start += (size := INTEGER_SIZES[kind])
            values.append(int.from_bytes(record[start - size : start], "big") if size else kind - 8)
        topic, time = values
        return Row(number, topic, time, record[start:])

    def _payload(self, at: int, length: int) -> bytes:
        """A long row goes on in a chain of overflow pages."""
        usable, local = self._usable, length
        if length > usable - 35:
            least = (usable - 12) * 32 // 255 - 23
            local = least + (length - least) % (usable - 4)
            local = local if local <= usable - 35 else least
        payload, link, seen = bytearray(self._file[at : at + local]), at + local, set()
        while len(payload) < length:
            link = (int.from_bytes(self._file[link : link + 4], "big") - 1) * self._size
            if link in seen or not 0 < link <= len(self._file) - self._size:
                raise ValueError
            seen.add(link)
            payload += self._file[link + 4 : link + usable]
        return bytes(payload[:length])


def _varint(data: Mapped, start: int) -> tuple[int, int]:
    """A number below 2 ** 56, and the place after it."""
    value = 0
    for at in range(start, start + 8):
        value = value << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return value, at + 1
    raise ValueError
