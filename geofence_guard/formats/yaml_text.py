"""YAML as people mean it: 1e3 is a number, 010 is ten, and 12:30 or a date is text."""

import re
from typing import Any

import yaml

from geofence_guard.errors import InputError

MAX_VALUES = 1_200_000
"""YAML is slow to load: this many take some fifteen seconds."""
MAX_DEPTH = 64
MAX_ALIASED = 1_000_000
"""Values that aliases may add, so that a few lines cannot unfold into billions."""

_TOO_DEEP = f"its nesting is over the limit of {MAX_DEPTH} levels; flatten it"
_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise InputError(f"line {line}: '{key.value}' is given twice; keep one")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {
    first: [each for each in found if each[0].removeprefix(_TAG) in ("bool", "null", "merge")]
    for first, found in yaml.CSafeLoader.yaml_implicit_resolvers.items()
}
for _name, _pattern in (
    ("int", r"[-+]?[0-9]{1,18}$"),
    ("float", r"[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|\.inf|\.nan)$"),
):
    for _first in "+-.0123456789":
        _Loader.yaml_implicit_resolvers.setdefault(_first, []).append(
            (_TAG + _name, re.compile(_pattern))
        )
_Loader.add_constructor(_TAG + "int", lambda _loader, node: int(node.value))


def parse_yaml(text: str) -> Any:
    _check_length(text)
    try:
        _check_size(text)
        return yaml.load(text, _Loader)
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        if "nesting" in str(error.problem):  # Recent libyaml looks ahead, and may notice first.
            raise InputError(_TOO_DEEP) from error
        line = error.problem_mark.line if error.problem_mark else 0
        tabbed = "\t" in "".join(text.splitlines()[line : line + 1])
        cure = "indent with spaces, not tabs" if tabbed else "check its indents and brackets"
        raise InputError(f"line {line + 1}: not valid YAML ({error.problem}); {cure}") from error
    except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError) as error:
        # PyYAML lets plain errors out of a value that does not fit its explicit !!tag.
        raise InputError(f"not valid YAML ({' '.join(str(error).split())})") from error


def _check_length(text: str) -> None:
    if sum(map(text.count, (",", "\n", "- - "))) > MAX_VALUES:
        raise InputError(f"it is over the limit of {MAX_VALUES:,} values for YAML; use JSON")


def _check_size(text: str) -> None:
    """Walk the events before anything is built, since building recurses."""
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    aliased = 0
    for values, event in enumerate(yaml.parse(text, _Loader)):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values + aliased))
            sizes[event.anchor] = MAX_ALIASED + 1  # Until it closes, an alias to it is endless.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values + aliased - before
        elif isinstance(event, yaml.AliasEvent):
            aliased += sizes.get(event.anchor, 1)
        if len(opened) > MAX_DEPTH:
            raise InputError(_TOO_DEEP)
        if aliased > MAX_ALIASED:
            raise InputError(f"its aliases unfold past the limit of {MAX_ALIASED:,} values")


class _Dumper(yaml.CSafeDumper):
    """Quotes all text that `parse_yaml` or any other reader would take for something else."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: found + yaml.CSafeDumper.yaml_implicit_resolvers.get(first, [])
        for first, found in _Loader.yaml_implicit_resolvers.items()
    }


def dump_yaml(document: object) -> str:
    text: str = yaml.dump(
        document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    _check_length(text)
    return text
