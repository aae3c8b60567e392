import math

import numpy as np
import pytest

from geofence_guard.planning.memory import ObstacleMemory
from geofence_guard.planning.sweeps import Sweep
from geofence_guard.wiring import topics
from geofence_guard.wiring.sensor_topics import POINTS, RANGE, SCAN
from geofence_guard.world.events import Level
from geofence_guard.world.obstacles import Cloud, Ping
from geofence_guard.world.site import Site
from test.planning.bench import Bench, scan

OPTICAL = {"roll": -90, "yaw": -90}


def cloud(*points, **more):
    return Cloud(0.0, np.array(points, np.float32).reshape(-1, 3), **more)


def ping(distance):
    return Ping(0.0, math.radians(20), 0.3, 12.0, distance)


def only(bench):
    (point,) = bench.obstacles
    return tuple(point)


def test_the_mounting_and_the_attitude_place_a_hit():
    bench = Bench(scan_mount={"x": 1, "roll": 180})
    bench.put((100, 50, 20), yaw=90)
    bench.send(SCAN, scan({90: 10}))
    assert only(bench) == pytest.approx((110, 51, 20))


def test_a_leaning_beam_puts_its_hit_at_its_true_distance_and_in_the_way():
    bench = Bench()
    bench.put(pitch=25)
    bench.send(SCAN, scan({0: 20}))
    assert only(bench) == pytest.approx((20 * math.cos(math.radians(25)), 0, 20))


def test_a_late_scan_is_placed_where_the_vehicle_was():
    bench = Bench()
    then = bench.bus.now - 0.1
    bench.put((3, 0, 20), yaw=45)
    bench.send(SCAN, scan({0: 10}, stamp=then))
    assert only(bench) == pytest.approx((10, 0, 20))


def test_a_clockwise_scan_is_read_and_cleared():
    bench = Bench()
    clockwise = {"angle_min": math.pi / 2, "angle_step": -math.tau / 360}
    bench.send(SCAN, scan({180: 10})._replace(**clockwise))
    assert only(bench) == pytest.approx((0, -10, 20))
    bench.send(SCAN, scan()._replace(**clockwise), 6)
    assert not len(bench.obstacles)


@pytest.mark.parametrize("home", [0, 300])
def test_the_ground_is_left_out(home):
    bench = Bench()
    bench.send(topics.SITE, Site(home=(0, 0, home)))
    bench.put((0, 0, home + 5), pitch=30)
    bench.send(SCAN, scan({0: 10, 90: 7}))
    assert only(bench) == pytest.approx((0, 7, home + 5))


@pytest.mark.parametrize(("vehicle", "up"), [("rover", 0.1), ("sub", -8), ("copter", -30)])
def test_what_is_at_or_below_the_height_of_home_can_still_be_an_obstacle(vehicle, up):
    bench = Bench(vehicle=vehicle)
    bench.put((0, 0, up))
    bench.send(SCAN, scan({0: 10}))
    assert only(bench) == pytest.approx((10, 0, up))


@pytest.mark.parametrize("reading", [math.inf, math.nan, 0.0, 0.1, 31.0, -3.0])
def test_no_return_an_error_and_a_reading_out_of_range_are_no_obstacle(reading):
    bench = Bench()
    bench.send(SCAN, scan({0: reading}))
    assert not len(bench.obstacles)


def test_too_close_to_measure_is_an_obstacle_at_the_least_range():
    bench = Bench()
    bench.send(SCAN, scan({0: -math.inf}))
    assert only(bench) == pytest.approx((0.2, 0, 20))


@pytest.mark.parametrize(
    ("reading", "gone"),
    [(math.inf, True), (25.0, True), (5.0, False), (math.nan, False), (0.0, False), (31.0, False)],
)
def test_only_a_beam_that_goes_past_an_obstacle_clears_it(reading, gone):
    bench = Bench()
    bench.send(SCAN, scan({0: 10}))
    bench.send(SCAN, scan(dict.fromkeys(range(-3, 4), reading)), 6)
    count = int(bench.bus.services["forget_obstacles"](bench.bus.now).split()[1])
    assert count == (not gone) + 7 * (reading == 25) + 3 * (reading == 5)


def test_a_beam_that_passes_over_an_obstacle_does_not_clear_it():
    bench = Bench()
    bench.send(SCAN, scan({0: 10}))
    bench.put(pitch=-20)
    bench.send(SCAN, scan(), 20)
    assert only(bench) == pytest.approx((10, 0, 20))


def test_a_pole_that_is_seen_only_now_and_then_is_kept():
    bench = Bench()
    for _ in range(5):
        bench.send(SCAN, scan({0: 20}))
        bench.send(SCAN, scan(), 3)
        assert len(bench.obstacles) == 1


def test_what_is_out_of_sight_expires_but_never_during_a_goal():
    bench = Bench(obstacle_lifetime=2)
    bench.send(SCAN, scan({180: 10}))
    bench.send(topics.GOAL, (50.0, 0.0, 20.0))
    blinkered = scan(dict.fromkeys(range(170, 190), math.nan))
    bench.send(SCAN, blinkered, 40)
    assert len(bench.obstacles) == 1
    bench.bus.services["cancel"](bench.bus.now)
    bench.send(SCAN, blinkered, 10)
    assert not len(bench.obstacles)


def test_a_full_memory_drops_what_is_far_and_never_what_is_near():
    memory, chance = ObstacleMemory(500), np.random.default_rng(0)

    def see(hits):
        memory.take(0.0, Sweep(np.zeros(3), hits, lambda points: points[:, 0] > 1e9, None))

    old, new = np.array([[3.0, 0, 0]]), np.array([[0, -2.0, 1]])
    for hits in old, *chance.uniform(10, 90, (5, 1000, 3)), new:
        see(hits)
    assert len(memory) == 500
    assert {tuple(old[0]), tuple(new[0])} <= set(map(tuple, memory.obstacles.points))


def test_a_camera_s_optical_frame_is_given_by_its_mounting():
    bench = Bench(points_mount=OPTICAL)
    bench.send(POINTS, cloud((1, 2, 10), (math.nan,) * 3, (0, 0, 0), (math.inf, 0, 0)))
    assert only(bench) == pytest.approx((10, -1, 18), abs=1e-4)


def test_a_cloud_in_the_site_frame_is_taken_as_it_is():
    bench = Bench()
    bench.put((5, 5, 20), yaw=70)
    bench.send(POINTS, cloud((15, 2, 21), (15, 2, 0), in_site_frame=True))
    assert only(bench) == pytest.approx((15, 2, 21))


def test_a_cloud_clears_what_it_sees_past_and_not_what_it_has_no_point_for():
    bench = Bench()
    bench.send(POINTS, cloud((10, 0.1, 0.1), (10, 5, 0.1)))
    bench.send(POINTS, cloud((20, 0.2, 0.2)), 6)
    assert sorted(bench.obstacles[:, :2].round().tolist()) == [[10, 5], [20, 0]]


def test_a_ping_marks_its_whole_cone_until_it_reads_further():
    bench = Bench(range_mount={"yaw": 90})
    bench.send(RANGE, ping(10.0))
    assert np.hypot(*bench.obstacles[:, :2].T) == pytest.approx(10)
    assert np.ptp(bench.obstacles[:, 0]) > 2.8
    bench.send(RANGE, ping(math.inf), 6)
    assert not len(bench.obstacles)


def test_a_rangefinder_that_looks_down_neither_blocks_nor_blinds():
    bench = Bench(range_mount={"pitch": 90})
    bench.put((0, 0, 3))
    bench.send(topics.GOAL, (100.0, 0.0, 3.0))
    bench.send(RANGE, ping(3.0), 3)
    assert not len(bench.obstacles)
    assert bench.command.velocity == pytest.approx((5, 0, 0))


@pytest.mark.parametrize("instead", [(topics.MISSION, ()), (SCAN, scan(rest=math.nan))])
def test_a_silent_sensor_stops_the_vehicle_until_it_is_back(instead):
    bench = Bench()
    bench.send(topics.GOAL, (100.0, 0.0, 20.0))
    bench.send(SCAN, scan())
    bench.send(*instead, 12)
    assert bench.command.velocity == (0, 0, 0)
    assert bench.silent == ("scan",)
    assert bench.said("sensor_silent") == ["no readings on scan"]
    assert bench.planner.health(bench.bus.now).level is Level.ERROR
    bench.send(SCAN, scan(), 2)
    assert bench.command.velocity[0] == pytest.approx(5)


def test_a_required_sensor_that_was_never_heard_is_silent():
    bench = Bench(required_sensors=["points"])
    bench.send(topics.GOAL, (100.0, 0.0, 20.0))
    bench.wait(21)
    assert bench.silent == ("points",)
    assert all(each.velocity == (0, 0, 0) for each in bench.heard[topics.PLANNED])
    assert "no readings on points" in bench.said("goal_unreachable")[0]


def test_it_flies_no_faster_than_it_can_see():
    bench = Bench(cruise_speed=15)
    bench.send(topics.GOAL, (900.0, 0.0, 20.0))
    bench.send(SCAN, scan(), 2)
    speed = bench.command.velocity[0]
    assert speed > 7
    assert 0.5 * speed + speed**2 / (2 * 2.5) < 30 - 5


def test_it_turns_a_camera_to_the_way_before_it_goes():
    bench = Bench(points_mount=OPTICAL)
    bench.send(topics.GOAL, (0.0, 100.0, 20.0))
    bench.send(POINTS, cloud(), 2)
    assert bench.command.velocity == (0, 0, 0)
    assert bench.command.yaw_rate > 0.5
    bench.put(yaw=90)
    bench.send(POINTS, cloud(), 2)
    assert bench.command.velocity[1] > 4
    assert abs(bench.command.yaw_rate) < 0.1


def test_what_a_level_sensor_saw_is_in_the_way_lower_down_but_not_higher_up():
    bench = Bench()
    bench.send(SCAN, scan({0: 10}))
    blinkered = scan(dict.fromkeys(range(-5, 6), math.nan))
    for up, nearest in (12, 12), (30, 20):
        bench.put((0, 0, up))
        bench.send(SCAN, blinkered, 6)
        assert only(bench) == pytest.approx((10, 0, nearest))
