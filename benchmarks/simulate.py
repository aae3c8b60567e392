"""How many times faster than real time `simulate` flies, with the whole guard."""

import math
import random
import time
from typing import Any

import click

from geofence_guard.sim.simulation import simulate

RADIUS = 200.0


def fence(edges: int) -> dict[str, Any]:
    angles = [math.tau * n / edges for n in range(edges)]
    radii = [RADIUS * (1 + 0.15 * math.sin(7 * angle)) for angle in angles]
    ring = [[r * math.cos(a), r * math.sin(a)] for r, a in zip(radii, angles, strict=True)]
    building = {"kind": "exclusion", "polygon": [[40, 20], [90, 20], [90, 70], [40, 70]]}
    return {"zones": [{"kind": "inclusion", "polygon": ring, "ceiling": 60}, building]}


def flights(duration: int) -> dict[str, dict[str, Any]]:
    draw = random.Random(0).uniform

    def every(seconds: int, key: str, most: float, up: float) -> list[dict[str, Any]]:
        times = range(0, duration, seconds)
        return [{"t": t, key: [draw(-most, most), draw(-most, most), up]} for t in times]

    def posts(count: int) -> list[dict[str, Any]]:
        places = [[draw(-RADIUS, RADIUS), draw(-RADIUS, RADIUS)] for _ in range(count)]
        return [{"circle": {"center": at, "radius": 3}} for at in places if math.hypot(*at) > 12]

    goals = every(30, "goal", 0.6 * RADIUS, 20)
    return {
        "hover": {},
        "velocities": {"events": every(15, "velocity", 10, 0)},
        "pressed on the fence": {"events": [{"velocity": [14, -5, 2]}]},
        "accelerations": {"events": every(15, "acceleration", 2, 0)},
        "pilot": {"events": [{"pilot_mode": "LOITER"}, *every(15, "sticks", 1, 0)]},
        "goals": {"events": goals},
        "goals, lidar, 20 posts": {"events": goals, "obstacles": posts(20)},
        "goals, lidar, 200 posts": {"events": goals, "obstacles": posts(200)},
    }


@click.command()
@click.option("--duration", default=180, show_default=True, help="Seconds of each flight.")
def main(duration: int) -> None:
    sizes = (30, 3000, 100_000)
    simulate({"duration": 1, "fence": fence(30)})
    print(f"{'times real time':<26}{'target':>8}" + "".join(f"{n:>8} edges" for n in sizes))
    for name, keys in flights(duration).items():
        row = f"{name:<26}{25 if 'obstacles' in keys else 100:>8}"
        for edges in sizes:
            scenario = {"duration": duration, "fence": fence(edges), **keys}
            began = time.process_time()
            simulate(scenario | {"vehicle": {"start": [0, 0, 20]}})
            row += f"{duration / (time.process_time() - began):>14.0f}"
        print(row)


if __name__ == "__main__":
    main()
