"""A supervisor among scripted neighbours, on a clock that the test moves."""

import math
from types import SimpleNamespace

from geofence_guard.contingency.in_flight import WayHomeAnswer
from geofence_guard.failsafe.watch import NODES
from geofence_guard.guard.failsafe_supervisor import FailsafeSupervisor
from geofence_guard.guard.parameters import parameters
from geofence_guard.report.flight import Flight
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.events import Level
from geofence_guard.world.reports import FenceReport, LeakReport, MonitorReport, NodeReport
from geofence_guard.world.state import Battery, Control, Heartbeat, Link, Motion, VehicleState

CONTROL = {
    "GUIDED": Control.SETPOINTS,
    "LOITER": Control.PILOT,
    "STABILIZE": Control.PILOT,
    "AUTO": Control.MISSION,
    "BRAKE": Control.HOLD,
    "RTL": Control.RETURN,
    "LAND": Control.LAND,
    "SURFACE": Control.LAND,
}
MODE_FOR = {
    Action.HOLD: "BRAKE",
    Action.RETURN: "RTL",
    Action.LAND: "LAND",
    Action.SURFACE: "SURFACE",
}
STEP = 0.1


class Rig:
    """Each attribute set in `__init__` is what a neighbour keeps saying; None is silence."""

    def __init__(self, chosen=None, **vehicle):
        self.vehicle = VehicleState(**{"rc": Link.UP, **vehicle})
        self.motion = Motion(0.0, (380.0, 50.0, 20.0))
        self.stamp_error = 0.0
        self.battery = 0.9
        self.senders = [Heartbeat()]
        self.nodes = set(NODES)
        self.fence, self.monitor, self.leak = FenceReport("ok"), MonitorReport(), LeakReport()
        self.bridge_alive = self.obedient = True

        self.parameters = parameters(chosen)
        self.bus = Bus()
        self.flight = Flight(self.bus)
        self.order = Order()
        self._interrupted = self.vehicle.mode
        self.bus.subscribe(topics.ORDER, self._obey)
        self._way_home = SimpleNamespace(
            answer=None, problem="", update=lambda *_: None, configure=id
        )
        self._leash = None
        self.restart()

    def restart(self):
        if self._leash:
            self._leash.cut = True
            self.supervisor.tick = lambda _now: None
        self._leash = Leash(self.bus)
        self.supervisor = self.bus.add(FailsafeSupervisor(self._leash, self.parameters))
        self.supervisor._way_home = self._way_home

    def ways(self, *, direct_open=False, detour=(), divert=(), closing_in=math.inf):
        self._way_home.answer = WayHomeAnswer(
            direct_open=direct_open,
            detour=detour,
            divert=divert,
            divert_name="the meadow",
            closing_in=closing_in,
            reasons=() if direct_open else ("rth_geofence_conflict",),
        )

    def set(self, **fields):
        self.vehicle = self.vehicle._replace(**fields)

    def mode(self, name, *, own_failsafe=False, obeying=None):
        self.set(mode=name, control=CONTROL[name], own_failsafe=own_failsafe, obeying=obeying)

    def until(self, time):
        while self.bus.now < time - 1e-6:
            self.bus.advance(round(self.bus.now + STEP, 6))
            self._speak()
        self.bus.advance(self.bus.now)

    def wait(self, seconds):
        self.until(self.bus.now + seconds)

    @property
    def actions(self):
        return [each.action.value for each in self.flight.actions]

    @property
    def times(self):
        return [each.t for each in self.flight.actions]

    @property
    def said(self):
        return " | ".join(event.message for event in self.flight.events)

    @property
    def health(self):
        return self.supervisor.health(self.bus.now)

    def _speak(self):
        say, now = self.bus.publish, self.bus.now
        if self.bridge_alive:
            say(topics.VEHICLE, self.vehicle)
        if self.bridge_alive and self.vehicle.connected:
            for sender in self.senders:
                say(topics.HEARTBEAT, sender)
            if self.motion:
                say(topics.ODOM, self.motion._replace(stamp=now + self.stamp_error))
            if self.battery is not None:
                say(topics.BATTERY, Battery(self.battery))
        for node in sorted(self.nodes):
            say(topics.HEALTH, NodeReport(node, Level.OK, ""))
        say(topics.FENCE_STATUS, self.fence)
        say(topics.MONITOR_STATUS, self.monitor)
        say(topics.LEAK_STATUS, self.leak)

    def _obey(self, _now, order):
        fresh, self.order = order.serial != self.order.serial, order
        if not (fresh and self.obedient and self.vehicle.connected):
            return
        if order.resume:
            self.mode(self._interrupted)
        elif order.action is Action.DISARM:
            self.set(armed=False)
        elif order.action:
            if self.vehicle.obeying is None:
                self._interrupted = self.vehicle.mode
            self.mode("GUIDED" if order.route else MODE_FOR[order.action], obeying=order.action)


class Leash:
    """A driver that can be cut off from the bus, as a killed process is."""

    def __init__(self, bus):
        self._bus, self.cut = bus, False

    def publish(self, topic, value):
        if not self.cut:
            self._bus.publish(topic, value)

    def __getattr__(self, name):
        return getattr(self._bus, name)
