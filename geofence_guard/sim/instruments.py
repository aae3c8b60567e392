"""What the built-in vehicle senses and hears, published as the bridge and the drivers would."""

import random
from collections.abc import Callable, Sequence

from geofence_guard.guard.sim_settings import Build
from geofence_guard.leak.settings import LeakSettings
from geofence_guard.sim.craft import Craft
from geofence_guard.sim.cues import Cue
from geofence_guard.sim.guidance import STEP
from geofence_guard.sim.lidar import Lidar, Obstacle
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Driver
from geofence_guard.wiring.sensor_topics import SCAN
from geofence_guard.world.state import Battery, Heartbeat, Motion
from geofence_guard.world.vectors import ZERO, Vec, add

SENSOR_PERIOD, BATTERY_PERIOD, HEARTBEAT_PERIOD = 0.1, 0.5, 1.0
EMPTY_VOLTS, FULL_VOLTS = 10.5, 12.6


class Instruments:
    KINDS = ("gcs_link", "odom", "lidar", "battery", "leak", "glitch")

    def __init__(
        self,
        driver: Driver,
        craft: Craft,
        build: Build,
        leak: LeakSettings,
        obstacles: Sequence[Obstacle],
    ) -> None:
        self._driver, self._craft, self._build = driver, craft, build
        self._random = random.Random(build.seed)
        self._working = {"gcs_link": True, "odom": True, "lidar": True}
        self._level, self._glitch = 1.0, ZERO
        self._wet: dict[str, bool | None] = dict.fromkeys(leak.leak_probes, False)
        self._inverted = leak.leak_wet_when_low
        self._periods: dict[Callable[[float], None], float] = {
            self._send_odom: 1 / build.odom_rate,
            self._send_battery: BATTERY_PERIOD,
            self._send_heartbeat: HEARTBEAT_PERIOD,
            self._send_probes: SENSOR_PERIOD,
        }
        if obstacles and build.lidar_range:
            self._lidar = Lidar(obstacles, build.lidar_range, build.lidar_noise, build.seed)
            self._periods[self._send_scan] = SENSOR_PERIOD
        self._due = dict.fromkeys(self._periods, float("-inf"))

    def tick(self, now: float) -> None:
        for send, due in self._due.items():
            if now > due - STEP / 4:
                period = self._periods[send]
                self._due[send] = (due if now < due + period else now) + period
                send(now)

    def play(self, now: float, cue: Cue) -> None:
        """A change is sent at once, so that every timeout counts from the event's own time."""
        if cue.kind == "battery":
            self._level = cue.value
            self._send_battery(now)
        elif cue.kind == "leak":
            self._wet |= cue.value
            self._send_probes(now)
        elif cue.kind == "glitch":
            self._glitch = cue.value
        else:
            if cue.kind == "gcs_link" and cue.value != self._working[cue.kind]:
                self._driver.publish(topics.HEARTBEAT, Heartbeat())
            self._working[cue.kind] = cue.value

    def _blurred(self, vector: Vec, noise: float) -> Vec:
        gauss = self._random.gauss
        return add(vector, (gauss(0, 1), gauss(0, 1), gauss(0, 1)), noise) if noise else vector

    def _send_odom(self, now: float) -> None:
        if self._working["odom"]:
            craft, build = self._craft, self._build
            position = add(self._blurred(craft.position, build.noise), self._glitch)
            velocity = self._blurred(craft.velocity, build.velocity_noise)
            self._glitch = ZERO
            motion = Motion(now, position, velocity, craft.body.attitude, build.noise)
            self._driver.publish(topics.ODOM, motion)

    def _send_battery(self, _now: float) -> None:
        volts = EMPTY_VOLTS + (FULL_VOLTS - EMPTY_VOLTS) * self._level
        self._driver.publish(topics.BATTERY, Battery(self._level, volts))
        if self._build.endurance and self._craft.armed:
            self._level = max(0.0, self._level - BATTERY_PERIOD / self._build.endurance)

    def _send_heartbeat(self, _now: float) -> None:
        if self._working["gcs_link"]:
            self._driver.publish(topics.HEARTBEAT, Heartbeat())

    def _send_probes(self, _now: float) -> None:
        for probe, wet in self._wet.items():
            if wet is not None:
                self._driver.publish(topics.leak_raw(probe), wet != (probe in self._inverted))

    def _send_scan(self, now: float) -> None:
        if self._working["lidar"]:
            craft = self._craft
            scan = self._lidar.scan(now, craft.position, craft.body.attitude, craft.floor)
            self._driver.publish(SCAN, scan)
