"""The planner: its flights through scenes, its step, a large cloud, and its route search.

The route search is compared with extremitypathfinder, which needs numpy 1, if that is installed.
"""

import itertools
import math
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from statistics import median

import click
import numpy as np
import shapely

from geofence_guard.planning.route import Roadmap, length
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.sensor_topics import OBSTACLES, POINTS
from geofence_guard.world.obstacles import Cloud
from geofence_guard.world.state import Motion
from test.planning.bench import Bench
from test.planning.scenes import fly_to_end, fresh, recorded, score


def timed(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def flights(number: int, seed: int) -> None:
    print(f"{'scenes':24} reached  time/ideal  path/shortest  closest m  interventions")
    for name, scenes in ("recorded", recorded()), ("fresh", fresh(number, seed)):
        for lidar in (False, True) if scenes else ():
            scores = np.array([score(s, fly_to_end(s.scenario(lidar=lidar))) for s in scenes])
            times, paths, closest, touched = scores.T
            print(
                f"{name + (', by lidar' if lidar else ', as fences'):22}"
                f"{np.isfinite(times).sum():6}/{len(scenes):<3} {times.mean():11.3f}"
                f" {paths.mean():14.3f} {closest.min():10.2f} {touched.sum():14.0f}"
            )


class Unhurried(Bus):
    """It can hold deferred work back, as a node's other thread does."""

    holding = False

    def defer(self, job: Callable[[], object], done: Callable[..., None]) -> None:
        if not self.holding:
            super().defer(job, done)


def step(points: int, *, searching: bool) -> float:
    """A tick among trees. While the search has not answered, the whole fan of probes is used."""
    chance = np.random.default_rng(0)
    bus = Unhurried(now=100.0)
    bench = Bench(bus, clearance=2, sensor_timeout=30, points_field_of_view=360)
    trunks = [(9, 0, 0), *(t for t in chance.uniform(-1, 1, (60, 3)) * (30, 30, 0) if t @ t > 60)]
    memory = bench.planner._ranges.senses.memory
    while len(memory) < points:
        hits = np.array(trunks) + chance.uniform(-1, 1, (len(trunks), 3)) * (1, 1, 1.9)
        bench.send(POINTS, Cloud(0.0, hits))
    bench.put(velocity=(3.0, 0.0, 0.0))
    bus.holding = searching
    bench.send(topics.GOAL, (100.0, 0.0, 20.0))
    return median(timed(lambda: bench.wait(0.1)) for _ in range(100))


def view(points: int, seed: int) -> Cloud:
    """A depth camera's, from 5 m up, of uneven walls and of the ground."""
    chance = np.random.default_rng(seed)
    rays = np.column_stack([np.ones(points), chance.uniform(-1, 1, (points, 2)) * (1, 0.6)])
    depths = np.minimum(15 + 4 * np.sin(9 * rays[:, 1]), 5 / np.maximum(-rays[:, 2], 1e-6))
    return Cloud(0.0, (rays * chance.normal(depths, 0.1)[:, None]).astype(np.float32))


def cloud(points: int) -> float:
    bench = Bench()
    bench.put((0, 0, 5))
    bench.send(topics.GOAL, (0.0, 100.0, 5.0))
    return max(timed(partial(bench.send, POINTS, view(points, seed))) for seed in range(10))


def live_cloud(points: int, seconds: float = 10.0) -> None:
    """The real node's rate of setpoints, while it is sent ten clouds a second."""
    from geofence_guard.nodes.client import Client
    from geofence_guard.nodes.processes import Processes

    views, turns, heard = [view(points, seed) for seed in range(5)], itertools.count(), []
    with Processes() as nodes, Client(nodes.domain) as client:
        nodes.start(["bendy_ruler"], {})
        client.subscribe(topics.PLANNED, lambda now, _setpoint: heard.append(now))
        digested = client.collect(OBSTACLES)

        def feed() -> None:
            client.publish(topics.ODOM, Motion(client.now(), (0.0, 0.0, 5.0)))
            if (turn := next(turns)) % 2:
                client.publish(POINTS, views[turn % 5])
            if not heard:
                client.publish(topics.GOAL, (100.0, 0.0, 5.0))

        assert client.wait_for(lambda: heard and digested, 60, feed)
        del heard[:-1], digested[:]
        client.wait_for(lambda: False, seconds, feed)
    gaps = np.diff(heard)
    print(
        f"live, clouds of {points} points: {1 / gaps.mean():.1f} Hz,"
        f" longest gap {gaps.max() * 1e3:.0f} ms, {len(digested) / seconds:.1f} clouds a second"
    )


def routes(vertices: int, corners: int) -> None:
    """Corner to corner through a field of scattered polygons."""
    chance, count = np.random.default_rng(1), vertices // corners
    side = math.ceil(math.sqrt(count))
    holes = []
    for cell in chance.permutation(side * side)[:count]:
        angles = -(np.arange(corners) + chance.uniform(0, 0.6, corners)) * math.tau / corners
        ring = chance.uniform(20, 42) * np.exp(1j * (angles + chance.uniform(0, math.tau)))
        ring += complex(*divmod(cell, side)) * 100 + 50 + 50j + complex(*chance.uniform(-6, 6, 2))
        holes.append(list(zip(ring.real.tolist(), ring.imag.tolist(), strict=True)))
    far = 100.0 * side
    field = [(-20.0, -20.0), (far + 20, -20.0), (far + 20, far + 20), (-20.0, far + 20)]
    ends, found = ((-10.0, -5.0), (far + 10, far - 30)), {}

    def ours(clearance: float) -> None:
        found[clearance] = length(Roadmap(shapely.Polygon(field, holes), clearance).route(*ends))

    def theirs() -> None:
        from extremitypathfinder import PolygonEnvironment

        environment = PolygonEnvironment()
        environment.store(field, holes, validate=False)
        found["theirs"] = environment.find_shortest_path(*ends)[1]

    bare, wide = timed(lambda: ours(0)), timed(lambda: ours(5))
    line = f"route, {count} polygons of {corners}: {bare * 1e3:.0f} ms for {found[0]:.1f} m"
    line += f"; {wide * 1e3:.0f} ms with 5 m of clearance"
    if vertices <= 800 and find_spec("extremitypathfinder"):
        peer = timed(theirs)
        line += f"; extremitypathfinder {peer:.1f} s for {found['theirs']:.1f} m"
        line += f", {peer / bare:.0f} and {peer / wide:.0f} times as long"
    print(line)


@click.command()
@click.option("--scenes", default=28, help="Fresh scenes to fly; 0 flies none at all.")
@click.option("--seed", default=0)
def main(scenes: int, seed: int) -> None:
    if scenes:
        flights(scenes, seed)
    for points in 2000, 15_000:
        guided, alone = (step(points, searching=each) * 1e3 for each in (False, True))
        print(f"step, {points} points: {guided:.2f} ms on a route, {alone:.2f} ms by probes alone")
    for points in 300_000, 1_000_000:
        print(f"cloud of {points} points, and a step: at worst {cloud(points) * 1e3:.0f} ms")
    if find_spec("rclpy"):
        live_cloud(300_000)
    for vertices, corners in (80, 4), (800, 4), (800, 8), (8000, 8):
        routes(vertices, corners)


if __name__ == "__main__":
    main()
