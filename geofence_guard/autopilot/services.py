"""The calls that the bridge makes to MAVROS, as plain values."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from geofence_guard.autopilot.items import Item
from geofence_guard.autopilot.modes import Firmware, Mode
from geofence_guard.wiring.topic import Message

DO_SET_MODE, ARM_DISARM, SET_MESSAGE_INTERVAL = 176, 400, 511
CUSTOM_MODE = 1
"""MAV_MODE_FLAG_CUSTOM_MODE_ENABLED."""
BOOL, INTEGER, DOUBLE, STRING = 1, 2, 3, 4
"""rcl_interfaces/ParameterType."""
TRANSFER_TIMEOUT = 40.0
"""MAVROS gives up on a list after 30 s."""


class Nested(NamedTuple):
    """A message inside a request."""

    type: str
    fields: Mapping[str, Any]


class Call(NamedTuple):
    name: str
    """Relative to MAVROS's namespace."""
    type: str
    fields: Mapping[str, Any]
    timeout: float = 6.0
    """MAVROS gives up on a command after 5 s."""


def _command(number: int, *params: float) -> Call:
    fields = {f"param{place}": float(value) for place, value in enumerate(params, 1)}
    return Call("cmd/command", "mavros_msgs/srv/CommandLong", {"command": number, **fields})


def command_mode(firmware: Firmware, mode: Mode) -> Call:
    """Brings back the autopilot's verdict, and works for frames that MAVROS has no table for."""
    if firmware is Firmware.PX4:
        return _command(DO_SET_MODE, CUSTOM_MODE, mode.number >> 16 & 0xFF, mode.number >> 24)
    return _command(DO_SET_MODE, CUSTOM_MODE, mode.number)


def send_mode(name_or_number: str | int) -> Call:
    """Brings back nothing of worth, but never queues behind a command that awaits its answer."""
    return Call("set_mode", "mavros_msgs/srv/SetMode", {"custom_mode": str(name_or_number)})


def disarm() -> Call:
    """Never forced, so an aircraft in flight refuses it."""
    return _command(ARM_DISARM, 0)


def stream(message_id: int, rate: float) -> Call:
    return _command(SET_MESSAGE_INTERVAL, message_id, round(1e6 / rate))


def verdict(response: Message | None) -> bool | None:
    """Whether a command was accepted, or None if the autopilot never answered."""
    # After its timeout MAVROS reports a failure whose result is 0, "accepted".
    if response is None or not (response.success or response.result):
        return None
    return bool(response.success)


def pull(plugin: str) -> Call:
    return Call(f"{plugin}/pull", "mavros_msgs/srv/WaypointPull", {}, TRANSFER_TIMEOUT)


def push_fence(items: Iterable[Item]) -> Call:
    waypoints = [
        Nested(
            "mavros_msgs/msg/Waypoint",
            {"frame": item.frame, "command": item.command, "param1": float(item.params[0])}
            | {"x_lat": float(item.lat), "y_long": float(item.lon)},
        )
        for item in items
    ]
    fields = {"waypoints": waypoints}
    return Call("geofence/push", "mavros_msgs/srv/WaypointPush", fields, TRANSFER_TIMEOUT)


def read_items(message: Message) -> tuple[Item, ...]:
    """A WaypointList."""
    return tuple(
        Item(seq, each.frame, each.command, _params(each), each.x_lat, each.y_long, each.z_alt)
        for seq, each in enumerate(message.waypoints)
    )


def _params(item: Message) -> tuple[float, float, float, float]:
    return item.param1, item.param2, item.param3, item.param4


def pull_parameters(force: bool) -> Call:
    """Unless forced, MAVROS is content with whatever few it has overheard."""
    return Call("param/pull", "mavros_msgs/srv/ParamPull", {"force_pull": force}, 120.0)


LIST_PARAMETERS = Call("param/list_parameters", "rcl_interfaces/srv/ListParameters", {})


def get_parameters(node: str, names: Iterable[str]) -> Call:
    name = f"{node}/get_parameters".lstrip("/")
    return Call(name, "rcl_interfaces/srv/GetParameters", {"names": list(names)})


def parameter_value(value: Message) -> Any:
    """A ParameterValue, or None if it is not set."""
    field = {BOOL: "bool", INTEGER: "integer", DOUBLE: "double", STRING: "string"}.get(value.type)
    return field and getattr(value, f"{field}_value")
