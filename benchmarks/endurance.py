"""Whether two simulated hours under the guard grow, and how fast the small commands answer."""

import gc
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import click

from geofence_guard.guard.suite import start_guard
from geofence_guard.sim.scenario import parse_scenario
from geofence_guard.sim.vehicle import SimVehicle
from geofence_guard.wiring.bus import Bus

SITE = str(Path(__file__).parents[1] / "config" / "demo_site.yaml")


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def fly(minutes):
    draw = random.Random(0).uniform
    posts = [{"circle": {"center": [draw(20, 380), draw(20, 100)], "radius": 3}} for _ in range(20)]
    scenario = parse_scenario(
        {"duration": 1, "fence": SITE, "vehicle": {"start": [100, 160, 20]}, "obstacles": posts}
    )
    bus = Bus()
    vehicle = bus.add(SimVehicle(bus, scenario.parameters, scenario))
    start_guard(bus, scenario.parameters)
    for minute in range(1, minutes + 1):
        vehicle.play(bus.now, {"goal": [draw(0, 400), draw(0, 300), 20]})
        bus.advance(bus.now + 40)
        vehicle.play(bus.now, {"velocity": [draw(-10, 10), draw(-10, 10), 0]})
        bus.advance(bus.now + 20)
        if minute % (minutes // 4) == 0:
            gc.collect()
            print(
                f"{minute:>4} min {resident_megabytes():6.1f} MB {len(gc.get_objects()):>8} objects"
            )


def answer_time(*words):
    times = []
    for _ in range(7):
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "geofence_guard", *words], capture_output=True, check=True
        )
        times.append(time.perf_counter() - began)
    print(f"{words[0]:<8}{statistics.median(times):.2f} s")


@click.command()
@click.option("--minutes", default=120, show_default=True)
def main(minutes):
    answer_time("--help")
    answer_time("query", "--fence", SITE, "--local", "--at", "100,100")
    fly(minutes)


if __name__ == "__main__":
    main()
