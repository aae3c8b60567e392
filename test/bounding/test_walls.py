"""The geometry, against shapely and brute force."""

import cmath
import math
import random

import numpy as np
import pytest
import shapely

from geofence_guard.bounding.walls import Walls
from geofence_guard.world.plane import dot, nearest_on, project


def xy(point):
    return point.real, point.imag


def ring(count, rng):
    turns = np.exp(1j * np.linspace(0, math.tau, count, endpoint=False))
    return turns * np.array([rng.uniform(30, 40) for _ in range(count)])


@pytest.mark.parametrize("count", [5, 200, 3000])
@pytest.mark.parametrize("as_points", [False, True])
def test_nearest_and_first_contact_agree_with_shapely(count, as_points):
    rng = random.Random(count)
    corners = ring(count, rng)
    walls = Walls(corners, corners if as_points else np.roll(corners, -1))
    shape = (shapely.MultiPoint if as_points else shapely.LinearRing)(list(map(xy, corners)))
    for _ in range(150):
        place, path = (cmath.rect(rng.uniform(0, 55), rng.uniform(0, 7)) for _ in range(2))
        clearance = shape.distance(shapely.Point(xy(place)))
        assert walls.nearest(place)[0] == pytest.approx(clearance)
        radius = min(2, 0.9 * clearance)
        contact = walls.first_contact(place, path, radius)
        end = place + path * (contact.travel / abs(path) if contact else 1)
        assert shape.distance(shapely.LineString([xy(place), xy(end)])) > radius - 1e-6
        if contact:
            assert end + contact.normal * radius == pytest.approx(contact.point)


def test_facing_edges_are_those_seen_from_their_allowed_side():
    corners = ring(3000, random.Random(0))
    facing = Walls(corners, np.roll(corners, -1)).facing(50 + 0j, 30)
    assert len(facing.starts)
    assert (((50 - facing.starts) / (facing.ends - facing.starts)).imag > 0).all()


def test_a_projection_is_the_nearest_vector_within_the_limits():
    rng = random.Random(1)
    grid = (np.linspace(-6, 6, 121) + 1j * np.linspace(-6, 6, 121)[:, None]).ravel()
    for _ in range(100):
        limits = [(cmath.rect(1, rng.uniform(0, 7)), rng.uniform(0, 3)) for _ in range(4)]
        target = cmath.rect(5, rng.uniform(0, 7))
        found = project(target, limits)
        inside = np.all([dot(grid, normal) <= most for normal, most in limits], axis=0)
        assert all(dot(found, normal) <= most + 1e-6 for normal, most in limits)
        assert abs(found - target) <= np.abs(grid[inside] - target).min() + 1e-6


def test_limits_that_conflict_ask_only_for_a_standstill():
    assert project(3 + 2j, [(1, -0.5), (-1, -0.5)]) == pytest.approx(2j)


def test_a_segment_of_no_length_is_its_start():
    assert nearest_on(1j, 1j, 5) == 1j
