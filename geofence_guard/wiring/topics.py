"""The topics between the nodes. The fence, the sensors and MAVROS have modules of their own."""

from functools import cache
from typing import Any

from geofence_guard.wiring import codecs
from geofence_guard.wiring.topic import Delivery, Topic, record
from geofence_guard.world.actions import Memory, Order
from geofence_guard.world.reports import FenceReport, LeakReport, MonitorReport, NodeReport
from geofence_guard.world.setpoints import Frame, Setpoint
from geofence_guard.world.site import Site
from geofence_guard.world.state import Heartbeat, VehicleState
from geofence_guard.world.vectors import Vec

STREAM, QUEUE, LATCHED = Delivery

ODOM = Topic("odom", codecs.ODOMETRY, STREAM, "Position in the site frame, twist in the body's.")
BATTERY = Topic("battery", codecs.BATTERY, STREAM, "Level and voltage of each pack.")
VEHICLE = Topic(
    "vehicle", record(VehicleState), STREAM, "Mode, arming, phase, RC, position health."
)
HEARTBEAT = Topic("heartbeat", record(Heartbeat), STREAM, "Each heartbeat but the autopilot's.")
SITE = Topic("site", record(Site), LATCHED, "The site frame's origin and height, and home.")
LIMITS: Topic[dict[str, Any]] = Topic(
    "limits", record(dict), LATCHED, "Values for the guard's parameters, read from the autopilot."
)
MISSION: Topic[tuple[Vec, ...]] = Topic(
    "mission", codecs.PATH, LATCHED, "The autopilot's waypoints. An unknown height is NaN."
)

CMD_VEL = Topic("setpoint_velocity/cmd_vel", codecs.TWIST_STAMPED, STREAM, "A velocity.")
CMD_VEL_UNSTAMPED = Topic(
    "setpoint_velocity/cmd_vel_unstamped", codecs.TWIST, STREAM, "A velocity."
)
CMD_POSITION = Topic("setpoint_position/local", codecs.POSE, STREAM, "A position target.")
CMD_ACCEL = Topic("setpoint_accel/accel", codecs.ACCELERATION, STREAM, "An acceleration.")
CMD_OTHER = Topic("setpoint", record(Setpoint), STREAM, "Any other form, as the bridge read it.")
COMMANDS = (CMD_VEL, CMD_VEL_UNSTAMPED, CMD_POSITION, CMD_ACCEL, CMD_OTHER)
PLANNED = Topic("planner/cmd_vel", codecs.TWIST_STAMPED, STREAM, "The planner's velocity.")

SAFE_VEL = Topic("safe/cmd_vel", codecs.TWIST_STAMPED, STREAM, "A safe velocity.")
SAFE_POSITION = Topic("safe/pose", codecs.POSE, STREAM, "A safe position target.")
SAFE_OTHER = Topic("safe/setpoint", record(Setpoint), STREAM, "A safe setpoint of any other form.")
SAFE = (SAFE_VEL, SAFE_POSITION, SAFE_OTHER)

GOAL = Topic("goal", codecs.POINT, QUEUE, "A point to go to.")
WAYPOINTS = Topic("waypoints", codecs.PATH, QUEUE, "Points to pass in turn.")
PATH = Topic("path", codecs.PATH, LATCHED, "The route that the planner follows.")

FENCE_STATUS = Topic("fence_status", record(FenceReport), STREAM, "Distance and time to breach.")
MONITOR_STATUS = Topic(
    "monitor_status", record(MonitorReport), STREAM, "What the monitor is doing."
)
LEAK_STATUS = Topic("leak_status", record(LeakReport), STREAM, "Leaking, silent and noisy probes.")
ORDER = Topic("action", record(Order), STREAM, "The action in force, with its cause.")
MEMORY = Topic("failsafe_memory", record(Memory), LATCHED, "For a supervisor that restarts.")
HEALTH = Topic("health", record(NodeReport), STREAM, "Each node's sign of life.")
EVENTS = Topic("events", codecs.EVENT, QUEUE, "Every event, with its `kind` as a value.")


def safe_topic(setpoint: Setpoint) -> Topic[Setpoint]:
    """The plainest topic that carries all of a safe setpoint."""
    velocity, position, acceleration, attitude, _, yaw, yaw_rate, frame, _ = setpoint
    if acceleration is None and attitude is None:
        if position is None and yaw is None and yaw_rate is not None and frame is not Frame.BODY:
            return SAFE_VEL
        if velocity is None and yaw_rate is None and yaw is not None and frame is Frame.LOCAL:
            return SAFE_POSITION
    return SAFE_OTHER


@cache
def leak_raw(probe: str, *, analog: bool = False) -> Topic[float]:
    codec = codecs.scalar("Float32", float) if analog else codecs.scalar("Bool", bool)
    return Topic(f"leak/{probe}/raw", codec, STREAM, "A probe's pin: Bool, or Float32 in volts.")


@cache
def leak_state(probe: str) -> Topic[str]:
    return Topic(
        f"leak/{probe}/state", codecs.scalar("String", str), LATCHED, "dry, leak, noisy or fault."
    )
