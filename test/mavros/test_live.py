"""The bridge's own process, over real topics and services, against the scripted peer."""

import json
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

import pytest

pytest.importorskip("rclpy")

from geofence_guard.autopilot.mavros_topics import READINESS
from geofence_guard.formats.fences import parse_fence
from geofence_guard.nodes.client import Client
from geofence_guard.nodes.processes import Processes
from geofence_guard.nodes.shell import DIAGNOSTICS
from geofence_guard.wiring import codecs, topics
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE, FENCE
from geofence_guard.wiring.topic import Delivery, Topic
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.setpoints import Setpoint
from test.conftest import ROOT
from test.mavros.peer import AMSL
from test.mavros.stand_in import TYPES, built, with_mavros_msgs

pytestmark = pytest.mark.timeout(600)  # The first run builds the stand-in.

SCRIPT, HEARD = (
    Topic(name, codecs.scalar("String", str), Delivery.QUEUE, "") for name in ("/script", "/heard")
)
PATIENCE = 30


class Live:
    def __init__(self, nodes, client):
        self.nodes, self.client = nodes, client
        self.heard = []
        client.subscribe(HEARD, lambda _now, text: self.heard.append(tuple(json.loads(text))))
        self.odom, self.states, self.sites, self.limits, self.readiness, self.fences = map(
            client.collect,
            (topics.ODOM, topics.VEHICLE, topics.SITE, topics.LIMITS, READINESS, AUTOPILOT_FENCE),
        )
        for topic in (SCRIPT, topics.SAFE_VEL, topics.ORDER):
            client.advertise(topic)
        nodes.environment = with_mavros_msgs(nodes.environment)
        nodes.start(["mavros_bridge"], {"mavros": "/drone/mavros"})
        self.start_peer()

    def start_peer(self):
        self.nodes.running["peer"] = subprocess.Popen(
            [sys.executable, "-m", "test.mavros.live_peer"], cwd=ROOT, env=self.nodes.environment
        )

    def until(self, condition, meanwhile=lambda: None):
        came = self.client.wait_for(condition, PATIENCE, meanwhile)
        assert came, self.nodes.output("mavros_bridge")

    def problems(self):
        return {each.kind: each.message for each in self.readiness[-1].problems}

    def flying(self):
        return self.states and self.states[-1].connected and self.states[-1].position_ok


@pytest.fixture
def live():
    with Processes() as nodes, Client(nodes.domain) as client:
        live = Live(nodes, client)
        live.until(live.flying)
        yield live


def test_the_bridge_hears_everything_that_mavros_sends_and_is_heard(live):
    live.until(lambda: live.odom and live.sites and live.sites[-1].amsl)
    live.until(lambda: any("jerk" in each for each in live.limits))
    assert live.sites[-1].amsl == pytest.approx(AMSL)
    assert live.odom[-1].position == pytest.approx((0, 0, 20), abs=0.01)

    east = Setpoint(velocity=(3.0, 0.0, 0.0), yaw_rate=0.0)
    live.until(
        lambda: ("setpoint_raw/local", 3.0) in live.heard,
        lambda: live.client.publish(topics.SAFE_VEL, east),
    )
    live.until(lambda: ("setpoint_raw/local", 0.0) in live.heard)

    live.client.publish(SCRIPT, json.dumps({"refuses": ["RTL"], "mode": "LOITER"}))
    live.until(lambda: live.states[-1].mode == "LOITER")
    order = Order(1, Action.RETURN, "test")
    live.until(lambda: live.states[-1].obeying, lambda: live.client.publish(topics.ORDER, order))
    assert live.states[-1].mode == "LAND"
    live.until(lambda: ("statustext/send", "Guard: RTL refused, trying LAND") in live.heard)


def test_a_bypass_is_named_a_fence_is_uploaded_and_a_restart_is_survived(live):
    live.client.advertise(replace(topics.CMD_VEL, name=f"/drone/mavros/{topics.CMD_VEL.name}"))
    live.until(lambda: live.readiness and "bypass" in live.problems())
    assert "/geofence_guard/client" in live.problems()["bypass"]

    assert not live.client.request("upload_fence").success
    zone = {"kind": "inclusion", "polygon": [[-50, -50], [50, -50], [0, 50]]}
    live.client.publish(FENCE, parse_fence({"zones": [zone]}))
    live.until(lambda: "no_fence" not in live.problems())
    assert live.client.request("upload_fence").success
    live.until(lambda: live.fences and live.fences[-1].zones)

    live.states.clear()
    live.nodes.running["peer"].kill()
    live.nodes.running["peer"].wait()
    live.until(lambda: live.states and not live.states[-1].connected)
    live.start_peer()
    live.until(live.flying)
    assert all(each.armed for each in live.states)


def test_with_no_mavros_the_node_stays_up_and_names_the_simulator():
    with Processes() as nodes, Client(nodes.domain) as client:
        reports, states = client.collect(DIAGNOSTICS), client.collect(topics.VEHICLE)
        nodes.start(["mavros_bridge"])
        assert client.wait_for(lambda: reports and states, PATIENCE), nodes.output("mavros_bridge")
        assert "sim:=true" in reports[-1].message
        assert not states[-1].connected
        assert not nodes.ended()


@pytest.mark.skipif(bool(find_spec("mavros_msgs")), reason="the real mavros_msgs is installed")
def test_the_stand_ins_type_hashes_are_the_real_ones(shared):
    graph = json.loads((shared / "mavros/graph.json").read_text())
    real = {
        each["type"]: each["type_hash"]
        for each in (*graph["topics"].values(), *graph["services"].values())
    }
    ours = {
        each["type_name"]: each["hash_string"]
        for file in built().glob("share/*/*/*.json")
        for each in json.loads(file.read_text())["type_hashes"]
    }
    # The others are only ever inside these, but for Thrust, whose plugin was not loaded.
    checked = TYPES.keys() & real.keys()
    assert {name.rpartition("/")[2] for name in TYPES.keys() - checked} == {
        *("GeoPoint", "GeoPose", "Waypoint", "Thrust")
    }
    assert {name: ours[name] for name in checked} == {name: real[name] for name in checked}
