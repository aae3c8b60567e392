"""The fence as RViz draws it."""

from typing import NamedTuple

from geofence_guard.wiring.codecs import SITE_FRAME, set_quaternion, set_vector, vector
from geofence_guard.wiring.topic import Codec, Delivery, Message, NewMessage, Topic
from geofence_guard.world.vectors import LEVEL, Vec

LINE_LIST, _TEXT, _DELETE_ALL = 5, 9, 3


class Wireframe(NamedTuple):
    name: str
    keep_in: bool
    lines: tuple[Vec, ...]
    """The two ends of each line, one after the other."""


def _add(array: Message, new: NewMessage, group: str, kind: int, keep_in: bool) -> Message:
    marker = new("visualization_msgs/msg/Marker")
    marker.header.frame_id = SITE_FRAME
    marker.ns, marker.id, marker.type = group, len(array.markers), kind
    set_quaternion(marker.pose.orientation, LEVEL)
    colour = marker.color
    colour.r, colour.g, colour.b, colour.a = (
        (0.1, 0.8, 0.3, 1.0) if keep_in else (0.9, 0.2, 0.2, 1.0)
    )
    array.markers.append(marker)
    return marker


def _encode(frames: tuple[Wireframe, ...], array: Message, new: NewMessage) -> None:
    _add(array, new, "", LINE_LIST, True).action = _DELETE_ALL
    for name, keep_in, lines in frames:
        outline = _add(array, new, "keep_in" if keep_in else "keep_out", LINE_LIST, keep_in)
        outline.scale.x = 0.5
        for point in lines:
            outline.points.append(new("geometry_msgs/msg/Point"))
            set_vector(outline.points[-1], point)
        label = _add(array, new, "names", _TEXT, keep_in)
        label.text, label.scale.z = name, 4.0
        set_vector(label.pose.position, lines[0])


def _decode(array: Message) -> tuple[Wireframe, ...]:
    pairs = zip(array.markers[1::2], array.markers[2::2], strict=True)
    return tuple(
        Wireframe(label.text, outline.ns == "keep_in", tuple(map(vector, outline.points)))
        for outline, label in pairs
    )


FENCE_MARKERS = Topic(
    "fence_markers",
    Codec("visualization_msgs/msg/MarkerArray", _decode, _encode),
    Delivery.LATCHED,
    "The active zones, for RViz.",
)
