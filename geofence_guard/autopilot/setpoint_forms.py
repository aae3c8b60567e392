"""MAVROS's own setpoint messages, to and from the guard's one setpoint type."""

import math

from geofence_guard.autopilot.datums import GeoPoint
from geofence_guard.autopilot.mission_items import ABOVE_SEA, site_point
from geofence_guard.wiring.codecs import quaternion, set_quaternion, set_vector, vector
from geofence_guard.wiring.topic import Message, NewMessage
from geofence_guard.world.setpoints import Frame, Setpoint
from geofence_guard.world.site import Site
from geofence_guard.world.vectors import Vec, add, subtract, yaw_of

# Whatever their names, MAVROS takes east, north, up in these frames, or forward, left, up.
LOCAL_NED, LOCAL_OFFSET_NED, BODY_NED, BODY_OFFSET_NED = 1, 7, 8, 9
GLOBAL, GLOBAL_ABOVE_HOME = 5, (3, 6)

# A set bit in a type mask means "ignore this".
POSITION, VELOCITY, ACCELERATION = 7, 7 << 3, 7 << 6
THIRD_AXES = 4 | 4 << 3 | 4 << 6
FORCE, YAW, YAW_RATE = 1 << 9, 1 << 10, 1 << 11
ROLL_PITCH_RATES, BODY_YAW_RATE, THRUST, ORIENTATION = 3, 4, 64, 128


def _read_masked(message: Message, position: Vec, frame: Frame, height: float) -> Setpoint:
    """A vector that leaves out its third axis, as a rover's does, keeps the vehicle at `height`."""
    mask = message.type_mask
    if mask & FORCE and mask & ACCELERATION != ACCELERATION:
        return Setpoint(unchecked="a force setpoint")
    vectors: list[Vec | None] = []
    for bits, value, level in (
        (VELOCITY, vector(message.velocity), 0.0),
        (POSITION, position, height),
        (ACCELERATION, vector(message.acceleration_or_force), 0.0),
    ):
        if mask & bits == bits:
            vectors.append(None)
        elif mask & bits & ~THIRD_AXES:
            return Setpoint(unchecked="a setpoint with only some axes of a vector")
        else:
            vectors.append((value[0], value[1], level if mask & bits else value[2]))
    return Setpoint(
        velocity=vectors[0],
        position=vectors[1],
        acceleration=vectors[2],
        yaw=None if mask & YAW else float(message.yaw),
        yaw_rate=None if mask & YAW_RATE else float(message.yaw_rate),
        frame=frame,
    )


def read_local(message: Message, here: Vec) -> Setpoint:
    """A PositionTarget. `here` is the vehicle's local position."""
    frame, position = message.coordinate_frame, vector(message.position)
    if frame in (BODY_NED, BODY_OFFSET_NED):
        return _read_masked(message, position, Frame.BODY, 0.0)
    if frame in (LOCAL_NED, LOCAL_OFFSET_NED):
        target = position if frame == LOCAL_NED else add(here, position)
        return _read_masked(message, target, Frame.LOCAL, here[2])
    return Setpoint(unchecked=f"a local setpoint in coordinate frame {frame}")


def _place(setpoint: Setpoint, site: Site, frame: int) -> Setpoint:
    """Move a position from latitude, longitude and height into the site frame."""
    if setpoint.position is None:
        return setpoint
    point = GeoPoint(*setpoint.position)
    if frame not in ABOVE_SEA + GLOBAL_ABOVE_HOME:
        return Setpoint(unchecked="a global position with a height above terrain")
    if not point.valid:
        return Setpoint(unchecked="a global position that is not on the Earth")
    if position := site_point(site, point, frame):
        return setpoint._replace(position=position)
    return Setpoint(unchecked="a global position, while the origin, home or sea level is unknown")


def read_global(message: Message, site: Site, up: float) -> Setpoint:
    """A GlobalPositionTarget. Unlike a fix's, its height is not above the ellipsoid."""
    point = (message.latitude, message.longitude, float(message.altitude))
    setpoint = _place(_read_masked(message, point, Frame.SITE, 0.0), site, message.coordinate_frame)
    if setpoint.position and message.type_mask & POSITION:
        return setpoint._replace(position=(*setpoint.position[:2], up))
    return setpoint


def read_geo_pose(message: Message, site: Site, *, above_ellipsoid: bool = False) -> Setpoint:
    """A GeoPoseStamped, whose height MAVROS passes on as one above sea level."""
    point, yaw = message.pose.position, yaw_of(quaternion(message.pose.orientation))
    height = point.altitude - ((site.geoid or 0.0) if above_ellipsoid else 0.0)
    setpoint = Setpoint(
        position=(point.latitude, point.longitude, height), yaw=None if math.isnan(yaw) else yaw
    )
    return _place(setpoint, site, GLOBAL)


def read_attitude(message: Message) -> Setpoint:
    """An AttitudeTarget."""
    mask, rates = message.type_mask, message.body_rate
    if mask & ORIENTATION or (~mask & ROLL_PITCH_RATES and (rates.x or rates.y)):
        return Setpoint(unchecked="body rates")
    if mask & THRUST:
        return Setpoint(unchecked="an attitude with no thrust")
    return Setpoint(
        attitude=quaternion(message.orientation),
        thrust=float(message.thrust),
        yaw_rate=None if mask & BODY_YAW_RATE else rates.z,
    )


def in_local_frame(setpoint: Setpoint, offset: Vec) -> Setpoint:
    """`offset` is the site position less the autopilot's local position."""
    if setpoint.frame is not Frame.SITE:
        return setpoint
    position = setpoint.position and subtract(setpoint.position, offset)
    return setpoint._replace(position=position, frame=Frame.LOCAL)


def write_local(setpoint: Setpoint, message: Message, _new: NewMessage) -> None:
    """A PositionTarget, which says its own frame, whatever MAVROS's `mav_frame` parameters say."""
    message.coordinate_frame = LOCAL_NED
    if setpoint.frame is Frame.BODY:
        message.coordinate_frame = BODY_OFFSET_NED if setpoint.position else BODY_NED
    mask = YAW * (setpoint.yaw is None) | YAW_RATE * (setpoint.yaw_rate is None)
    for value, field, bits in (
        (setpoint.position, message.position, POSITION),
        (setpoint.velocity, message.velocity, VELOCITY),
        (setpoint.acceleration, message.acceleration_or_force, ACCELERATION),
    ):
        if value is None:
            mask |= bits
        else:
            set_vector(field, value)
    message.type_mask = mask
    message.yaw, message.yaw_rate = float(setpoint.yaw or 0), float(setpoint.yaw_rate or 0)


def write_attitude(setpoint: Setpoint, message: Message, _new: NewMessage) -> None:
    assert setpoint.attitude is not None
    # ArduPilot takes all three rates or none.
    rates_ignored = ROLL_PITCH_RATES | BODY_YAW_RATE if setpoint.yaw_rate is None else 0
    message.type_mask = rates_ignored | THRUST * (setpoint.thrust is None)
    set_quaternion(message.orientation, setpoint.attitude)
    message.body_rate.z, message.thrust = float(setpoint.yaw_rate or 0), float(setpoint.thrust or 0)
