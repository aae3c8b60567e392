"""What the guard's own bags hold."""

from typing import Any

from geofence_guard.wiring import fence_topics, sensor_topics, topics
from geofence_guard.wiring.topic import Delivery, Topic, record

NAMESPACE = "/geofence_guard"

PARAMETERS: Topic[dict[str, Any]] = Topic(
    "parameters", record(dict), Delivery.LATCHED, "In bags only: the parameters that were set."
)

SENSORS = (sensor_topics.SCAN, sensor_topics.POINTS, sensor_topics.RANGE)
FROM_THE_STACK = (*topics.COMMANDS, topics.GOAL, topics.WAYPOINTS, *SENSORS)
FROM_THE_VEHICLE = (
    *(topics.ODOM, topics.BATTERY, topics.VEHICLE, topics.HEARTBEAT, topics.SITE, topics.LIMITS),
    *(topics.MISSION, fence_topics.AUTOPILOT_FENCE),
)
FROM_THE_GUARD = (
    *(fence_topics.FENCE, topics.PLANNED, *topics.SAFE, topics.PATH, topics.ORDER, topics.EVENTS),
    *(topics.FENCE_STATUS, topics.MONITOR_STATUS, topics.LEAK_STATUS),
)


def probe_topic(name: str, message_type: str) -> tuple[str, Topic[float]] | None:
    """For a topic such as `leak/bow/raw`: its probe, and how to read it."""
    match name.split("/"):
        case ["leak", probe, "raw"] if message_type in (
            "std_msgs/msg/Bool",
            "std_msgs/msg/Float32",
        ):
            return probe, topics.leak_raw(probe, analog=message_type.endswith("Float32"))
    return None
