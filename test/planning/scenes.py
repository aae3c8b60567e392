"""Scenes for the planner: the 28 that ArduPilot was measured on, and fresh ones like them."""

import json
import math
import random
from dataclasses import replace
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from geofence_guard.planning.route import Roadmap, length
from geofence_guard.sim.simulation import Simulation

SPEED, CLEARANCE, HEIGHT, LIDAR_RANGE = 5.0, 5.0, 15.0, 30.0
REACHED = 2.0


class Scene(NamedTuple):
    """The vehicle starts at (0, 0). A circle is east, north and radius."""

    name: str
    goal: list
    field: list
    polygons: list
    circles: list
    shortest: float = math.nan

    @property
    def area(self):
        discs = [shapely.Point(x, y).buffer(radius, 64) for x, y, radius in self.circles]
        things = shapely.union_all([*map(shapely.Polygon, self.polygons), *discs])
        return shapely.Polygon(self.field).difference(things)

    def scenario(self, *, lidar):
        shapes = [{"polygon": ring} for ring in self.polygons]
        shapes += [{"circle": {"center": [x, y], "radius": r}} for x, y, r in self.circles]
        zones = [{"name": "field", "kind": "inclusion", "polygon": self.field}]
        if not lidar:
            zones += [{"name": f"z{n}", "kind": "exclusion", **s} for n, s in enumerate(shapes)]
        return {
            "duration": 240,
            "fence": {"zones": zones},
            "obstacles": shapes if lidar else [],
            "parameters": {"cruise_speed": SPEED, "clearance": CLEARANCE},
            "vehicle": {"start": [0, 0, HEIGHT], "delay": 0.1, "lidar_range": LIDAR_RANGE},
            "events": [{"t": 0, "goal": [*self.goal, HEIGHT]}],
        }


class Score(NamedTuple):
    """Time and path are as multiples of the ideal, and infinite if the goal was not reached."""

    time: float
    path: float
    closest: float
    interventions: int


def fly_to_end(scenario):
    """Fly until the planner has had its last word, and the vehicle time to stop."""
    simulation = Simulation(scenario)
    planner = simulation.guard["bendy_ruler"]
    for second in range(1, scenario["duration"] + 1):
        simulation.run(second)
        if planner.health(second).message == "no goal":
            simulation.scenario = replace(simulation.scenario, duration=second + 2)
            break
    return simulation.finish()


def ground_track(points):
    """Without the repeats of a hover, over which older GEOS warns of a NaN that it does not use."""
    return shapely.remove_repeated_points(shapely.LineString(points))


def score(scene, flight):
    """Judged on the true track."""
    track = np.array(flight.track)
    line, area = ground_track(track[:, 1:3]), scene.area
    closest = line.distance(area.boundary)
    interventions = len(flight.events_of("intervention"))
    left = np.hypot(*(track[:, 1:3] - scene.goal).T)
    if left.min() > REACHED:
        return Score(math.inf, math.inf, closest, interventions)
    end = int(np.argmax(left <= REACHED))
    path = length(track[: end + 1, 1:3].tolist()) + left[end]
    ideal = scene.shortest
    return Score(track[end, 0] * SPEED / ideal, path / ideal, closest, interventions)


def recorded():
    text = (Path(__file__).parent.parent / "data" / "planner_scenes.json").read_text()
    return [Scene(**each) for each in json.loads(text)]


def fresh(number, seed=0):
    """Each family in turn. There is a way with 6 m of clearance, and it is not the straight one."""
    families = list(FAMILIES)
    return [_solvable(families[n % len(families)], f"{seed}.{n}") for n in range(number)]


def _solvable(family, seed):
    attempts = count()
    while True:
        chance = random.Random(f"{family} {seed} {next(attempts)}")
        parts = {"goal": (160, chance.uniform(-10, 10)), "field": shapely.box(-30, -90, 190, 90)}
        parts |= FAMILIES[family](chance)
        turn = np.exp(1j * chance.uniform(0, math.tau))

        def turned(points, turn=turn):
            places = np.array(points, float) @ (1, 1j) * turn
            return np.column_stack([places.real, places.imag]).tolist()

        walls = shapely.get_parts(shapely.union_all(parts.get("walls", [])))
        scene = Scene(
            f"{family}_{seed}",
            *turned([parts["goal"]]),
            turned(parts["field"].exterior.coords[:-1]),
            [turned(wall.simplify(1e-6).exterior.coords[:-1]) for wall in walls],
            [[*turned([(x, y)])[0], radius] for x, y, radius in parts.get("circles", [])],
        )
        ends = (0.0, 0.0), tuple(scene.goal)
        route = Roadmap(scene.area, CLEARANCE).route(*ends)
        if route and len(route) > 2 and Roadmap(scene.area, 6.0).route(*ends):
            return scene._replace(shortest=length(route))


def _block(chance):
    depth, width, middle = chance.uniform(10, 30), chance.uniform(15, 40), chance.uniform(-5, 5)
    return {"walls": [_box(80, middle, depth, width)]}


def _gap(chance):
    far, half, middle = chance.uniform(80, 95), chance.uniform(7, 12), chance.uniform(-12, 12)
    width = chance.uniform(30, 45)
    lows = middle + half, middle - half - width
    return {"walls": [shapely.box(70, low, far, low + width) for low in lows]}


def _circles(chance):
    circles, wanted = [], chance.randint(8, 12)
    while len(circles) < wanted:
        x, y, radius = chance.uniform(25, 135), chance.uniform(-45, 45), chance.uniform(4, 10)
        if all(math.hypot(x - a, y - b) > radius + r + 2 for a, b, r in circles):
            circles.append((x, y, radius))
    return {"circles": circles}


def _wall(chance):
    return {"walls": [_box(80, chance.uniform(-10, 10), 4, chance.uniform(60, 110))]}


def _utrap(chance):
    mouth, half, middle = chance.uniform(59, 82), chance.uniform(24, 37), chance.uniform(-5, 5)
    outside = shapely.box(mouth, middle - half, 104, middle + half)
    return {"walls": [outside - shapely.box(0, middle - half + 4, 100, middle + half - 4)]}


def _corridor(chance):
    half, aside = chance.uniform(11, 13), chance.choice((-1, 1)) * chance.uniform(30, 50)
    first, second = chance.uniform(40, 60), chance.uniform(100, 112)
    onward = [(second, aside), (second, 0), (150, 0)] if chance.random() < 0.5 else [(150, aside)]
    lane = shapely.LineString([(10, 0), (first, 0), (first, aside), *onward])
    walls = shapely.box(20, -95, 140, 95) - lane.buffer(half, join_style="mitre")
    return {"walls": [walls], "goal": (165, onward[-1][1])}


def _maze(chance):
    """Four cells by three, with exactly one way between any two."""
    cells = set(product(range(4), range(3)))
    beside = {(a, b) for a in cells for b in cells if a < b and math.dist(a, b) == 1}
    trail, seen = [(0, 0)], {(0, 0)}
    while trail:
        if onward := sorted(cell for cell in cells - seen if math.dist(cell, trail[-1]) == 1):
            trail.append(chance.choice(onward))
            seen.add(trail[-1])
            beside.remove(tuple(sorted(trail[-2:])))
        else:
            trail.pop()
    walls = [
        _box(16 * (a[0] + b[0]), 16 * (a[1] + b[1]), *((4, 36) if a[1] == b[1] else (36, 4)))
        for a, b in sorted(beside)
    ]
    return {"walls": walls, "goal": (96, 64), "field": shapely.box(-16, -16, 112, 80)}


def _box(east, north, depth, width):
    return shapely.box(east - depth / 2, north - width / 2, east + depth / 2, north + width / 2)


FAMILIES = {
    "block": _block,
    "gap": _gap,
    "circles": _circles,
    "wall": _wall,
    "utrap": _utrap,
    "corridor": _corridor,
    "maze": _maze,
}
