"""The planner flies ArduCopter through MAVROS."""

import time

import pytest
import shapely

from geofence_guard.planning.route import Roadmap, length
from geofence_guard.sim.lidar import Lidar, Obstacle
from geofence_guard.wiring import topics
from geofence_guard.wiring.sensor_topics import SCAN
from test.system.sites import box

FIELD = -30, -60, 140, 60
TRAP = shapely.box(40, -25, 74, 25) - shapely.box(0, -21, 70, 21)
BOXES = shapely.box(20, 6, 30, 70), shapely.box(20, -70, 30, 1)
HEIGHT = 15


def fly_past(fly, things, goal, *, sensed, **parameters):
    """How near the true track came to the things, which are fenced or else shown by a lidar."""
    outlines = [[list(corner) for corner in each.exterior.coords[:-1]] for each in things]
    fenced = [] if sensed else [{"kind": "exclusion", "polygon": each} for each in outlines]
    flight = fly("copter", [box(*FIELD), *fenced], at=(0, 0, HEIGHT), parameters=parameters)
    lidar, odometry = (
        Lidar(list(map(Obstacle, things)), 30, 0.03, 0),
        flight.ros.collect(topics.ODOM),
    )
    flight.until(lambda: odometry, 10, "odometry")

    def wait():
        if sensed:
            motion = odometry[-1]
            flight.ros.publish(
                SCAN, lidar.scan(motion.stamp, flight.truth[1:4], motion.attitude, 0)
            )
        flight.wait(0.1)

    for _ in range(15):
        wait()
    began = time.monotonic()
    flight.goal(*goal, HEIGHT)
    while not flight.near((*goal, HEIGHT), 2):
        assert time.monotonic() < began + 90
        wait()
    took = time.monotonic() - began
    for _ in range(40):
        wait()
    assert flight.said("goal_reached")
    assert flight.near((*goal, HEIGHT), 1.5)
    assert not flight.actions

    walls, track = shapely.union_all(things), shapely.LineString([p[1:3] for p in flight.track])
    shortest = length(
        Roadmap(shapely.box(*FIELD) - walls, parameters["clearance"]).route((0, 0), goal)
    )
    print(
        f"closest {track.distance(walls):.2f} m, time {took * 5 / shortest:.2f} of the ideal,",
        f"{len(flight.said('intervention'))} interventions",
    )
    return track.distance(walls)


@pytest.mark.parametrize("sensed", [False, True])
def test_a_u_trap_is_left_behind(fly, sensed):
    assert fly_past(fly, [TRAP], (110, 0), sensed=sensed, clearance=5) >= (4 if sensed else 4.5)


@pytest.mark.parametrize("sensed", [False, True])
def test_a_gap_of_five_metres_is_flown_through(fly, sensed):
    assert fly_past(fly, BOXES, (45, -10), sensed=sensed, margin=1, clearance=1.5) >= 1
