"""YAML and JSON, loaded within limits, and the checks that readers make on what they hold.

Each check takes `where`, the place in the file as its message should name it.
"""

import json
import math
import re
import reprlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from geofence_guard.errors import InputError, suggestion
from geofence_guard.formats.files import decode, naming, read_bytes

T = TypeVar("T")

MAX_LISTS = 5_000_000
_LONGEST_FLOW_YAML = 2**20
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)
_JSON_START = re.compile(r"\s*[{\[]")


def read_document(path: Path) -> Any:
    """A YAML or JSON file. Errors name the file."""
    with naming(path):
        return parse_document(decode(read_bytes(path)))


def parse_document(text: str) -> Any:
    from geofence_guard.formats.yaml_text import parse_yaml

    bare = _COMMENT_LINE.sub("", text)
    if not _JSON_START.match(bare):
        return parse_yaml(text)
    try:
        return parse_json(bare)
    except InputError as not_json:
        # YAML may start with a brace too, but then its first key has no quotes.
        if len(text) > _LONGEST_FLOW_YAML or re.match(r'[\s{\[]*"', bare):
            raise
        try:
            return parse_yaml(text)
        except InputError:
            raise not_json from None


def parse_json(text: str) -> Any:
    if text.count("[") > MAX_LISTS:
        raise InputError(f"it holds over {MAX_LISTS:,} points or lists; cut it to your area")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON ({error.msg}); mend or export again") from error
    except RecursionError as error:
        raise InputError("its nesting is over the limit; flatten it") from error
    except ValueError as error:
        raise InputError("a number in it has thousands of digits; shorten it") from error


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    return "nothing" if value is None else reprlib.repr(value)


def mapping(
    value: object, where: str, known: Collection[str] | None = None, needed: Collection[str] = ()
) -> dict[str, Any]:
    """A mapping with its keys in lower case. Given `known`, any other key is refused."""
    if not isinstance(value, Mapping):
        raise InputError(f"{where} must be a mapping of keys to values, not {shown(value)}")
    folded = {str(key).strip().lower(): each for key, each in value.items()}
    for key in folded:
        if known is not None and key not in known:
            raise InputError(f"{where} has an unknown key {shown(key)}: {suggestion(key, known)}")
    for key in needed:
        if folded.get(key) is None:
            raise InputError(f"{where} has no '{key}'; add it")
    return folded


def sequence(value: object, where: str) -> list[Any]:
    """A list. A key with no value is an empty one."""
    if value is not None and not isinstance(value, list | tuple):
        raise InputError(f"{where} must be a list, not {shown(value)}")
    return list(value or ())


def number(value: Any, where: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number, which may be in quotes."""
    try:
        result = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise InputError(f"{where} must be a number such as 12.5, not {shown(value)}")
    if not low <= result <= high:
        span = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{where} must be {span}, not {result:g}")
    return result


def numbers(value: object, where: str, *counts: int) -> tuple[float, ...]:
    """A list of numbers, as long as one of `counts`."""
    if not isinstance(value, list | tuple) or len(value) not in counts:
        wanted = " or ".join(map(str, counts))
        raise InputError(f"{where} must be a list of {wanted} numbers, not {shown(value)}")
    return tuple(number(each, where) for each in value)


def flag(value: object, where: str) -> bool:
    return choice(value, where, {"true": True, "false": False})


def choice(value: object, where: str, meanings: Mapping[str, T]) -> T:
    """What a word stands for, whatever its case."""
    word = str(value).strip().lower() if isinstance(value, str | int) else ""
    if word not in meanings:
        raise InputError(f"{where} cannot be {shown(value)}: {suggestion(word, meanings)}")
    return meanings[word]
