"""Large binary files, read without holding them in memory."""

import mmap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from geofence_guard.errors import InputError

Mapped = mmap.mmap | bytes
Progress = Callable[[float], None]
"""Is told the share of the work that is done, from 0 to 1."""


def unwatched(_share: float) -> None:
    """The `Progress` of a caller that shows none."""


@contextmanager
def mapped(path: Path) -> Iterator[Mapped]:
    if not path.stat().st_size:
        raise InputError("the file is empty")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data
