import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from geofence_guard.sim.lidar import Lidar, Obstacle
from geofence_guard.world.vectors import LEVEL, from_euler, rotate

SHAPES = [
    shapely.box(10, -20, 14, 20),
    shapely.Point(-12, 9).buffer(4),
    shapely.box(-9, -30, 0, -8),
]
near, lean = st.floats(-5, 5), st.floats(-0.6, 0.6)


@given(near, near, lean, lean, st.floats(-7, 7))
def test_each_beam_ends_where_it_first_meets_an_obstacle(east, north, roll, pitch, yaw):
    attitude = from_euler(roll, pitch, yaw)
    lidar = Lidar([Obstacle(shape) for shape in SHAPES], 30, 0, 0)
    scan = lidar.scan(0, (east, north, 100), attitude, 0)
    solid, here = shapely.union_all(SHAPES), shapely.Point(east, north)
    for beam in range(0, 360, 7):
        angle = scan.angle_min + beam * scan.angle_step
        x, y, _ = rotate(attitude, (math.cos(angle), math.sin(angle), 0))
        ray = shapely.LineString([(east, north), (east + 30 * x, north + 30 * y)])
        if not ray.touches(solid):
            met = ray.intersection(solid)
            expected = math.inf if met.is_empty else here.distance(met) / math.hypot(x, y)
            assert scan.ranges[beam] == pytest.approx(expected)


def test_a_wall_lower_than_the_vehicle_is_not_seen():
    lidar = Lidar([Obstacle(SHAPES[0], top=10)], 30, 0, 0)
    assert lidar.scan(0, (0, 0, 9), LEVEL, 0).ranges[180] == pytest.approx(10)
    assert np.isposinf(lidar.scan(0, (0, 0, 11), LEVEL, 0).ranges).all()


def test_a_leaning_lidar_sees_the_ground():
    lidar = Lidar([Obstacle(shapely.box(900, 0, 901, 1))], 30, 0, 0)
    ranges = lidar.scan(0, (0, 0, 5), from_euler(0, math.radians(30), 0), 0).ranges
    assert (ranges[180], ranges[0]) == (pytest.approx(10), math.inf)
