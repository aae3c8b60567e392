"""What the three bag containers have in common.

rosbags opens a container through the index at its end, which a power loss leaves unwritten. So we
walk the records ourselves, and leave it the messages inside them.
"""

import bz2
import struct
import sys
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import lz4.frame

from geofence_guard.errors import InputError
from geofence_guard.formats.mapped import Mapped

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["WHOLE_FILE", "Channel", "Contents", "Scanner", "zstd"]

MAX_CHUNK_BYTES = 2**30
WHOLE_FILE = 0
"""The number of the chunk that is the file itself."""
DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}
DAMAGE = (struct.error, zstd.ZstdError, RuntimeError, OSError, EOFError, LookupError, OverflowError)
"""What a decompressor or a record's fields raise on bytes that were never written."""


@dataclass(eq=False)
class Channel:
    topic: str
    message_type: str
    definition: str
    """Empty in bags from before ROS 2 Iron."""
    serialization: str
    """cdr or ros1."""
    fetch: Callable[[int, int, int], bytes]
    entries: "array[int]" = field(default_factory=lambda: array("Q"))
    """For each message, its time in nanoseconds and then the three arguments of `fetch`."""


class Contents(NamedTuple):
    channels: list[Channel]
    whole: bool


class Chunks:
    """A file's compressed chunks, unpacked when needed and only a few at a time."""

    def __init__(self, file: Mapped) -> None:
        self._file = file
        self._packed = [("", 0, 0, 0)]
        self._unpacked = lru_cache(maxsize=8)(self._unpack)

    def add(self, compression: str, start: int, end: int, size: int) -> tuple[int, Mapped]:
        """Number a chunk, and unpack as much of it as the file holds."""
        if compression not in DECOMPRESSORS:
            raise InputError(f"the chunk at byte {start} has unknown compression {compression!r}")
        self._packed.append((compression, start, end, min(size, MAX_CHUNK_BYTES)))
        return len(self._packed) - 1, self._unpacked(len(self._packed) - 1)

    def fetch(self, chunk: int, start: int, end: int) -> bytes:
        return self._unpacked(chunk)[start:end]

    def _unpack(self, chunk: int) -> Mapped:
        if chunk == WHOLE_FILE:
            return self._file
        compression, start, end, size = self._packed[chunk]
        return bytes(DECOMPRESSORS[compression]().decompress(self._file[start:end], size))


class Scanner:
    """Finds the messages in a file that is a row of records, some of which are chunks of more."""

    magic: bytes

    def __init__(self, file: Mapped) -> None:
        self.channels: dict[object, Channel] = {}
        self._file, self._chunks = file, Chunks(file)

    def scan(self) -> Contents:
        try:
            whole = self.walk(WHOLE_FILE, self._file, len(self.magic))
        except DAMAGE:
            whole = False
        return Contents(list(self.channels.values()), whole)

    def walk(self, chunk: int, data: Mapped, at: int) -> bool:
        """Return whether the file's end was reached."""
        raise NotImplementedError
