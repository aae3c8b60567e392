"""Opens any flight log, by what it holds and not by its name."""

import re
from collections.abc import Mapping
from pathlib import Path

from geofence_guard.audit.auditor import policy_for
from geofence_guard.audit.policy import Policy
from geofence_guard.errors import InputError
from geofence_guard.formats.files import naming
from geofence_guard.formats.logs.dataflash import read_dataflash
from geofence_guard.formats.logs.model import FlightLog
from geofence_guard.formats.mapped import Progress, mapped, unwatched

HEAD_BYTES = 2**16
BINARY_FORMAT = b"\xa3\x95\x80"
TEXT_FORMAT = re.compile(rb"(^|[\r\n]|\xef\xbb\xbf)\s*FMT\s*,")
BAGS = (b"\x89MCAP", b"#ROSBAG", b"SQLite format", b"\x28\xb5\x2f\xfd", b"rosbag2_bagfile")


def read_log(
    path: Path,
    parameters: Mapping[str, float] | None = None,
    progress: Progress = unwatched,
    system: int | None = None,
    namespace: str | None = None,
) -> Policy:
    """The log, under its own parameters with `parameters` laid over them."""
    with naming(path):
        head = b""
        if not path.is_dir():
            with mapped(path) as data:
                head = data[:HEAD_BYTES]
        if path.is_dir() or head.startswith(BAGS):
            from geofence_guard.audit.bags import read_bag

            return read_bag(path, parameters or {}, progress, namespace)
        return policy_for(_read(path, head, progress, system), parameters or {})


def _read(path: Path, head: bytes, progress: Progress, system: int | None) -> FlightLog:
    # pyulog and pymavlink are slow to load, and neither is needed for another's logs.
    if head.startswith(b"ULog"):
        from geofence_guard.formats.logs.ulog import read_ulog

        return read_ulog(path, progress)
    if path.suffix.lower() == ".tlog" or head[8:9] in (b"\xfd", b"\xfe"):
        from geofence_guard.formats.logs.tlog import read_tlog

        with mapped(path) as data:
            return read_tlog(data, progress, system)
    if BINARY_FORMAT in head or TEXT_FORMAT.search(head):
        return read_dataflash(path, progress, binary=BINARY_FORMAT in head)
    raise InputError("not a flight log: expected DataFlash (.bin, .log), .tlog, .ulg or a bag")
