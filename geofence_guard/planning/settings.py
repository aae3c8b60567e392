"""The planner's parameters."""

from dataclasses import dataclass
from enum import Enum

from geofence_guard.world.settings import setting

LEAST_CLEARANCE = 0.1


class Avoidance(Enum):
    HORIZONTAL = "horizontal"
    VERTICAL = "vertical"


class Sensor(Enum):
    """Named after its topic."""

    SCAN = "scan"
    POINTS = "points"
    RANGE = "range"


@dataclass(frozen=True)
class Mount:
    """Where a sensor sits on the vehicle, as in a static transform from `base_link`."""

    x: float = setting(0.0, "Metres forward of the vehicle's centre.", -10, 10)
    y: float = setting(0.0, "Metres to the left.", -10, 10)
    z: float = setting(0.0, "Metres up.", -10, 10)
    roll: float = setting(0.0, "Degrees; 180 is upside down.", -360, 360)
    pitch: float = setting(0.0, "Degrees; 90 looks down.", -360, 360)
    yaw: float = setting(0.0, "Degrees; 90 looks left.", -360, 360)


@dataclass(frozen=True)
class PlannerSettings:
    cruise_speed: float = setting(5.0, "The planner's speed, m/s.", 0.05, 50)
    clearance: float = setting(
        5.0,
        "The planner's metres from fences and obstacles; at least `margin`.",
        LEAST_CLEARANCE,
        1000,
    )
    vertical_clearance: float = setting(
        2.0, "An obstacle more than this many metres above or below is not in the way.", 0.1, 100
    )
    goal_radius: float = setting(1.0, "A goal is reached within this many metres.", 0.1, 100)
    avoidance: Avoidance = setting(
        Avoidance.HORIZONTAL, "Go round things (horizontal), or over them where it can (vertical)."
    )
    max_climb: float = setting(
        30.0, "Vertical avoidance goes this many metres above the goal.", 0, 1000
    )
    lookahead: float = setting(
        15.0, "The longest probe in metres, unless stopping takes longer.", 1, 500
    )
    side_change_cost: float = setting(
        30.0, "Metres that a new route must save to be worth turning right round for.", 0, 1000
    )
    required_sensors: tuple[Sensor, ...] = setting(
        (), "Of scan, points and range: those that count as silent even if never heard."
    )
    sensor_timeout: float = setting(1.0, "Seconds until a range sensor counts as silent.", 0.05, 30)
    obstacle_capacity: int = setting(20_000, "Obstacle points remembered.", 100, 1_000_000)
    obstacle_lifetime: float = setting(
        300.0, "Seconds an unseen obstacle is remembered, and always until the goal ends.", 1
    )
    points_range: float = setting(20.0, "Metres to which `points` shows every obstacle.", 0.5, 500)
    points_field_of_view: float = setting(80.0, "Degrees across that `points` covers.", 1, 360)
    scan_mount: Mount = Mount()
    points_mount: Mount = Mount()
    range_mount: Mount = Mount()
