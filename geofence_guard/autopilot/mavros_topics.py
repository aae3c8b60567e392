"""MAVROS's topics. Those that are read deliver the message as it came."""

from typing import Any, NoReturn

from geofence_guard.autopilot import frames, setpoint_forms
from geofence_guard.autopilot.readiness import Readiness
from geofence_guard.autopilot.settings import BridgeSettings
from geofence_guard.wiring import codecs, topics
from geofence_guard.wiring.topic import Codec, Delivery, Message, NewMessage, Topic, record

STREAM, QUEUE, LATCHED = Delivery


def _as_it_came(message: Message) -> Message:
    return message


def _never_written(_value: object, _message: Message, _new: NewMessage) -> NoReturn:
    raise NotImplementedError


def _read(name: str, kind: str, delivery: Delivery = STREAM, doc: str = "") -> Topic[Message]:
    codec = Codec(kind.replace("/", "/msg/"), _as_it_came, _never_written)
    return Topic(name, codec, delivery, doc)


def _written(name: str, kind: str, encode: Any) -> Topic[Any]:
    return Topic(name, Codec(kind.replace("/", "/msg/"), _as_it_came, encode), STREAM, "")


def _encode_text(value: tuple[int, str], message: Message, _new: NewMessage) -> None:
    message.severity, message.text = value


def _form(name: str, kind: str, doc: str) -> Topic[Message]:
    return _read(name, kind, STREAM, doc)


RAW_LOCAL = _form("setpoint_raw/local", "mavros_msgs/PositionTarget", "Any local target.")
RAW_GLOBAL = _form("setpoint_raw/global", "mavros_msgs/GlobalPositionTarget", "Any global target.")
RAW_ATTITUDE = _form("setpoint_raw/attitude", "mavros_msgs/AttitudeTarget", "Attitude and thrust.")
GEO_POSE = _form(
    "setpoint_position/global", "geographic_msgs/GeoPoseStamped", "A position, above sea level."
)
GEO_POSE_TO_LOCAL = _form(
    "setpoint_position/global_to_local",
    "geographic_msgs/GeoPoseStamped",
    "A position, above the ellipsoid.",
)
ATTITUDE = _form("setpoint_attitude/attitude", "geometry_msgs/PoseStamped", "An attitude.")
BODY_RATES = _form("setpoint_attitude/cmd_vel", "geometry_msgs/TwistStamped", "Always refused.")
THRUST = _form("setpoint_attitude/thrust", "mavros_msgs/Thrust", "The thrust for an attitude.")
FORMS = (
    *(RAW_LOCAL, RAW_GLOBAL, RAW_ATTITUDE, GEO_POSE, GEO_POSE_TO_LOCAL),
    *(ATTITUDE, BODY_RATES, THRUST),
)
"""The setpoints that the bridge takes, in the guard's namespace, and passes to the monitor."""

BYPASSES = (
    *(each.name for each in (*FORMS, *topics.COMMANDS) if each is not topics.CMD_OTHER),
    "setpoint_trajectory/local",
)
"""The topics in MAVROS's namespace through which a vehicle can be steered."""

READINESS = Topic("readiness", record(Readiness), LATCHED, "What is missing or unsafe.")


class MavrosTopics:
    def __init__(self, settings: BridgeSettings) -> None:
        self.prefix = at = f"/{settings.mavros.strip('/')}/".replace("//", "/")
        link = f"/uas{settings.autopilot_system}/"

        self.state = _read(at + "state", "mavros_msgs/State", LATCHED)
        self.extended_state = _read(at + "extended_state", "mavros_msgs/ExtendedState")
        self.sys_status = _read(at + "sys_status", "mavros_msgs/SysStatus")
        self.rc = _read(at + "rc/in", "mavros_msgs/RCIn")
        self.texts = _read(at + "statustext/recv", "mavros_msgs/StatusText")
        self.battery = Topic(at + "battery", codecs.BATTERY, STREAM, "")
        self.parameter = _read(at + "param/event", "mavros_msgs/ParamEvent", QUEUE)
        self.frames = _read(link + "mavlink_source", "mavros_msgs/Mavlink")

        self.odom = _read(at + "local_position/odom", "nav_msgs/Odometry")
        self.pose = _read(at + "local_position/pose", "geometry_msgs/PoseStamped")
        self.velocity = _read(at + "local_position/velocity_local", "geometry_msgs/TwistStamped")
        self.fix = _read(at + "global_position/global", "sensor_msgs/NavSatFix")
        self.depth = _read(at + "global_position/rel_alt", "std_msgs/Float64")
        self.depth_rate = _read(at + "global_position/local", "nav_msgs/Odometry")
        self.origin = _read(
            at + "global_position/gp_origin", "geographic_msgs/GeoPointStamped", LATCHED
        )
        self.home = _read(at + "home_position/home", "mavros_msgs/HomePosition", LATCHED)
        self.fence = _read(at + "geofence/fences", "mavros_msgs/WaypointList", LATCHED)
        self.rally = _read(at + "rallypoint/rallypoints", "mavros_msgs/WaypointList", LATCHED)
        self.mission = _read(at + "mission/waypoints", "mavros_msgs/WaypointList", LATCHED)

        self.send_target = _written(
            at + RAW_LOCAL.name, "mavros_msgs/PositionTarget", setpoint_forms.write_local
        )
        self.send_attitude = _written(
            at + RAW_ATTITUDE.name, "mavros_msgs/AttitudeTarget", setpoint_forms.write_attitude
        )
        self.send_text = _written(at + "statustext/send", "mavros_msgs/StatusText", _encode_text)
        self.send_frame = _written(
            link + "mavlink_sink", "mavros_msgs/Mavlink", frames.encode_sys_status
        )
        self.sent = (self.send_target, self.send_attitude, self.send_text, self.send_frame)
