"""The MAVLink frames of a telemetry log, each behind the time at which it was recorded."""

import re
import struct
from collections.abc import Collection, Iterator
from typing import Any

from pymavlink.dialects.v20 import common as mavlink

from geofence_guard.formats.mapped import Mapped, Progress, unwatched

STAMP = struct.Struct(">Q")
V1, V2 = 0xFE, 0xFD
MARKER = re.compile(b"[\xfd\xfe]")
SIGNATURE = 13
LONGEST_PAUSE = 3600e6
"""Microseconds. A stamp further than this from the last must have a checksum to vouch for it."""
PROGRESS_STEP = 2**20


def messages(
    data: Mapped, wanted: Collection[int], progress: Progress = unwatched
) -> Iterator[tuple[float, Any]]:
    """The Unix time and the message, for the first frame and each of a `wanted` id."""
    decoder = mavlink.MAVLink(None)
    at, last, size, report_at = STAMP.size, None, len(data), 0
    while at + 10 <= size or (at + 8 <= size and data[at] == V1):
        if at > report_at:
            report_at += PROGRESS_STEP
            progress(at / size)
        kind, end = _header(data, at)
        (stamp,) = STAMP.unpack_from(data, at - STAMP.size)
        follows = last is not None and abs(stamp - last) < LONGEST_PAUSE
        chained = end + STAMP.size < size and data[end + STAMP.size] in (V1, V2)
        if follows and chained and kind >= 0 and kind not in wanted:
            at = end + STAMP.size
        elif (message := _decoded(decoder, data[at:end], kind)) is not None:
            if last is None or (follows and kind in wanted):
                yield stamp / 1e6, message
            at, last = end + STAMP.size, stamp
        else:
            found = MARKER.search(data, at + 1)
            at = found.start() if found else size


def _header(data: Mapped, at: int) -> tuple[int, int]:
    """The message id, or -1 where no frame starts, and the frame's end."""
    if data[at] == V2:
        kind = data[at + 7] | data[at + 8] << 8 | data[at + 9] << 16
        return kind, at + 12 + data[at + 1] + SIGNATURE * (data[at + 2] & 1)
    return data[at + 5] if data[at] == V1 else -1, at + 8 + data[at + 1]


def _decoded(decoder: Any, frame: bytes, kind: int) -> Any:
    try:
        return decoder.decode(bytearray(frame)) if kind in mavlink.mavlink_map else None
    except mavlink.MAVError:
        return None
