"""The monitor on a bus: with the built-in vehicle, or with odometry that a test makes up."""

import numpy as np

from geofence_guard.formats.fences import parse_fence
from geofence_guard.guard.bounding_monitor import BoundingMonitor
from geofence_guard.guard.fence_checker import FenceChecker
from geofence_guard.guard.parameters import parameters
from geofence_guard.sim.scenario import parse_scenario
from geofence_guard.sim.vehicle import SimVehicle
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.state import Motion, VehicleState
from geofence_guard.world.vectors import ZERO


def box(west, south, east, north, kind="inclusion", **more):
    corners = [[west, south], [east, south], [east, north], [west, north]]
    return {"kind": kind, "polygon": corners, **more}


FIELD = box(0, 0, 400, 300, name="field", ceiling=100)
BUILDING = box(250, 120, 320, 200, "exclusion", name="building")
SITE = (FIELD, BUILDING)


class Watched:
    def __init__(self, bus, guard):
        self.bus, self.guard = bus, bus.add(guard)
        self.sent, self.events, self.reports = [], [], []
        for topic in topics.SAFE:
            bus.subscribe(topic, lambda _now, setpoint: self.sent.append(setpoint))
        bus.subscribe(topics.EVENTS, self._on_event)
        bus.subscribe(topics.MONITOR_STATUS, lambda _now, report: self.reports.append(report))

    def _on_event(self, _now, event):
        if event.source == self.guard.name:
            self.events.append(event)

    @property
    def health(self):
        return self.guard.health(self.bus.now)

    def said(self, kind="intervention"):
        return [each.message for each in self.events if each.kind == kind]


class Flight(Watched):
    """`vehicle` takes the keys of a scenario's."""

    def __init__(self, start, zones=SITE, parameters=None, **vehicle):
        scenario = {"duration": 1, "fence": {"zones": list(zones)}, "parameters": parameters or {}}
        scenario = parse_scenario(scenario | {"vehicle": {"start": list(start), **vehicle}})
        bus = Bus()
        self.sim = bus.add(SimVehicle(bus, scenario.parameters, scenario))
        super().__init__(bus, BoundingMonitor(bus, scenario.parameters))
        bus.add(FenceChecker(bus, scenario.parameters, scenario.zones))
        self.craft, self._rows = self.sim.craft, []

    def fly(self, seconds, **event):
        if event:
            self.sim.play(self.bus.now, event)
        for _ in range(round(seconds * 10)):
            self.bus.advance(round(self.bus.now + 0.1, 6))
            self._rows.append(self.craft.position + self.craft.velocity)
        return self

    @property
    def track(self):
        return np.array(self._rows)[:, :3]

    @property
    def velocities(self):
        return np.array(self._rows)[:, 3:]

    @property
    def closest(self):
        return self.sim.scene.fence().distances(self.track).min()


class Bench(Watched):
    """The vehicle is wherever `at` and `moving` say, twenty times a second."""

    def __init__(self, at=(100.0, 50.0, 20.0), zones=SITE, moving=ZERO, **chosen):
        bus = Bus()
        super().__init__(bus, BoundingMonitor(bus, parameters(chosen)))
        if zones is not None:
            bus.publish(FENCE, parse_fence({"zones": list(zones)}))
        self.at, self.moving, self.sample = at, moving, {}
        self.wait(0.1)

    def wait(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.bus.advance(round(self.bus.now + 0.05, 6))
            if self.at:
                motion = Motion(self.bus.now, self.at, self.moving)
                self.tell(topics.ODOM, motion._replace(**self.sample))
        return self

    def tell(self, topic, value):
        self.bus.publish(topic, value)
        self.bus.advance(self.bus.now)

    def state(self, **fields):
        self.tell(topics.VEHICLE, VehicleState(**fields))
        return self.wait(0.05)

    def ask(self, velocity=None, topic=topics.CMD_OTHER, **fields):
        """The answer to a setpoint, or None."""
        self.sent.clear()
        self.tell(topic, Setpoint(velocity, **fields))
        return self.sent[-1] if self.sent else None
