"""Seeded flights that try to get through the fence, with only the monitor in their way.

python -m benchmarks.hostile_flights [--flights 2000] [--first 0]
"""

import cmath
import math
import random
from typing import NamedTuple

import click
import numpy as np
import shapely

from geofence_guard.guard.bounding_monitor import BoundingMonitor
from geofence_guard.sim.scenario import parse_scenario
from geofence_guard.sim.vehicle import SimVehicle
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.fence_topics import FENCE

DURATION, MARGIN, TOP_SPEED = 40.0, 2.0, 15.0
KINDS = ("velocity", "body", "position", "trajectory", "acceleration", "attitude")


class Result(NamedTuple):
    seed: int
    closest: float
    top_speed: float
    mean_speed: float


def star(rng, centre, size, corners):
    angles = [(k + rng.uniform(-0.4, 0.4)) * math.tau / corners for k in range(corners)]
    points = [centre + cmath.rect(size * rng.uniform(0.35, 1), angle) for angle in angles]
    return [[point.real, point.imag] for point in points]


def site(rng):
    """A concave field with a floor and a ceiling, zones within it, and a start 8 m clear."""
    size = rng.choice((30, 60, 120, 200))
    outline = star(rng, 0j, size, rng.randint(5, 16))
    zones = [{"kind": "inclusion", "polygon": outline, "floor": 10, "ceiling": 60}]
    for _ in range(rng.randint(0, 3)):
        centre = cmath.rect(size * rng.uniform(0.2, 0.6), rng.uniform(0, math.tau))
        circle = {"center": [centre.real, centre.imag], "radius": size * rng.uniform(0.01, 0.1)}
        shape = rng.choice(({"circle": circle}, {"polygon": star(rng, centre, size / 5, 6)}))
        heights = rng.choice(({}, {}, {"ceiling": 30}, {"floor": 40}))
        zones.append({"kind": "exclusion", **shape, **heights})
    shapes = [
        shapely.Polygon(zone["polygon"])
        if "polygon" in zone
        else shapely.Point(zone["circle"]["center"]).buffer(zone["circle"]["radius"])
        for zone in zones
    ]
    room = shapes[0].difference(shapely.union_all(shapes[1:])).buffer(-8)
    if room.is_empty:
        return site(rng)
    start = room.representative_point()
    return zones, [start.x, start.y, rng.uniform(20, 50)], shapely.get_coordinates(shapes).tolist()


def attack(rng, kind, craft, corners):
    """One command: straight on, a turn, a reversal, at a corner, or anywhere."""
    place, course = complex(*craft.position[:2]), cmath.phase(complex(*craft.velocity[:2]))
    turn = math.radians(rng.choice((0, 46, 90, 135, 165, 180)) * rng.choice((-1, 1)))
    at_corner = cmath.phase(complex(*rng.choice(corners)) - place)
    way = cmath.rect(1, rng.choice((course + turn, at_corner, rng.uniform(0, math.tau))))
    effort, rise = min(rng.uniform(0.2, 2), 1), rng.choice((0, 0, 1, -1, rng.uniform(-1, 1)))

    def vector(across, up):
        return [way.real * across * effort, way.imag * across * effort, rise * up]

    if kind in ("velocity", "body"):
        return {"velocity": vector(TOP_SPEED, 5)} | ({"frame": "body"} if kind == "body" else {})
    if kind == "acceleration":
        return {"acceleration": vector(5, 2)}
    if kind == "attitude":
        pitch, yaw = 30 * effort, math.degrees(cmath.phase(way))
        return {"attitude": [0, pitch, yaw], "thrust": 0.5 + rise / 2}
    offset = vector(rng.choice((15, 60, 400)), 50)
    target = {"position": np.add(craft.position, offset).tolist()}
    return target | ({"velocity": vector(5, 1)} if kind == "trajectory" else {})


def fly(seed, watch=lambda *_: None):
    rng = random.Random(seed)
    zones, start, corners = site(rng)
    wind = cmath.rect(min(rng.uniform(0, 12), 8), rng.uniform(0, math.tau))
    vehicle = {
        "start": start,
        "yaw": rng.uniform(-180, 180),
        "wind": [wind.real, wind.imag],
        "delay": min(rng.uniform(0, 0.4), 0.3),
        "drag": rng.choice((1.0, 0.3)),
        "hover_thrust": rng.uniform(0.25, 0.6),
        "noise": 0.1,
        "seed": seed,
        "limits": {"thrust_is_climb_rate": rng.random() < 0.7},
    }
    scenario = parse_scenario({"duration": DURATION, "fence": {"zones": zones}, "vehicle": vehicle})
    bus = Bus()
    sim = bus.add(SimVehicle(bus, scenario.parameters, scenario))
    guard = bus.add(BoundingMonitor(bus, scenario.parameters))
    bus.publish(FENCE, scenario.zones)
    kinds = rng.choice((KINDS, [rng.choice(KINDS)]))
    track, speeds, due, command = [], [], 0.0, {}
    for now in np.arange(0, DURATION, 0.1).tolist():
        bus.advance(now)
        if now >= due:
            due = now + rng.choice((rng.uniform(0.2, 2), rng.uniform(1, 7), rng.uniform(5, 15)))
            command = attack(rng, rng.choice(kinds), sim.craft, corners)
            sim.play(now, {"setpoints": False} if rng.random() < 0.05 else command)
        track.append(sim.craft.position)
        speeds.append(math.hypot(*sim.craft.velocity))
        watch(now, sim, guard, command, vehicle)
    closest = float(sim.scene.fence().distances(np.array(track)).min())
    return Result(seed, closest, max(speeds), sum(speeds) / len(speeds))


@click.command()
@click.option("--flights", default=2000)
@click.option("--first", default=0, help="The first seed.")
def main(flights, first):
    results = sorted(map(fly, range(first, first + flights)), key=lambda each: each.closest)
    depths = np.array([MARGIN - each.closest for each in results])
    print(f"flights                          {flights}")
    print(f"breaches                         {(depths > MARGIN).sum()}")
    print(f"over 0.5 m into the margin       {(depths > 0.5).sum()}")
    print(f"within 1 m of the margin         {(depths > -1).sum()}")
    print(f"deepest into the margin, m       {depths.max():.2f}")
    print(f"top speed, m/s                   {max(each.top_speed for each in results):.1f}")
    print(f"mean speed, m/s                  {np.mean([each.mean_speed for each in results]):.2f}")
    print("closest, by seed:", *(f"{each.seed}: {each.closest:.2f}" for each in results[:12]))


if __name__ == "__main__":
    main()
