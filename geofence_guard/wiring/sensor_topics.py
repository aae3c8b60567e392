"""The range sensors' topics, and the obstacles that the planner remembers from them."""

import math
from array import array

import numpy as np
from numpy.typing import NDArray

from geofence_guard.wiring.codecs import BODY_FRAME, SITE_FRAME, seconds, set_stamp
from geofence_guard.wiring.topic import Codec, Delivery, Message, NewMessage, Topic, record
from geofence_guard.world.obstacles import Cloud, Ping, Readings, Scan, SensorReport
from geofence_guard.world.site import Floats

FLOAT32, FLOAT64 = 7, 8
"""PointField's data types."""


def _limits_fault(low: float, high: float) -> str:
    sensible = 0 <= low <= high and high > 0
    return "" if sensible else f"its range limits, {low:g} to {high:g} m, make no sense"


def _fill(message: Message, name: str, values: NDArray[np.generic]) -> None:
    # rclpy keeps a sequence of numbers as an array.array, and rosbags as a numpy array.
    native = isinstance(getattr(message, name), array)
    setattr(message, name, array(values.dtype.char, values.tobytes()) if native else values)


def _decode_scan(message: Message) -> Scan:
    start, step = float(message.angle_min), float(message.angle_increment)
    limits = float(message.range_min), float(message.range_max)
    ranges, fault = np.asarray(message.ranges, dtype=float), _limits_fault(*limits)
    if not (math.isfinite(start + step) and step and len(ranges)):
        fault = "it has no beams, or no angles for them"
    return Scan(seconds(message.header.stamp), start, step, *limits, ranges, fault)


def _encode_scan(scan: Scan, message: Message, _new: NewMessage) -> None:
    set_stamp(message.header.stamp, scan.stamp)
    message.header.frame_id = BODY_FRAME
    start, step, message.range_min, message.range_max = map(float, scan[1:5])
    message.angle_min, message.angle_increment = start, step
    message.angle_max = start + step * (len(scan.ranges) - 1)
    _fill(message, "ranges", scan.ranges.astype(np.float32))


def _decode_points(message: Message) -> Readings:
    shape = message.height, message.width
    if 0 in shape:
        return np.empty((0, 3))
    fields = {field.name: field for field in message.fields if field.datatype in (FLOAT32, FLOAT64)}
    if not fields.keys() >= set("xyz"):
        raise ValueError("it has no floating-point x, y and z fields")
    order = ">" if message.is_bigendian else "<"
    strides = message.row_step or message.width * message.point_step, message.point_step
    data = np.frombuffer(message.data, np.uint8)
    columns: list[Readings] = []
    for field in map(fields.__getitem__, "xyz"):
        kind = f"{order}f{4 if field.datatype == FLOAT32 else 8}"
        try:
            columns.append(np.ndarray(shape, kind, data, field.offset, strides))
        except (TypeError, ValueError):
            raise ValueError("its data is shorter than its width and height say") from None
    return np.stack(columns).reshape(3, -1).T


def _encode_points(points: Readings, message: Message, new: NewMessage) -> None:
    for place, name in enumerate("xyz"):
        field = new("sensor_msgs/msg/PointField")
        field.name, field.offset, field.datatype, field.count = name, 4 * place, FLOAT32, 1
        message.fields.append(field)
    message.height, message.width = 1, len(points)
    message.point_step, message.row_step = 12, 12 * len(points)
    _fill(message, "data", np.ascontiguousarray(points, "<f4").view(np.uint8).ravel())


def _decode_cloud(message: Message) -> Cloud:
    stamp = seconds(message.header.stamp)
    try:
        return Cloud(stamp, _decode_points(message), message.header.frame_id == SITE_FRAME)
    except ValueError as error:
        return Cloud(stamp, np.empty((0, 3)), fault=str(error))


def _encode_cloud(cloud: Cloud, message: Message, new: NewMessage) -> None:
    set_stamp(message.header.stamp, cloud.stamp)
    message.header.frame_id = SITE_FRAME if cloud.in_site_frame else BODY_FRAME
    _encode_points(cloud.points, message, new)


def _decode_ping(message: Message) -> Ping:
    width, limits = message.field_of_view, (message.min_range, message.max_range)
    fault = _limits_fault(*limits)
    if not 0 <= width <= math.tau:
        fault = f"its field of view, {width:g}, is not in radians"
    return Ping(seconds(message.header.stamp), width, *limits, message.range, fault)


def _encode_ping(ping: Ping, message: Message, _new: NewMessage) -> None:
    set_stamp(message.header.stamp, ping.stamp)
    message.header.frame_id = BODY_FRAME
    message.field_of_view, message.min_range, message.max_range = map(float, ping[1:4])
    message.range = float(ping.range)


SCAN = Topic(
    "scan",
    Codec("sensor_msgs/msg/LaserScan", _decode_scan, _encode_scan),
    Delivery.STREAM,
    "A planar lidar.",
)
POINTS = Topic(
    "points",
    Codec("sensor_msgs/msg/PointCloud2", _decode_cloud, _encode_cloud),
    Delivery.STREAM,
    "A depth camera or a 3D lidar, in its own frame or in `map`.",
)
RANGE = Topic(
    "range",
    Codec("sensor_msgs/msg/Range", _decode_ping, _encode_ping),
    Delivery.STREAM,
    "A rangefinder or a sonar.",
)
OBSTACLES: Topic[Floats] = Topic(
    "obstacles",
    Codec(
        "sensor_msgs/msg/PointCloud2",
        lambda message: _decode_points(message).astype(float),
        _encode_points,
    ),
    Delivery.STREAM,
    "The nearest remembered obstacle in each direction, in the site frame.",
)
SENSOR_STATUS = Topic(
    "sensor_status", record(SensorReport), Delivery.STREAM, "Silent sensors, and how far they see."
)
