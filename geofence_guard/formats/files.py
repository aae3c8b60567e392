"""Reading and writing files, with errors that name them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geofence_guard.errors import InputError

MAX_BYTES = 256 * 2**20


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name in front of any complaint about it."""
    try:
        yield
    except IsADirectoryError as error:
        raise InputError(f"{path}: this is a folder; name a file in it") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    if (size := path.stat().st_size) > limit:
        raise InputError(f"{size / 2**20:.0f} MiB is over the limit of {limit / 2**20:.0f} MiB")
    with path.open("rb") as file:
        return file.read(limit)


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not UTF-8; save the file as UTF-8") from error


def expanded(path: Path | str) -> Path:
    """With `~` as the home folder. Path.expanduser raises for a name such as `~site.yaml`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def draft_beside(path: Path) -> Path:
    """Where to write what will take the place of `path` once it is whole."""
    return path.absolute().parent / f".{path.name}.{os.getpid()}.part"


def write_whole(path: Path, content: str) -> None:
    """Leave either the new file or the old one, never part of one."""
    draft = draft_beside(path)
    with naming(path):
        if path.is_dir():
            raise IsADirectoryError
        if path.exists() and not path.is_file():
            raise InputError("this is a device or a pipe; name a file")
        try:
            # A report quotes file names, which need not be UTF-8.
            draft.write_text(content, encoding="utf-8", errors="replace")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
