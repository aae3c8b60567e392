"""The built-in vehicle under the live nodes, with the test as the stack that commands it."""

import re
import time
from contextlib import contextmanager
from pathlib import Path

from geofence_guard.nodes.client import Client
from geofence_guard.nodes.names import GUARD
from geofence_guard.nodes.processes import Processes
from geofence_guard.nodes.shell import DIAGNOSTICS
from geofence_guard.wiring import topics
from geofence_guard.wiring.topic import Topic
from geofence_guard.world.events import Level
from geofence_guard.world.setpoints import Setpoint

SITE = Path(__file__).parents[2] / "config" / "demo_site.yaml"
EAST_EDGE = 400.0
TRUTH = Topic("true_odom", topics.ODOM.codec, topics.ODOM.delivery, "")


class Live:
    """The vehicle's odometry reaches the guard through `relay`, where a test can spoil it."""

    def __init__(self, nodes, client, parameters):
        self.nodes, self.client, self.parameters = nodes, client, parameters
        self.relay = self.pass_on
        self.velocity = None
        self.track = client.collect(TRUTH)
        self.events = client.collect(topics.EVENTS)
        self.diagnostics = []
        client.subscribe(TRUTH, lambda _now, motion: self.relay(motion))
        client.subscribe(DIAGNOSTICS, lambda now, report: self.diagnostics.append((now, report)))

    def pass_on(self, motion):
        self.client.publish(topics.ODOM, motion)

    def start(self, *names):
        for name in names:
            remaps = ["odom:=true_odom"] if name == "sim_vehicle" else []
            self.nodes.start([name], self.parameters, remaps=remaps)

    def ready(self):
        latest = {report.node.rpartition("/")[2]: report for _, report in self.diagnostics}
        return all(name in latest and latest[name].level is Level.OK for name in GUARD)

    def wait_for(self, condition, timeout=30.0, meanwhile=lambda: None):
        def command():
            if self.velocity:
                self.client.publish(topics.CMD_VEL, Setpoint(self.velocity))
            meanwhile()

        return self.client.wait_for(condition, timeout, command)

    def wait(self, seconds, meanwhile=lambda: None):
        self.wait_for(lambda: False, seconds, meanwhile)

    def named(self, words, since):
        """Seconds until /diagnostics showed a fault with these words in it."""
        for now, report in self.diagnostics:
            if now >= since and report.level and re.search(words, report.message):
                return now - since
        return None

    @property
    def east(self):
        return self.track[-1].position[0]

    @property
    def closest(self):
        return EAST_EDGE - max(motion.position[0] for motion in self.track)


@contextmanager
def live(order=(*GUARD, "sim_vehicle"), gap=0.0, environment=None, **parameters):
    parameters = {"fence": str(SITE), "sim.start": [360.0, 50.0, 20.0], **parameters}
    with Processes() as nodes, Client(nodes.domain) as client:
        nodes.environment |= environment(nodes) if environment else {}
        flight = Live(nodes, client, parameters)
        for name in order:
            flight.start(name)
            time.sleep(gap)
        assert flight.wait_for(flight.ready), (flight.diagnostics[-8:], nodes.ended())
        yield flight
