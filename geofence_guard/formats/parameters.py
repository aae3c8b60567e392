"""An autopilot's parameters, as Mission Planner, MAVProxy and QGroundControl save them."""

import math
import re
from pathlib import Path

from geofence_guard.errors import InputError
from geofence_guard.formats.files import decode, naming, read_bytes

MAX_BYTES = 4 * 2**20
COMMENT = re.compile(r"#|//")
SEPARATOR = re.compile(r"""[\s,;:="']+""")
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,31}")
AUTOPILOT_COMPONENT = 1
FLAG = "@READONLY"


def read_parameters(path: Path) -> dict[str, float]:
    with naming(path):
        return parse_parameters(decode(read_bytes(path, MAX_BYTES)))


def parse_parameters(text: str) -> dict[str, float]:
    """Where a name comes twice, the later value wins, as on the autopilot."""
    values: dict[str, float] = {}
    vehicles = set()
    for number, line in enumerate(text.splitlines(), 1):
        content = COMMENT.split(line)[0].replace(FLAG, "")
        words = [word for word in SEPARATOR.split(content) if word]
        if not words or words[0].lower() in ("%include", "@include"):
            continue
        if len(words) == 5 and words[0].isdecimal() and words[1].isdecimal():
            if int(words[1]) != AUTOPILOT_COMPONENT:
                continue
            vehicles.add(words[0])
            words = words[2:4]
        if not values and not any(map(_is_number, words)) and "_" not in words[0]:
            continue  # A title, or the names of the columns.
        if len(words) != 2 or not NAME.fullmatch(words[0]) or not _is_number(words[1]):
            raise InputError(
                f"line {number}: expected a name and one number with a decimal point,"
                f" such as FS_GCS_TIMEOUT,2.5, but found {line.strip()[:60]!r}"
            )
        values[words[0].upper()] = _number(words[1])
    if len(vehicles) > 1:
        raise InputError(f"it holds vehicles {' and '.join(sorted(vehicles))}; keep only one")
    if not values:
        raise InputError("it holds no parameters; save them again from the ground station")
    return values


def _number(word: str) -> float:
    return float.fromhex(word) if word.lower().startswith("0x") else float(word)


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(_number(word))
    except (ValueError, OverflowError):
        return False
