"""The live nodes against bare rclpy nodes that take the same messages in the same run."""

import itertools
import json
import math
import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import click
import numpy as np

from geofence_guard.nodes.client import Client
from geofence_guard.nodes.driver import message_class
from geofence_guard.nodes.names import GUARD
from geofence_guard.nodes.processes import Processes
from geofence_guard.wiring import topics
from geofence_guard.wiring.sensor_topics import SCAN
from geofence_guard.world.obstacles import Scan
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.state import Heartbeat, Motion, VehicleState

PERIOD = 0.02
TAKES = {
    "fence_checker": ["vehicle", "odom"],
    "bounding_monitor": ["vehicle", "odom", topics.CMD_VEL.name],
    "bendy_ruler": ["vehicle", "odom", "scan"],
    "leak_debounce": ["vehicle"],
    "failsafe_supervisor": ["vehicle", "odom"],
}


def write_fence(path, vertices, phase=0.0):
    angles = np.linspace(0, math.tau, vertices, endpoint=False)
    radii = 400 + 60 * np.sin(9 * angles + phase)
    ring = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]).round(3).tolist()
    posts = [
        {"kind": "exclusion", "circle": {"center": [east, north], "radius": 8}}
        for east, north in itertools.product(range(100, 240, 40), range(-180, 200, 40))
    ]
    path.write_text(json.dumps({"zones": [{"kind": "inclusion", "polygon": ring}, *posts]}))


class Stack:
    """Circles at 5 m/s within a wall that has a gate, and times each setpoint's way through."""

    def __init__(self, client, prefix=""):
        self.client, self.count, self.delays = client, 0, []
        self._sent = {}
        self._moved = cache(lambda topic: replace(topic, name=prefix + topic.name))
        client.subscribe(self._moved(topics.SAFE_VEL), self._on_safe)

    def step(self):
        now = self.client.now()
        self.count += 1
        turn = now / 8
        place = (40 * math.cos(turn), 40 * math.sin(turn), 20.0)
        velocity = (-5 * math.sin(turn), 5 * math.cos(turn), 0.0)
        self._publish(topics.ODOM, Motion(now, place, velocity))
        if self.count % 5 == 0:
            self._publish(SCAN, self._scan(now, place))
        if self.count % 10 == 0:
            self._publish(topics.VEHICLE, VehicleState())
        if self.count % 50 == 0:
            self._publish(topics.HEARTBEAT, Heartbeat())
        self._pause(PERIOD / 4)
        # The yaw rate passes through, and so tells the answers apart.
        tag = self.count * 1e-6
        self._sent[tag] = time.perf_counter()
        self._publish(topics.CMD_VEL, Setpoint(velocity, yaw_rate=tag))
        self._pause(PERIOD / 4)

    def _publish(self, topic, value):
        self.client.publish(self._moved(topic), value)

    def _scan(self, now, place):
        bearings = np.radians(np.arange(360))
        along = place[0] * np.cos(bearings) + place[1] * np.sin(bearings)
        ranges = np.sqrt(along**2 + 65**2 - 40**2) - along
        gate = place[0] + ranges * np.cos(bearings) < -55
        ranges[(ranges > 40) | gate] = np.inf
        return Scan(now, 0.0, math.radians(1), 0.1, 40.0, ranges)

    def _pause(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self.client.poll(left)

    def _on_safe(self, _now, safe):
        if sent := self._sent.pop(safe.yaw_rate, None):
            self.delays.append(time.perf_counter() - sent)


def usage(processes):
    """CPU seconds and resident megabytes of each."""
    used = {}
    for name, process in processes.items():
        tasks = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
        pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
        seconds = sum(int(each.read_text().split()[0]) for each in tasks) * 1e-9
        used[name] = np.array([seconds, pages * os.sysconf("SC_PAGESIZE") / 1e6])
    return used


def fly(stacks, seconds, each_second=lambda: None):
    for stack in stacks:
        stack.delays.clear()
    for _ in range(seconds):
        each_second()
        # Or the same stack would always meet the worst of it.
        order = random.sample(stacks, len(stacks))
        for stack in order * round(1 / PERIOD):
            stack.step()


def row(label, ours, theirs, unit, target):
    print(f"{label:<38}{ours:>9.2f}{theirs:>9.2f} {unit:<4}{ours / theirs:>7.2f}{target:>8}")


def latency(label, stacks):
    for name, share in (("median", 50), ("99th percentile", 99)):
        ours, theirs = (np.percentile(stack.delays, share) * 1e3 for stack in stacks)
        row(f"{label}, {name}", ours, theirs, "ms", 1.5)


def cost(nodes, stacks, seconds):
    before = usage(nodes.running)
    fly(stacks, seconds)
    after = usage(nodes.running)
    cpu = {name: 100 * (after[name][0] - before[name][0]) / seconds for name in after}
    memory = {name: after[name][1] for name in after}
    for label, used, unit, target in (("CPU", cpu, "%", 2), ("memory", memory, "MB", 1.5)):
        totals = (sum(used[prefix + name] for name in GUARD) for prefix in ("", "bare_"))
        row(label, *totals, unit, target)
        print("   ", ", ".join(f"{name} {used[name]:.1f}" for name in GUARD))


@click.command()
@click.option("--seconds", default=40, show_default=True, help="The length of each measurement.")
@click.option("--vertices", default=20_000, show_default=True, help="Of the fence that reloads.")
def main(seconds, vertices):
    with Processes() as nodes, Client(nodes.domain) as ours:
        fence = nodes.folder / "fence.json"
        write_fence(fence, 200)
        stacks = [Stack(ours), Stack(ours, "/bare/")]
        nodes.start(GUARD, {"fence": str(fence)})
        for name, takes in TAKES.items():
            command = [sys.executable, Path(__file__).with_name("bare_node.py"), name, *takes]
            nodes.running[f"bare_{name}"] = subprocess.Popen(
                command, env=nodes.environment, stderr=subprocess.DEVNULL
            )
        fly(stacks, 8)

        print(f"{'':<38}{'guard':>9}{'bare':>9}{'':<5}{'ratio':>7}{'target':>8}")
        cost(nodes, stacks, seconds)
        latency("setpoint", stacks)

        versions = [nodes.folder / f"{phase}.json" for phase in range(2)]
        for phase, version in enumerate(versions):
            write_fence(version, vertices, phase)
        trigger, turns = message_class("std_srvs/srv/Trigger"), itertools.cycle(versions)
        service = ours.node.create_client(trigger, "reload_fence")

        def reload():
            fence.unlink()
            fence.symlink_to(next(turns))
            service.call_async(trigger.Request())

        fly(stacks, seconds, reload)
        latency("while reloading", stacks)

        paths = ours.collect(topics.PATH)
        corners = itertools.cycle([(260.0, 150.0, 20.0), (260.0, -150.0, 20.0)])
        fly(stacks, seconds, lambda: ours.publish(topics.GOAL, next(corners)))
        latency("while planning", stacks)
        print(f"    {sum(len(path) > 2 for path in paths)} routes with bends, in the large fence")


if __name__ == "__main__":
    main()
