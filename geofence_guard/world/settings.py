"""Parameters: declared once on a dataclass, and checked the same way wherever they come from."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field, fields, is_dataclass, replace
from enum import Enum
from functools import cache
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from geofence_guard.errors import InputError, suggestion

T = TypeVar("T")

LARGEST = 1e12


def setting(
    default: T, doc: str, low: float = -LARGEST, high: float = LARGEST, *, fixed: bool = False
) -> T:
    """Declare a parameter. A `fixed` one cannot change while the node runs.

    Its type is bool, int, float, str, an Enum, a tuple of one of those, or a frozen dataclass of
    settings, whose names then start with this one's and a dot.
    """
    return field(default=default, metadata={"doc": doc, "low": low, "high": high, "fixed": fixed})


class Declaration(NamedTuple):
    name: str
    type: Any
    default: Any
    doc: str
    low: float
    high: float
    fixed: bool

    def parse(self, value: object) -> Any:
        if get_origin(self.type) is not tuple:
            return self._parse_one(self.type, value)
        items = value if isinstance(value, list | tuple) else [value]
        # ROS has no empty list, so [""] stands for one.
        return tuple(self._parse_one(get_args(self.type)[0], each) for each in items if each != "")

    def _parse_one(self, kind: Any, value: object) -> Any:
        if issubclass(kind, Enum):
            choices = {member.value: member for member in kind}
            word = value.value if isinstance(value, kind) else str(value).lower()
            if word not in choices:
                raise InputError(f"{self.name} cannot be '{value}': {suggestion(word, choices)}")
            return choices[word]
        accepted = (int, float) if kind is float else kind
        if not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool):
            wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
            raise InputError(f"{self.name} must be {wanted[kind]}, not {value!r}")
        if isinstance(value, int | float) and not self.low <= value <= self.high:
            raise InputError(f"{self.name} must be from {self.low:g} to {self.high:g}, not {value}")
        return kind(value)


@cache
def declarations(group: type) -> tuple[Declaration, ...]:
    """Every parameter of a settings dataclass, under its full name."""
    return tuple(_declare(group(), ""))


def _declare(defaults: Any, prefix: str) -> Iterator[Declaration]:
    types = get_type_hints(type(defaults))
    for each in fields(defaults):
        default = getattr(defaults, each.name)
        if is_dataclass(default):
            yield from _declare(default, f"{prefix}{each.name}.")
        else:
            yield Declaration(prefix + each.name, types[each.name], default, **each.metadata)


def flatten(values: Mapping[str, object], prefix: str = "") -> dict[str, object]:
    """Turn nested mappings into dotted names, as ROS does."""
    flat: dict[str, object] = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


class Parameters:
    """The values that differ from the defaults, checked against the groups they belong to.

    What the user chose wins over what the autopilot reported, which wins over a default.
    A group refuses a bad combination by raising InputError in `__post_init__`.
    """

    def __init__(
        self,
        groups: Iterable[type],
        chosen: Mapping[str, object],
        reported: Mapping[str, object] | None = None,
    ) -> None:
        self.groups = tuple(groups)
        self.declared = {each.name: each for group in self.groups for each in declarations(group)}
        self.chosen = self._parse(chosen)
        self.reported = self._parse(reported or {})
        values = self.reported | self.chosen
        self._built = {group: _filled(group(), values, "") for group in self.groups}

    def __getitem__(self, group: type[T]) -> T:
        built: T = self._built[group]
        return built

    def changed(self, chosen: Mapping[str, object]) -> "Parameters":
        return Parameters(self.groups, self.chosen | flatten(chosen), self.reported)

    def with_reported(self, reported: Mapping[str, object]) -> "Parameters":
        return Parameters(self.groups, self.chosen, reported)

    def _parse(self, values: Mapping[str, object]) -> dict[str, object]:
        flat = flatten(values)
        for name in flat.keys() - self.declared.keys():
            raise InputError(f"no parameter is named '{name}': {suggestion(name, self.declared)}")
        return {name: self.declared[name].parse(value) for name, value in flat.items()}


def _filled(defaults: Any, values: Mapping[str, object], prefix: str) -> Any:
    changes = {}
    for each in fields(defaults):
        name, default = prefix + each.name, getattr(defaults, each.name)
        nested = is_dataclass(default)
        changes[each.name] = (
            _filled(default, values, f"{name}.") if nested else values.get(name, default)
        )
    return replace(defaults, **changes)
