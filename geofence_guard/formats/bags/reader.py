"""Reads any bag in order of time: ROS 2 (MCAP or SQLite) or ROS 1, whole or cut short."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.formats.bags import sqlite
from geofence_guard.formats.bags.mcap import McapScanner
from geofence_guard.formats.bags.message_types import UNREADABLE, ZSTD_MAGIC, Unpackers, full_name
from geofence_guard.formats.bags.ros1 import Ros1Scanner
from geofence_guard.formats.bags.storage import Channel, Contents, zstd
from geofence_guard.formats.mapped import Progress, mapped, unwatched
from geofence_guard.wiring.topic import Message

STORAGE_NAME = re.compile(r".*\.(mcap|db3|bag)(\.zstd|\.active)?")
BATCH = 4096


class Bag:
    def __init__(self, contents: list[Contents]) -> None:
        self._channels = [each for part in contents for each in part.channels if each.entries]
        if not self._channels:
            raise InputError("the bag holds no message that can be read")
        self._whole = all(part.whole for part in contents)
        self._unpackers = Unpackers()
        self._first = min(min(each.entries[::4]) for each in self._channels)
        self.start = self._first * 1e-9
        """Unix time, or simulated time, of the first message."""
        self.duration = (max(max(each.entries[::4]) for each in self._channels) - self._first) / 1e9
        self.types = {each.topic: full_name(each.message_type) for each in self._channels}
        """The message type of each topic that has messages."""
        self.skipped: Counter[str] = Counter()
        """How many messages of each topic could not be used."""

    @property
    def warnings(self) -> list[str]:
        cut = f"the bag is cut short or damaged; its first {self.duration:.1f} s were read"
        skipped = [f"skipped {n} bad messages on {topic}" for topic, n in self.skipped.items()]
        return skipped if self._whole else [cut, *skipped]

    def messages(
        self, topics: Iterable[str], progress: Progress = unwatched
    ) -> Iterator[tuple[float, str, Message]]:
        """Seconds from the bag's start, topic and message."""
        wanted = set(topics)
        channels = [each for each in self._channels if each.topic in wanted]
        unpackers = [self._unpackers.of(each) for each in channels]
        for number, time, chunk, start, end in _in_order(channels, progress):
            channel = channels[number]
            try:
                message = unpackers[number](channel.fetch(chunk, start, end))
            except UNREADABLE:
                self.skipped[channel.topic] += 1
            else:
                yield (time - self._first) / 1e9, channel.topic, message


def _in_order(channels: list[Channel], progress: Progress) -> Iterator[list[int]]:
    """Each entry behind its channel's number. Those of one instant keep the file's order."""
    if not channels:
        return
    entries = [np.frombuffer(each.entries, np.uint64).reshape(-1, 4) for each in channels]
    table = np.vstack([np.insert(rows, 0, number, axis=1) for number, rows in enumerate(entries)])
    order = np.lexsort((table[:, 3], table[:, 2], table[:, 1]))
    for start in range(0, len(order), BATCH):
        progress(start / len(order))
        yield from table[order[start : start + BATCH]].tolist()


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """`path` is a bag's folder, its metadata.yaml, or one file of messages."""
    folder = path.parent if path.name == "metadata.yaml" else path
    with ExitStack() as open_files:
        if not folder.is_dir():
            yield Bag([_scan(path, open_files)])
            return
        # metadata.yaml is written last and tells nothing that the files do not.
        files = sorted(each for each in folder.iterdir() if STORAGE_NAME.fullmatch(each.name))
        if not files:
            raise InputError("the folder holds no .mcap, .db3 or .bag file; name the bag's folder")
        yield Bag([_scan_part(each, open_files) for each in files if each.stat().st_size])


def _scan_part(path: Path, open_files: ExitStack) -> Contents:
    """A power loss can leave one file of a split bag all zeros, and the others are still good."""
    with mapped(path) as file:
        unwritten = not any(file[:16])
    return Contents([], whole=False) if unwritten else _scan(path, open_files)


def _scan(path: Path, open_files: ExitStack) -> Contents:
    file = open_files.enter_context(mapped(path))
    head = file[:16]
    for scanner in (McapScanner, Ros1Scanner):
        if head.startswith(scanner.magic):
            return scanner(file).scan()
    if head.startswith(sqlite.MAGIC):
        return sqlite.scan_sqlite(path, file, open_files)
    if head.startswith(ZSTD_MAGIC) and path.suffix == ".zstd":
        plain = Path(open_files.enter_context(TemporaryDirectory()), "plain")
        with zstd.open(path) as packed, plain.open("wb") as out, suppress(EOFError, zstd.ZstdError):
            shutil.copyfileobj(packed, out)
        return _scan(plain, open_files)
    raise InputError("not a bag: expected a ROS 2 bag's folder, or a .mcap, .db3 or .bag file")
