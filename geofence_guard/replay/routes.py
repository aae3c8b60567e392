"""Works out whose topics a bag holds, and which of the guard's inputs each one is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from geofence_guard.autopilot.mavros_topics import FORMS, MavrosTopics
from geofence_guard.autopilot.settings import BridgeSettings
from geofence_guard.errors import InputError
from geofence_guard.wiring import bag_topics, topics
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.wiring.topic import Topic

SIGNS_OF_MAVROS = {
    "/state": "mavros_msgs/msg/State",
    "/local_position/odom": "nav_msgs/msg/Odometry",
    "/local_position/pose": "geometry_msgs/msg/PoseStamped",
}
ROS1_NAMES = {"local_position/velocity_local": "local_position/velocity"}


@dataclass
class Routes:
    types: Mapping[str, str]
    """The message type of each topic in the bag."""
    namespace: str
    """The guard's."""
    mavros: MavrosTopics | None = None
    """None for a bag of the guard's own topics."""
    settings: dict[str, object] = field(default_factory=dict)
    """The parameters that the bag's topics imply."""
    topics: dict[str, Topic[Any]] = field(default_factory=dict)
    """By their names in the bag."""

    def add(self, topic: Topic[Any], *names: str) -> None:
        """Take a topic from the first of `names` that the bag has, by default its own."""
        own = topic.name if topic.name.startswith("/") else f"{self.namespace}/{topic.name}"
        for name in names or (own,):
            if self.types.get(name) == topic.codec.message_type:
                self.topics[name] = topic
                return

    def has(self, *wanted: Topic[Any]) -> bool:
        return any(topic in wanted for topic in self.topics.values())


def find_routes(types: Mapping[str, str], namespace: str | None = None) -> Routes:
    """`namespace` picks one vehicle, by its guard's or its MAVROS's, from a bag of several."""
    guards = _prefixes(types, "/vehicle", topics.VEHICLE.codec.message_type)
    bridges = {p for end, kind in SIGNS_OF_MAVROS.items() for p in _prefixes(types, end, kind)}
    robots = _prefixes(types, "/odom", topics.ODOM.codec.message_type)
    for found in (guards & robots, bridges, robots & {bag_topics.NAMESPACE}, robots):
        matching = sorted(each for each in found if _is_under(each, namespace))
        if len(matching) > 1:
            raise InputError(f"it holds {' and '.join(matching)}; pick one with --namespace")
        if matching:
            return (_of_mavros if found is bridges else _of_guard)(types, matching[0])
    raise InputError(
        f"it lacks a position{f' under {namespace}' if namespace else ''}: record"
        f" /mavros/local_position/odom (or pose) and /mavros/state, or {bag_topics.NAMESPACE}/odom"
    )


def _is_under(prefix: str, namespace: str | None) -> bool:
    return f"{prefix}/".startswith(f"/{(namespace or '').strip('/')}/".replace("//", "/"))


def _prefixes(types: Mapping[str, str], ending: str, kind: str) -> set[str]:
    return {
        name.removesuffix(ending) for name in types if name.endswith(ending) and types[name] == kind
    }


def _of_guard(types: Mapping[str, str], namespace: str) -> Routes:
    routes = _of_stack(types, namespace)
    for topic in bag_topics.FROM_THE_VEHICLE:
        routes.add(topic)
    return routes


def _of_stack(types: Mapping[str, str], namespace: str) -> Routes:
    routes = Routes(types, namespace)
    for topic in (*bag_topics.FROM_THE_STACK, bag_topics.PARAMETERS, FENCE):
        routes.add(topic)
    found = (bag_topics.probe_topic(n.removeprefix(f"{namespace}/"), types[n]) for n in types)
    probes = dict(filter(None, found))
    for raw in probes.values():
        routes.add(raw)
    routes.settings["leak_probes"] = sorted(probes)
    return routes


def _of_mavros(types: Mapping[str, str], prefix: str) -> Routes:
    parent = prefix.rpartition("/")[0]
    routes = _of_stack(types, parent + bag_topics.NAMESPACE)
    links = sorted(_prefixes(types, "/mavlink_source", "mavros_msgs/msg/Mavlink"))
    number = links[0].rpartition("/uas")[2] if len(links) == 1 else ""
    system = int(number) if number.isdecimal() and 0 < int(number) < 256 else 1
    routes.settings |= {"mavros": prefix or "/", "autopilot_system": system}
    routes.mavros = mavros = MavrosTopics(BridgeSettings(prefix, system))
    for topic in vars(mavros).values():
        if isinstance(topic, Topic) and not topic.name.endswith(("/send", "_sink")):
            older = ROS1_NAMES.get(topic.name.removeprefix(mavros.prefix), "")
            routes.add(topic, topic.name, mavros.prefix + older)
    if len(links) < 2:
        routes.add(mavros.frames, *(f"{n}/mavlink_source" for n in links), f"{parent}/mavlink/from")
    # What the stack sent to MAVROS is what it would have asked of the guard.
    guarded = routes.has(*topics.COMMANDS)
    for topic in (*topics.COMMANDS, *FORMS):
        routes.topics.pop(mavros.prefix + topic.name, None)
        routes.add(topic, *(() if guarded else (mavros.prefix + topic.name,)))
    if routes.has(mavros.odom):
        routes.topics = {
            name: topic
            for name, topic in routes.topics.items()
            if topic not in (mavros.pose, mavros.velocity)
        }
    return routes
