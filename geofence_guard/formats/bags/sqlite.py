"""Finds the messages in a ROS 2 SQLite file, as far as it goes."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from geofence_guard.formats.bags.sqlite_pages import Pages
from geofence_guard.formats.bags.storage import Channel, Contents
from geofence_guard.formats.mapped import Mapped

MAGIC = b"SQLite format 3\0"


def scan_sqlite(path: Path, file: Mapped, open_files: ExitStack) -> Contents:
    # After a power loss the newest messages are still in the write-ahead log.
    access = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    channels: dict[int, Channel] = {}

    def fetch(row: int, _start: int, _end: int) -> bytes:
        try:
            query = "SELECT CAST(data AS BLOB) FROM messages WHERE id = ?"
            return bytes(database.execute(query, (row,)).fetchone()[0])
        except (sqlite3.Error, TypeError):
            return b""

    try:
        database = sqlite3.connect(f"{path.resolve().as_uri()}?{access}", uri=True)
        open_files.enter_context(closing(database))
        # Without this, SQLite refuses a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        definitions = _definitions(database)
        for number, *texts in database.execute(
            "SELECT id, name, type, serialization_format FROM topics"
        ):
            topic, kind, serialization = map(str, texts)
            channels[number] = Channel(topic, kind, definitions.get(kind, ""), serialization, fetch)
        for row, number, time in database.execute(
            "SELECT id, topic_id, timestamp FROM messages ORDER BY id"
        ):
            channels[number].entries.extend((max(int(time), 0), abs(row), 0, 0))
    except (sqlite3.Error, KeyError, TypeError, ValueError):
        _salvage(Pages(file), channels)
        return Contents(list(channels.values()), whole=False)
    return Contents(list(channels.values()), whole=True)


def _salvage(pages: Pages, channels: dict[int, Channel]) -> None:
    for channel in channels.values():
        channel.fetch = pages.fetch
        del channel.entries[:]
    for place, row in pages.rows():
        if row.topic in channels:
            channels[row.topic].entries.extend((row.time, row.number, place, 0))


def _definitions(database: sqlite3.Connection) -> dict[str, str]:
    try:
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        return {kind: str(definition) for kind, definition in database.execute(query)}
    except sqlite3.DatabaseError:  # The table came with ROS 2 Iron.
        return {}
