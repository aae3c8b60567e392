"""Turns bytes into messages and back, through rosbags."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_idl, get_types_from_msg
from rosbags.typesys import get_typestore as new_store
from rosbags.typesys.store import Typestore

from geofence_guard.errors import InputError
from geofence_guard.formats.bags.mavros_types import FIELDS
from geofence_guard.formats.bags.storage import Channel, zstd
from geofence_guard.wiring.topic import Message

UNREADABLE = (SerdeError, zstd.ZstdError, AssertionError, ValueError, TypeError, LookupError)
"""What unpacking or decoding one bad message raises."""
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
DIVIDER = re.compile(r"^={80}\n(MSG|IDL): (\S+)\n", re.MULTILINE)


def full_name(message_type: str) -> str:
    """ROS 1 and the fields of a definition leave out the `msg`."""
    return message_type if "/msg/" in message_type else message_type.replace("/", "/msg/")


class Unpackers:
    """Learns the types of one bag. Parsing a definition is slow, so each is parsed only once."""

    def __init__(self) -> None:
        self._stores = {"cdr": new_store(Stores.ROS2_JAZZY), "ros1": new_store(Stores.EMPTY)}

    def of(self, channel: Channel) -> Callable[[bytes], Message]:
        kind = full_name(channel.message_type)
        if channel.serialization not in self._stores:
            raise InputError(f"{channel.topic} is stored as {channel.serialization!r}, not as CDR")
        store = self._stores[channel.serialization]
        try:
            _learn(store, kind, _sections(kind, channel.definition))
        except (TypesysError, KeyError, RecursionError, SyntaxError) as error:
            raise InputError(
                f"the definition of {kind}, on {channel.topic}, is missing or damaged"
            ) from error
        if channel.serialization == "ros1":
            return lambda data: store.deserialize_ros1(data, kind)
        return lambda data: store.deserialize_cdr(
            zstd.decompress(data) if data.startswith(ZSTD_MAGIC) else data, kind
        )


def _sections(kind: str, definition: str) -> dict[str, Callable[[], Any]]:
    """A parser for each type that a definition holds."""
    first, *rest = DIVIDER.split(definition)
    texts = {name: fields.replace(", ", "\n") for name, fields in FIELDS.items()}
    texts |= {kind: first} if first.strip() else {}
    parsers: dict[str, Callable[[], Any]] = {
        name: partial(_parse_msg, text, name) for name, text in texts.items()
    }
    for language, name, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parsers[full_name(name)] = (
            partial(get_types_from_idl, text)
            if language == "IDL"
            else partial(_parse_msg, text, full_name(name))
        )
    return parsers


def _parse_msg(text: str, name: str) -> Any:
    # Comments and constants are most of a definition, and no part of a message.
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    fields = (line for line in lines if line and "=" not in line.replace("<=", ""))
    return get_types_from_msg("\n".join(fields), name)


def _learn(store: Typestore, kind: str, parsers: dict[str, Callable[[], Any]]) -> None:
    if kind in store.fielddefs:
        return
    parsed = parsers[kind]()[kind]
    for _, (node, detail) in parsed[1]:
        inner, name = detail[0] if node in (Nodetype.ARRAY, Nodetype.SEQUENCE) else (node, detail)
        if inner is Nodetype.NAME:
            _learn(store, name, parsers)
    store.register({kind: parsed})


@cache
def standard_types() -> Typestore:
    return new_store(Stores.ROS2_JAZZY)


def define(message_type: str) -> str:
    return standard_types().generate_msgdef(message_type, ros_version=2)[0]


def pack(message: Message) -> bytes:
    return bytes(standard_types().serialize_cdr(message, message.__msgtype__))


def new_message(message_type: str) -> Message:
    """A blank message of a standard type, as rclpy would make it."""
    return _maker(message_type)()


@cache
def _maker(message_type: str) -> Callable[[], Message]:
    store = standard_types()
    kind: Any = store.types[message_type]
    makers = [_field_maker(*field) for _, field in store.fielddefs[message_type][1]]
    return lambda: kind(*[make() for make in makers])


def _field_maker(node: Nodetype, detail: Any) -> Callable[[], Any]:
    if node is Nodetype.NAME:
        return _maker(detail)
    if node is Nodetype.BASE:
        return {"string": str, "bool": bool, "float32": float, "float64": float}.get(detail[0], int)
    (inner, element), length = detail
    if inner is Nodetype.NAME or element[0] == "string":
        return list
    return partial(np.zeros, length if node is Nodetype.ARRAY else 0, element[0])
