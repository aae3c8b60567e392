"""The planner's probes, as a marker for RViz."""

from geofence_guard.planning.steering import Probes
from geofence_guard.wiring.codecs import set_vector, vector
from geofence_guard.wiring.markers import LINE_LIST
from geofence_guard.wiring.topic import Codec, Delivery, Message, NewMessage, Topic
from geofence_guard.world.vectors import ZERO


def _decode(marker: Message) -> Probes:
    points = [vector(point) for point in marker.points]
    clear = tuple(colour.g > 0 for colour in marker.colors[1::2])
    return Probes(points[0] if points else ZERO, tuple(points[1::2]), clear)


def _encode(probes: Probes, marker: Message, new: NewMessage) -> None:
    marker.ns, marker.type = "probes", LINE_LIST
    marker.pose.orientation.w = marker.color.a = 1.0
    marker.scale.x, marker.lifetime.sec = 0.05, 1
    origin = new("geometry_msgs/msg/Point")
    set_vector(origin, probes.origin)
    red, green = new("std_msgs/msg/ColorRGBA"), new("std_msgs/msg/ColorRGBA")
    red.r = red.a = green.g = green.a = 1.0
    for end, clear in zip(probes.ends, probes.clear, strict=True):
        marker.points.extend([origin, new("geometry_msgs/msg/Point")])
        set_vector(marker.points[-1], end)
        marker.colors.extend([green if clear else red] * 2)


PROBES = Topic(
    "probes",
    Codec("visualization_msgs/msg/Marker", _decode, _encode),
    Delivery.STREAM,
    "The planner's probes: green if clear, red if blocked.",
)
