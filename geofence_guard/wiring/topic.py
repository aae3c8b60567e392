"""A topic: its name, its delivery, and how its values travel as ROS messages."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from geofence_guard.wiring import records

T = TypeVar("T")

Message = Any
"""An rclpy or a rosbags message. Both have the same attributes."""

NewMessage = Callable[[str], Message]
"""Makes a blank message of a type such as `std_msgs/msg/String`."""


class Delivery(Enum):
    STREAM = auto()
    """For whatever is repeated. Heard reliably, one lost message can hold up the rest for 3 s."""
    QUEUE = auto()
    """Reliable, and each one matters."""
    LATCHED = auto()
    """Reliable, and a late subscriber gets the last."""


@dataclass(frozen=True)
class Codec(Generic[T]):
    message_type: str
    decode: Callable[[Message], T]
    """Raises ValueError, with the reason, for a message that must not be used."""
    encode: Callable[[T, Message, NewMessage], None]
    """Fills in a blank message. Its header is stamped already, in the `map` frame."""
    slow: bool = False
    """Decoding may take long enough to delay a setpoint, so a node defers it."""


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    name: str
    """Relative to the guard's namespace, unless it starts with a slash."""
    codec: Codec[T]
    delivery: Delivery
    doc: str


def record(kind: type[T]) -> Codec[T]:
    """A NamedTuple or a dict, as JSON in a String, for what no standard message describes."""

    def encode(value: T, message: Message, _new: NewMessage) -> None:
        message.data = records.dumps(value)

    return Codec("std_msgs/msg/String", lambda message: records.loads(kind, message.data), encode)
