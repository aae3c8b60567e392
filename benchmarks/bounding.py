"""The time of one decision, beside cbfpy's on the same box, and among 100,000 edges.

A decision takes in one odometry sample and answers one setpoint. Needs `pip install cbfpy`.
"""

import cmath
import math
import os
import time

import click
import numpy as np
import shapely

from geofence_guard.bounding.monitor import Monitor
from geofence_guard.guard.parameters import parameters
from geofence_guard.guard.sim_settings import Build
from geofence_guard.sim.craft import Craft
from geofence_guard.world.fence import Fence
from geofence_guard.world.reports import Commander
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.state import Motion
from geofence_guard.world.zones import Kind, Zone, ZoneSet

LOW, HIGH = (-100.0, -100.0, 0.0), (100.0, 100.0, 60.0)
STEP = 0.04


def peer():
    """cbfpy's own point robot in a box, compiled, on its default solver and advised settings."""
    os.environ.update(
        XLA_FLAGS="--xla_cpu_multi_thread_eigen=false",
        OPENBLAS_NUM_THREADS="1",
        JAX_ENABLE_X64="1",
        JAX_PLATFORMS="cpu",
    )
    import jax
    import jax.numpy as jnp
    from cbfpy import CBF, CBFConfig

    class Box(CBFConfig):
        def f(self, z):
            return jnp.concatenate([z[3:], jnp.zeros(3)])

        def g(self, z):
            return jnp.eye(6, 3, -3)

        def h_2(self, z):
            return jnp.concatenate([jnp.array(HIGH) - 2 - z[:3], z[:3] - jnp.array(LOW) - 2])

    safety_filter = jax.jit(CBF.from_config(Box(n=6, m=3)).safety_filter)
    safety_filter(np.zeros(6), np.zeros(3))
    return lambda state, push: np.asarray(safety_filter(state, push))


def flight(monitor, start, pilot, count, clock):
    """Yields each sample, command and the microseconds that the monitor took, flying as it says."""
    craft = Craft(Build(start=start))
    for now in (np.arange(count) * STEP).tolist():
        motion = Motion(now, craft.position, craft.velocity, craft.body.attitude)
        command = Setpoint(pilot(now, complex(*craft.position[:2])), yaw_rate=0.0)
        began = clock()
        monitor.tracker.observe(now, motion)
        safe = monitor.command(now, command, Commander.STACK)
        yield motion, command, (clock() - began) * 1e6, safe is not command
        craft.command(safe)
        craft.step()
        craft.step()


def wander(now, _place):
    return 8 * math.cos(now / 7), 8 * math.sin(now / 7), math.sin(now / 3)


def press(now, _place):
    return 8.0, 5 * math.cos(now / 5), 0.0


def outward(now, place):
    way = cmath.rect(10, cmath.phase(place) + math.sin(now / 9))
    return way.real, way.imag, 0.0


def large_fence(jaggedness, radius, edges=100_000):
    angles = np.linspace(0, math.tau, edges, endpoint=False)
    radii = radius * (1 + 0.2 * np.sin(7 * angles))
    radii += np.random.default_rng(0).uniform(-jaggedness, jaggedness, edges)
    polygon = shapely.Polygon(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
    return Fence(ZoneSet((Zone("field", Kind.INCLUSION, polygon),)))


def peer_time(cbf, motions, commands):
    """By the wall clock, since JAX works on a thread of its own."""
    times = []
    for motion, command in zip(motions, commands, strict=True):
        state = np.array(motion.position + motion.velocity)
        push = 2 * np.subtract(command.velocity, motion.velocity)
        began = time.perf_counter()
        cbf(state, push)
        times.append((time.perf_counter() - began) * 1e6)
    return np.median(times)


@click.command()
@click.option("--decisions", default=5000)
def main(decisions):
    print(f"{'in a box, median':30}{'changed':>8}{'ours, µs':>10}{'cbfpy, µs':>11}{'ratio':>7}")
    cbf = peer()
    for name, start, pilot in (("free", (0, -50, 30), wander), ("pressed", (90, 0, 30), press)):
        monitor = Monitor(parameters({"box_min": LOW, "box_max": HIGH}))
        flown = flight(monitor, start, pilot, decisions, time.perf_counter)
        motions, commands, times, changed = zip(*flown, strict=True)
        ours, theirs = np.median(times), peer_time(cbf, motions, commands)
        figures = f"{np.mean(changed):8.0%}{ours:10.1f}{theirs:11.1f}{ours / theirs:7.2f}"
        print(f"{name:30}{figures}")

    print(f"\n{'among 100,000 edges':30}{'changed':>8}{'median':>10}{'99th, µs':>11}")
    for jaggedness, radius in ((0, 1000), (3, 1000), (0, 150), (0.5, 150)):
        monitor = Monitor(parameters())
        monitor.scene.fence = large_fence(jaggedness, radius)
        flown = flight(monitor, (0.85 * radius, 0, 30), outward, decisions, time.thread_time)
        *_, times, changed = zip(*flown, strict=True)
        figures = f"{np.mean(changed):8.0%}{np.median(times):10.0f}{np.percentile(times, 99):11.0f}"
        print(f"{f'{radius} m, jagged by {jaggedness} m':30}{figures}")


if __name__ == "__main__":
    main()
