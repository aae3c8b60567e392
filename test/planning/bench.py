"""The planner alone on a bus, with a vehicle that stays where it is put."""

import math

import numpy as np

from geofence_guard.guard.bendy_ruler import BendyRuler
from geofence_guard.guard.parameters import parameters
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.sensor_topics import OBSTACLES, SENSOR_STATUS
from geofence_guard.world.obstacles import Scan
from geofence_guard.world.state import Motion
from geofence_guard.world.vectors import ZERO, from_euler


def scan(beams=(), rest=math.inf, stamp=0.0):
    """One beam a degree, from the nose. `beams` gives the range at some of them."""
    ranges = np.full(360, rest)
    for degrees, distance in dict(beams).items():
        ranges[degrees] = distance
    return Scan(stamp, 0.0, math.tau / 360, 0.2, 30.0, ranges)


class Bench:
    def __init__(self, bus=None, **chosen):
        self.bus = bus or Bus(now=100.0)
        self.planner = self.bus.add(BendyRuler(self.bus, parameters(chosen)))
        self.heard = {}
        self.bus.tap(lambda _now, topic, value: self.heard.setdefault(topic, []).append(value))
        self.put()

    def put(self, position=(0.0, 0.0, 20.0), roll=0, pitch=0, yaw=0, velocity=ZERO):
        self._pose = position, velocity, from_euler(*map(math.radians, (roll, pitch, yaw)))
        self.send(topics.ODOM, Motion(self.bus.now, *self._pose))

    def send(self, topic, value, times=1):
        """A tenth of a second passes each time."""
        for _ in range(times):
            self.bus.publish(topics.ODOM, Motion(self.bus.now, *self._pose))
            self.bus.publish(topic, value)
            self.bus.advance(round(self.bus.now + 0.1, 6))

    def wait(self, seconds):
        self.send(topics.MISSION, (), round(seconds * 10))

    @property
    def obstacles(self):
        return self.heard.get(OBSTACLES, [np.empty((0, 3))])[-1]

    @property
    def silent(self):
        return self.heard[SENSOR_STATUS][-1].silent

    @property
    def command(self):
        return self.heard[topics.PLANNED][-1]

    def said(self, kind):
        return [each.message for each in self.heard.get(topics.EVENTS, []) if each.kind == kind]
