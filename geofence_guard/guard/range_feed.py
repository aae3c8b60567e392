"""Feeds the range sensors into the obstacle memory, and tells the monitor what is there."""

import math
from functools import partial

from geofence_guard.guard.fence_feed import FenceFeed
from geofence_guard.planning import sweeps
from geofence_guard.planning.limits import Limits
from geofence_guard.planning.senses import Senses, without_ground
from geofence_guard.planning.settings import Mount, Sensor
from geofence_guard.planning.sweeps import Pose, Sweep
from geofence_guard.wiring.component import Driver
from geofence_guard.wiring.sensor_topics import OBSTACLES, POINTS, RANGE, SCAN, SENSOR_STATUS
from geofence_guard.world.obstacles import Cloud, Ping, Scan, SensorReport
from geofence_guard.world.state import VehicleKind

REPORT_PERIOD = 0.45


class RangeFeed:
    def __init__(self, driver: Driver, limits: Limits, fence: FenceFeed) -> None:
        self.senses = Senses(limits.settings)
        self.report = SensorReport()
        self._driver, self._limits, self._fence = driver, limits, fence
        self._reported = -math.inf
        self._faults: dict[str, str] = {}
        self._digesting = self._unsent = self._shown = False
        driver.subscribe(SCAN, self._on_scan)
        driver.subscribe(RANGE, self._on_ping)
        driver.subscribe(POINTS, self._on_cloud)

    @property
    def problem(self) -> str:
        """Empty while every sensor works."""
        faults = ((name, self._faults.get(name)) for name in self.report.silent)
        return "; ".join(
            f"{name} is unusable: {fault}" if fault else f"no readings on {name}"
            for name, fault in faults
        )

    def configure(self, limits: Limits) -> None:
        self._limits, self.senses.settings = limits, limits.settings

    def forget(self, now: float) -> str:
        count = len(self.senses.memory)
        self.senses.reset()
        self._unsent = True
        self._send(now)
        return f"forgot {count} obstacle points, and which sensors had been heard"

    def tick(self, now: float, *, idle: bool) -> None:
        # The monitor takes the end of these reports for a fault, so once begun they go on.
        if self.senses.in_use or self._reported > -math.inf:
            if idle and now - self._reported > REPORT_PERIOD:
                self.senses.memory.forget_unseen_since(
                    now - self._limits.settings.obstacle_lifetime
                )
            self._send(now)

    def _send(self, now: float) -> None:
        report = self.senses.report(now)._replace(block_return=self._block_return())
        news = report._replace(sight=self.report.sight) != self.report
        if news or now - self._reported > REPORT_PERIOD:
            self.report, self._reported = report, now
            self._driver.publish(SENSOR_STATUS, report)
        memory, motions = self.senses.memory, self.senses.motions
        if self._unsent and motions and (self._shown or len(memory)):
            near = memory.surroundings(motions[-1].position, self._limits.vertical_clearance)
            self._driver.publish(OBSTACLES, near)
            self._unsent, self._shown = False, bool(len(near))

    def _block_return(self) -> bool:
        home, motions, limits = self._fence.site.home, self.senses.motions, self._limits
        kind = limits.vehicle.vehicle
        if not (home and motions and kind in (VehicleKind.COPTER, VehicleKind.ROVER)):
            return False
        here = motions[-1].position
        least = home[2] + limits.vehicle.return_altitude if kind is VehicleKind.COPTER else here[2]
        return self.senses.memory.obstacles.stand_between(
            here, (*home[:2], max(here[2], least)), limits.margin, limits.vertical_clearance
        )

    def _on_scan(self, now: float, scan: Scan) -> None:
        if pose := self._pose(now, Sensor.SCAN, scan, self._limits.settings.scan_mount):
            self._take(Sensor.SCAN, now, sweeps.from_scan(scan, pose))

    def _on_ping(self, now: float, ping: Ping) -> None:
        if pose := self._pose(now, Sensor.RANGE, ping, self._limits.settings.range_mount):
            self._take(Sensor.RANGE, now, sweeps.from_ping(ping, pose))

    def _on_cloud(self, now: float, cloud: Cloud) -> None:
        """A cloud is reduced on another thread, and those that come meanwhile are skipped."""
        settings = self._limits.settings
        pose = self._pose(now, Sensor.POINTS, cloud, settings.points_mount)
        if pose and not self._digesting:
            self._digesting = True
            view = settings.points_range, math.radians(settings.points_field_of_view)
            self._driver.defer(partial(sweeps.from_cloud, cloud, pose, *view), self._on_digested)

    def _pose(
        self, now: float, sensor: Sensor, reading: Scan | Cloud | Ping, mount: Mount
    ) -> Pose | None:
        self._faults[sensor.value] = reading.fault
        if reading.fault:
            self.senses.take(now, sensor, None)
            return None
        return self.senses.pose(now, reading.stamp, mount)

    def _on_digested(self, now: float, sweep: Sweep) -> None:
        self._digesting = False
        self._take(Sensor.POINTS, now, sweep)

    def _take(self, sensor: Sensor, now: float, sweep: Sweep | None) -> None:
        if sweep is not None and self._limits.vehicle.vehicle is not VehicleKind.SUB:
            home = self._fence.site.home
            sweep = without_ground(sweep, self._fence.ground, home[2] if home else 0.0)
        self.senses.take(now, sensor, sweep)
        self._unsent = True
