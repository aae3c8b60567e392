"""NamedTuples to JSON and back, led by their annotations."""

import json
import math
from collections.abc import Callable
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")


def to_plain(value: Any) -> Any:
    """A value that is strict JSON: NaN and the infinities become text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Enum):
        return value.value
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: to_plain(each) for name, each in value.items()}
    return [to_plain(each) for each in value] if isinstance(value, tuple | list) else value


def dumps(value: object) -> str:
    return json.dumps(to_plain(value), separators=(",", ":"))


def loads(kind: type[T], text: str) -> T:
    """Fields that the text lacks take their defaults, so older bags keep opening."""
    value: T = _reader(kind)(json.loads(text))  # type: ignore[arg-type]
    return value


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        (read,) = (_reader(part) for part in parts if part is not NoneType)
        return lambda plain: None if plain is None else read(plain)
    if origin is tuple and parts[-1] is Ellipsis:
        return lambda plain: tuple(map(_reader(parts[0]), plain))
    if origin is tuple:
        readers = [_reader(part) for part in parts]
        return lambda plain: tuple(read(each) for read, each in zip(readers, plain, strict=True))
    if hasattr(kind, "_fields"):
        named = {name: _reader(part) for name, part in get_type_hints(kind).items()}
        return lambda plain: kind(**{k: read(plain[k]) for k, read in named.items() if k in plain})
    read_scalar: Callable[[Any], Any] = kind
    return read_scalar
