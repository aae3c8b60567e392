"""The guard's values as standard ROS messages."""

import math
from typing import Any

from geofence_guard.wiring.topic import Codec, Message, NewMessage
from geofence_guard.world.events import Event, Level
from geofence_guard.world.setpoints import Frame, Setpoint
from geofence_guard.world.state import Battery, Motion
from geofence_guard.world.vectors import Quaternion, Vec, from_euler, inverse, rotate, yaw_of

SITE_FRAME = "map"
BODY_FRAME = "base_link"
UNLOCATED_VARIANCE = 1e6
"""A position variance, in m², from which odometry counts as giving only the height."""


def seconds(stamp: Message) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def set_stamp(stamp: Message, time: float) -> None:
    stamp.sec, stamp.nanosec = divmod(round(time * 1e9), 1_000_000_000)


def restamped(value: Any, shift: float) -> Any:
    if shift and "stamp" in getattr(value, "_fields", ()):
        return value._replace(stamp=value.stamp + shift)
    return value


def encoded(codec: Codec[Any], value: object, time: float, new: NewMessage) -> Message:
    """Stamped with `time`, unless the value has a stamp of its own."""
    message = new(codec.message_type)
    if header := getattr(message, "header", None):
        header.frame_id = SITE_FRAME
        set_stamp(header.stamp, time)
    codec.encode(value, message, new)
    return message


def vector(message: Message) -> Vec:
    return message.x, message.y, message.z


def set_vector(message: Message, value: Vec) -> None:
    message.x, message.y, message.z = float(value[0]), float(value[1]), float(value[2])


def quaternion(message: Message) -> Quaternion:
    """Normalised. All zeros is no rotation at all, and comes out as NaN."""
    size = math.hypot(message.x, message.y, message.z, message.w) or math.nan
    return message.x / size, message.y / size, message.z / size, message.w / size


def set_quaternion(message: Message, value: Quaternion) -> None:
    message.x, message.y, message.z, message.w = map(float, value)


def require_site_frame(message: Message) -> None:
    if (frame := message.header.frame_id) not in ("", SITE_FRAME):
        raise ValueError(f"its frame is '{frame}', not '{SITE_FRAME}'")


def decode_motion(message: Message) -> Motion:
    pose = message.pose
    attitude = quaternion(pose.pose.orientation)
    variance = float(max(pose.covariance[0], pose.covariance[7], 0.0))
    return Motion(
        seconds(message.header.stamp),
        vector(pose.pose.position),
        rotate(attitude, vector(message.twist.twist.linear)),
        attitude,
        math.sqrt(variance) if variance < UNLOCATED_VARIANCE else math.inf,
    )


def _decode_odom(message: Message) -> Motion:
    # A robot with no map frame has only `odom`, which is then its site frame.
    if message.header.frame_id != "odom":
        require_site_frame(message)
    return decode_motion(message)


def _encode_odom(motion: Motion, message: Message, _new: NewMessage) -> None:
    set_stamp(message.header.stamp, motion.stamp)
    message.child_frame_id = BODY_FRAME
    pose = message.pose
    set_vector(pose.pose.position, motion.position)
    set_quaternion(pose.pose.orientation, motion.attitude)
    pose.covariance[0] = pose.covariance[7] = min(motion.uncertainty**2, UNLOCATED_VARIANCE)
    set_vector(message.twist.twist.linear, rotate(inverse(motion.attitude), motion.velocity))


def _decode_twist(twist: Message) -> Setpoint:
    return Setpoint(velocity=vector(twist.linear), yaw_rate=twist.angular.z)


def _encode_twist(setpoint: Setpoint, twist: Message, _new: NewMessage) -> None:
    assert setpoint.velocity is not None
    set_vector(twist.linear, setpoint.velocity)
    twist.angular.z = float(setpoint.yaw_rate or 0.0)


def _decode_pose(message: Message) -> Setpoint:
    yaw = yaw_of(quaternion(message.pose.orientation))
    return Setpoint(
        position=vector(message.pose.position),
        yaw=None if math.isnan(yaw) else yaw,
        frame=Frame.LOCAL,
    )


def _encode_pose(setpoint: Setpoint, message: Message, _new: NewMessage) -> None:
    assert setpoint.position is not None
    set_vector(message.pose.position, setpoint.position)
    set_quaternion(message.pose.orientation, from_euler(0.0, 0.0, setpoint.yaw or 0.0))


def _encode_acceleration(setpoint: Setpoint, message: Message, _new: NewMessage) -> None:
    assert setpoint.acceleration is not None
    set_vector(message.vector, setpoint.acceleration)


def _decode_point(message: Message) -> Vec:
    require_site_frame(message)
    return vector(message.pose.position)


def _encode_point(point: Vec, message: Message, new: NewMessage) -> None:
    message.header.frame_id = SITE_FRAME
    _encode_pose(Setpoint(position=point), message, new)


def _decode_path(message: Message) -> tuple[Vec, ...]:
    require_site_frame(message)
    return tuple(map(_decode_point, message.poses))


def _encode_path(points: tuple[Vec, ...], message: Message, new: NewMessage) -> None:
    for point in points:
        message.poses.append(new("geometry_msgs/msg/PoseStamped"))
        _encode_point(point, message.poses[-1], new)


def _decode_battery(message: Message) -> Battery:
    # MAVROS turns an unknown level into -0.01.
    level = message.percentage if message.percentage >= 0 else math.nan
    return Battery(level, message.voltage, message.location)


def _encode_battery(battery: Battery, message: Message, _new: NewMessage) -> None:
    message.percentage, message.voltage = float(battery.level), float(battery.voltage)
    message.location, message.present = battery.pack, True


def add_status(
    array: Message, new: NewMessage, name: str, level: Level, text: str, **values: str
) -> None:
    """Append one status to a DiagnosticArray."""
    status = new("diagnostic_msgs/msg/DiagnosticStatus")
    # rclpy keeps an octet as bytes, and rosbags as a number.
    status.level = bytes([level]) if isinstance(status.level, bytes) else int(level)
    status.name, status.message = name, text
    for key, value in values.items():
        status.values.append(new("diagnostic_msgs/msg/KeyValue"))
        status.values[-1].key, status.values[-1].value = key, value
    array.status.append(status)


def _decode_event(message: Message) -> Event:
    (status,) = message.status
    level = ord(status.level) if isinstance(status.level, bytes) else status.level
    kind = {pair.key: pair.value for pair in status.values}["kind"]
    return Event(seconds(message.header.stamp), status.name, kind, status.message, Level(level))


def _encode_event(event: Event, message: Message, new: NewMessage) -> None:
    add_status(message, new, event.source, event.level, event.message, kind=event.kind)


def scalar(message_type: str, kind: type) -> Codec[Any]:
    """A std_msgs type that has only `data`."""
    return Codec(
        f"std_msgs/msg/{message_type}",
        lambda message: message.data,
        lambda value, message, _new: setattr(message, "data", kind(value)),
    )


ODOMETRY = Codec("nav_msgs/msg/Odometry", _decode_odom, _encode_odom)
TWIST = Codec("geometry_msgs/msg/Twist", _decode_twist, _encode_twist)
# MAVROS ignores a setpoint's frame_id, so a stack that moves over from it may send any.
TWIST_STAMPED: Codec[Setpoint] = Codec(
    "geometry_msgs/msg/TwistStamped",
    lambda message: _decode_twist(message.twist),
    lambda setpoint, message, new: _encode_twist(setpoint, message.twist, new),
)
POSE = Codec("geometry_msgs/msg/PoseStamped", _decode_pose, _encode_pose)
ACCELERATION = Codec(
    "geometry_msgs/msg/Vector3Stamped",
    lambda message: Setpoint(acceleration=vector(message.vector)),
    _encode_acceleration,
)
POINT = Codec("geometry_msgs/msg/PoseStamped", _decode_point, _encode_point)
PATH = Codec("nav_msgs/msg/Path", _decode_path, _encode_path)
BATTERY = Codec("sensor_msgs/msg/BatteryState", _decode_battery, _encode_battery)
EVENT = Codec("diagnostic_msgs/msg/DiagnosticArray", _decode_event, _encode_event)
