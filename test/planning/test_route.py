import math
from itertools import combinations

import numpy as np
import pytest
import shapely
from scipy.sparse.csgraph import dijkstra

from geofence_guard.planning.route import Roadmap, grow, length
from geofence_guard.world.region import WORLD
from test.planning.scenes import recorded

FIELD = shapely.box(0, 0, 400, 300)
BUILDING = shapely.box(250, 120, 320, 200)


def cluttered(seed):
    chance = np.random.default_rng(seed)
    shards = [
        shapely.multipoints(chance.uniform(0, 100, 2) + chance.normal(0, 8, (4, 2))).convex_hull
        for _ in range(14)
    ]
    return shapely.box(0, 0, 100, 100).difference(shapely.union_all(shards)), chance


def brute_force(area, start, goal):
    """Dijkstra over every pair of vertices that see each other."""
    points = np.vstack([start, goal, np.unique(shapely.get_coordinates(area), axis=0)])
    pairs = np.array(list(combinations(range(len(points)), 2)))
    lines = shapely.linestrings(points[pairs])
    loose = area.buffer(1e-7, join_style="mitre")
    shapely.prepare(loose)
    weights = np.zeros((len(points),) * 2)
    weights[tuple(pairs.T)] = shapely.length(lines) * shapely.covers(loose, lines)
    return dijkstra(weights, directed=False, indices=0)[1]


@pytest.mark.parametrize("seed", range(12))
def test_every_start_gets_the_route_that_brute_force_finds(seed):
    area, chance = cluttered(seed)
    roadmap = Roadmap(area)
    goal = roadmap.nearest(tuple(chance.uniform(0, 100, 2)))
    for _ in range(4):
        start = roadmap.nearest(tuple(chance.uniform(0, 100, 2)))
        route = roadmap.route(start, goal)
        found = length(route) if route else math.inf
        assert found == pytest.approx(brute_force(area, start, goal), abs=0.02)


@pytest.mark.parametrize("seed", range(12))
def test_a_route_keeps_the_whole_clearance_along_every_leg(seed):
    area, chance = cluttered(seed)
    room = max(Roadmap(area, 2).rooms, key=lambda room: room.area.area)
    route = room.route(room.nearest((0, chance.uniform(0, 100))), room.nearest((100, 50)))
    assert shapely.LineString(route).distance(area.boundary) >= 2


def test_routes_are_as_short_as_the_recorded_ones():
    for scene in recorded():
        route = Roadmap(scene.area, 5).route((0, 0), tuple(scene.goal))
        assert length(route) == pytest.approx(scene.shortest, rel=0.005), scene.name


def test_a_gap_narrower_than_twice_the_clearance_is_no_way():
    wall = shapely.box(200, 0, 204, 300).difference(shapely.box(0, 145, 400, 155))
    ends = (100, 50), (300, 50)
    assert Roadmap(FIELD - wall, 4.8).route(*ends)
    assert Roadmap(FIELD - wall, 5.1).route(*ends) is None


def test_an_end_without_the_clearance_has_no_route_but_a_nearest_point():
    roadmap = Roadmap(FIELD - BUILDING, 2)
    assert roadmap.route((100, 160), (280, 160)) is None
    assert roadmap.nearest((410, 50)) == pytest.approx((398, 50), abs=0.05)
    assert Roadmap(FIELD, 200).nearest((1, 1)) is None


def test_the_tip_of_a_thin_wedge_can_be_reached():
    roadmap = Roadmap(shapely.Polygon([(0, -1), (100, 0), (0, 1)]))
    assert roadmap.route((1, 0), roadmap.nearest((200, 0)))[-1] == pytest.approx((100, 0), abs=0.01)


def test_a_world_with_no_inclusion_is_searched_too():
    assert 297 <= length(Roadmap(WORLD - BUILDING, 2).route((380, 160), (100, 160))) <= 305


def test_a_bias_holds_a_side_until_the_other_is_clearly_shorter():
    (room,) = Roadmap(FIELD - shapely.box(198, 100, 202, 200), 2).rooms

    def goes_north(start, bias):
        return room.route(start, (300, 150), bias)[1][1] > 150

    assert not goes_north((190, 145), 0j)
    assert goes_north((190, 145), 30j)
    assert not goes_north((190, 110), 30j)


@pytest.mark.parametrize("corners", range(3, 40))
def test_no_chord_of_a_grown_shape_cuts_inside_the_distance(corners):
    turns = np.exp(1j * math.tau * np.arange(corners) / corners) * 50
    shape = shapely.Polygon(np.column_stack([turns.real, turns.imag]))
    assert grow(shape, 5).exterior.distance(shape) >= 5 - 1e-9
