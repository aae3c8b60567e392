"""The rows of a QGC WPL file, which may hold a mission, a fence or rally points."""

import re
from collections.abc import Iterable, Iterator

from geofence_guard.autopilot.items import Item
from geofence_guard.errors import InputError
from geofence_guard.formats.documents import shown

MAX_ROWS = 65_536
"""MAVLink numbers items in 16 bits."""

_HEADER = re.compile(r"^[ \t\"]*QGC\s+WPL\s+(\d+)", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"#|//")


def rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that is neither blank nor a comment."""
    for line, content in enumerate(text.splitlines(), 1):
        bare = _COMMENT.split(content, maxsplit=1)[0].replace('"', " ").replace(";", " ")
        words = [word.strip(",") for word in bare.split() if word.strip(",")]
        if len(words) == 1 or any("." in word and "," in word for word in words):
            words = bare.replace(",", " ").split()
        if words:
            # What commas remain are decimal, as Mission Planner writes them in some locales.
            yield line, [word.replace(",", ".") for word in words]


def is_wpl(text: str) -> bool:
    return _HEADER.search(text, 0, 4096) is not None


def parse_wpl(text: str) -> list[Item]:
    """Every row, home included."""
    header = _HEADER.search(text, 0, 4096)
    if header is None or header[1] not in ("110", "120"):
        raise InputError("the first line must be 'QGC WPL 110'; save it again in that format")
    header_line = len(text[: header.end()].splitlines())
    items: list[Item] = []
    for line, words in rows(text):
        if len(items) == MAX_ROWS:
            raise InputError(f"it has over {MAX_ROWS:,} rows, the limit of MAVLink; split it")
        if line > header_line:
            items.append(_item(line, words))
    return items


def _item(line: int, words: list[str]) -> Item:
    if len(words) not in (11, 12):
        raise InputError(f"line {line} has {len(words)} columns, and a WPL row needs 12")
    try:
        seq, _, frame, command, p1, p2, p3, p4, lat, lon, alt = map(float, words[:11])
        return Item(int(seq), int(frame), int(command), (p1, p2, p3, p4), lat, lon, alt)
    except (ValueError, OverflowError) as error:
        raise InputError(f"line {line} must hold only numbers: {shown(' '.join(words))}") from error


def write_wpl(items: Iterable[Item]) -> str:
    lines = ["QGC WPL 110"]
    for seq, frame, command, params, lat, lon, alt in items:
        values = (*(f"{each:.6f}" for each in params), f"{lat:.8f}", f"{lon:.8f}", f"{alt:.6f}")
        lines.append("\t".join((str(seq), "0", str(frame), str(command), *values, "1")))
    return "\n".join(lines) + "\n"
