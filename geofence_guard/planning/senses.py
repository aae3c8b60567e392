"""The range sensors together: where they were, whether they work, and how far they see."""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from geofence_guard.planning.memory import ObstacleMemory
from geofence_guard.planning.settings import Mount, PlannerSettings, Sensor
from geofence_guard.planning.sweeps import SECTORS, Pose, Sweep, sectors
from geofence_guard.world.ground import Ground
from geofence_guard.world.obstacles import SensorReport
from geofence_guard.world.site import Floats
from geofence_guard.world.state import Motion
from geofence_guard.world.vectors import add, yaw_of

OLDEST_POSE = 1.0
LEAST_DROP = 0.2
GROUND_ROUGHNESS = 0.5
GROUND_SLANT = 0.03
"""An attitude that is 1.7° off lifts the ground by this much for each metre of range."""
SECTOR_BEARINGS = np.exp(1j * math.tau / SECTORS * np.arange(SECTORS))


class _View(NamedTuple):
    heard: float
    sight: Floats | None
    yaw: float


class Senses:
    def __init__(self, settings: PlannerSettings) -> None:
        self.settings = settings
        self.memory = ObstacleMemory(settings.obstacle_capacity)
        self.motions: deque[Motion] = deque(maxlen=100)
        self._views: dict[Sensor, _View] = {}

    @property
    def in_use(self) -> bool:
        return bool(self._views or self.settings.required_sensors)

    def reset(self) -> None:
        self.memory.forget_unseen_since(math.inf)
        self._views.clear()

    def pose(self, now: float, stamp: float, mount: Mount) -> Pose | None:
        """Where a sensor was when it took a reading; None without fresh odometry."""
        if not self.motions or now - self.motions[-1].stamp > OLDEST_POSE:
            return None
        then = self.motions[-1]
        if abs(stamp - then.stamp) > OLDEST_POSE:
            stamp = then.stamp  # The sensor's clock is not ours.
        for motion in reversed(self.motions):
            if abs(motion.stamp - stamp) > abs(then.stamp - stamp):
                break
            then = motion
        return Pose.of(mount, add(then.position, then.velocity, stamp - then.stamp), then.attitude)

    def take(self, now: float, sensor: Sensor, sweep: Sweep | None) -> None:
        """A sweep of None is a reading with nothing usable in it."""
        if sweep is None:
            self._views.setdefault(sensor, _View(now, np.zeros(SECTORS), 0.0))
            return
        self.memory.capacity = self.settings.obstacle_capacity
        self.memory.take(now, sweep)
        yaw = yaw_of(self.motions[-1].attitude)
        self._views[sensor] = _View(now, sweep.sight, yaw)

    def report(self, now: float) -> SensorReport:
        heard = dict.fromkeys(self.settings.required_sensors, -math.inf)
        heard |= {sensor: view.heard for sensor, view in self._views.items()}
        silent = [s.value for s, time in heard.items() if now - time > self.settings.sensor_timeout]
        reaches = [float(v.sight.max()) for v in self._views.values() if v.sight is not None]
        return SensorReport(tuple(silent), max(reaches, default=math.inf))

    def sight(self, now: float, bearing: float, speed: float) -> float:
        """How much has been seen of the way along a bearing; infinite with no sensor to ask."""
        seen = [
            float(view.sight[sectors(np.array(bearing))]) - speed * (now - view.heard)
            for view in self._views.values()
            if view.sight is not None
        ]
        return max(seen, default=math.inf)

    def gaze(self) -> float | None:
        """The middle of the widest view, from the nose; None if there is no need to turn."""
        views = [(v.sight > 0, v.yaw) for v in self._views.values() if v.sight is not None]
        if not views or any(covered.all() for covered, _ in views):
            return None
        covered, yaw = max(views, key=lambda view: np.count_nonzero(view[0]))
        return cmath.phase(SECTOR_BEARINGS[covered].sum()) - yaw


def without_ground(sweep: Sweep, ground: Ground | None, floor: float) -> Sweep:
    """The ground is the terrain where that is known, and else level at `floor`."""
    hits, sight = sweep.hits, sweep.sight
    under = np.full(len(hits), floor)
    if ground is not None and len(hits):
        terrain = ground.heights(hits[:, :2])
        under = np.where(np.isnan(terrain), floor, terrain)
    east, north, up = (hits - sweep.origin).T
    across = np.sqrt(east * east + north * north)
    # Nothing level with the sensor is left out, nor is a ground that it is under believed.
    drop = sweep.origin[2] - under - GROUND_ROUGHNESS - GROUND_SLANT * across
    drop = np.maximum(drop, LEAST_DROP)
    grounded = (up < -drop) & (under < sweep.origin[2])
    if sweep.level and sight is not None and grounded.any():
        # A beam that leans into the ground sees no further than where it comes down to it.
        sight, ends = sight.copy(), across[grounded] * drop[grounded] / -up[grounded]
        np.minimum.at(sight, sectors(np.arctan2(north, east)[grounded]), ends)
    return sweep._replace(hits=hits[~grounded], sight=sight)
