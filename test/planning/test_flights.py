"""Whole flights of the built-in vehicle under the guard, judged on the true track."""

import math

import numpy as np
import pytest
import shapely

from geofence_guard.sim.simulation import Simulation
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.probe_topic import PROBES
from geofence_guard.wiring.sensor_topics import SCAN
from test.planning.scenes import fly_to_end, fresh, ground_track, recorded, score


def ring(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north]]


def keep_out(*bounds, **more):
    return {"kind": "exclusion", "polygon": ring(*bounds), **more}


def thing(*bounds, **more):
    return {"polygon": ring(*bounds), **more}


FIELD = {"name": "field", "kind": "inclusion", "polygon": ring(0, 0, 400, 300), "ceiling": 100}
BUILDING = keep_out(250, 120, 320, 200, name="building")


def errand(start, *goals, zones=(FIELD, BUILDING), obstacles=(), vehicle=None, **parameters):
    return {
        "duration": 150,
        "fence": {"zones": list(zones)},
        "obstacles": list(obstacles),
        "parameters": {"clearance": 2, **parameters},
        "vehicle": {"start": list(start), "lidar_range": 30, **(vehicle or {})},
        "events": [{"t": 0, "waypoints": [list(goal) for goal in goals]}],
    }


def track(flight):
    return np.array(flight.track)[:, 1:]


def line(flight):
    return ground_track(track(flight)[:, :2])


def closest(flight, *bounds):
    return line(flight).distance(shapely.box(*bounds))


def arrived(flight, goal):
    said = [each.kind for each in flight.events if each.kind.startswith("goal_")]
    return said == ["goal_reached"] and math.dist(track(flight)[-1], goal) < 1


def test_known_scenes_are_flown_near_the_ideal_time_with_the_clearance():
    scenes = recorded()
    times, _, nearest, touched = zip(
        *(score(each, fly_to_end(each.scenario(lidar=False))) for each in scenes), strict=True
    )
    assert np.mean(times) <= 1.12
    assert min(nearest) >= 4.5
    assert sum(touched) <= 2


def test_scenes_that_only_the_lidar_shows_are_flown_on_a_short_path():
    scores = [score(each, fly_to_end(each.scenario(lidar=True))) for each in fresh(7)]
    assert np.mean([each.path for each in scores]) <= 1.2
    assert min(each.closest for each in scores) >= 4


def test_a_wall_dead_ahead_causes_no_dithering():
    for seed in range(100):
        noisy = {"noise": 0.2, "lidar_noise": 0.2, "seed": seed}
        goal, wall = (110, 50, 20), thing(65, 40, 66, 60)
        flight = fly_to_end(errand((50, 50, 20), goal, obstacles=[wall], vehicle=noisy))
        east, north, _ = track(flight).T
        sideways = np.diff(north[east < 64]) / 0.1
        assert np.count_nonzero(np.diff(np.sign(sideways[abs(sideways) > 0.5]))) <= 1, seed
        assert flight.events_of("goal_reached"), seed
        assert closest(flight, 65, 40, 66, 60) > 1.5, seed


def test_from_outside_the_distance_outside_falls_at_every_step():
    flight = fly_to_end(errand((405, 50, 20), (200, 50, 20)))
    east = track(flight)[:, 0]
    moving = east[(east > 400) & (east < 404.99)]
    assert (np.diff(moving) < 0).all()
    assert east.max() <= 405.01
    assert arrived(flight, (200, 50, 20))


def test_from_outside_it_comes_in_at_the_nearest_point_first():
    flight = fly_to_end(errand((410, 50, 20), (100, 160, 20)))
    inside = np.argmax(track(flight)[:, 0] < 400)
    assert flight.track[inside].t < 20
    assert line(flight).distance(shapely.Point(398, 50)) < 1.5
    assert arrived(flight, (100, 160, 20))


def test_the_way_in_goes_round_another_zone():
    zones = FIELD, keep_out(405, 40, 410, 60)
    flight = fly_to_end(errand((420, 50, 20), (380, 50, 20), zones=zones))
    assert closest(flight, 405, 40, 410, 60) > 1.8
    assert arrived(flight, (380, 50, 20))


def test_from_above_the_ceiling_it_comes_down_first():
    flight = fly_to_end(errand((100, 50, 106), (160, 50, 90)))
    east, _, up = track(flight).T
    assert east[up > 100].max() < 101
    assert arrived(flight, (160, 50, 90))


def test_in_a_narrow_bend_every_target_and_the_line_to_it_keep_the_margin():
    corners = [[0, 0], [60, 0], [60, 60], [50, 60], [50, 10], [0, 10]]
    bus, lines = Bus(), []
    bus.subscribe(
        PROBES,
        lambda _now, fan: lines.extend(
            [fan.origin[:2], end[:2]]
            for end, clear in zip(fan.ends, fan.clear, strict=True)
            if clear
        ),
    )
    bus.subscribe(topics.PATH, lambda _now, path: path and lines.append([p[:2] for p in path]))
    zones = [{"kind": "inclusion", "polygon": corners}]
    simulation = Simulation(errand((5, 5, 20), (55, 55, 20), zones=zones, lookahead=15), bus)
    simulation.run(35)
    walls = shapely.LinearRing(corners)
    assert len(lines) > 30
    assert min(walls.distance(ground_track(each)) for each in lines) >= 1.99
    assert walls.distance(line(simulation.flight)) >= 2
    assert arrived(simulation.flight, (55, 55, 20))


def test_after_a_detour_it_heads_for_the_goal_and_not_for_its_old_track():
    flight = fly_to_end(errand((200, 160, 20), (380, 160, 20)))
    assert closest(flight, 250, 120, 320, 200) >= 2
    past = track(flight)[track(flight)[:, 0] > 330, :2]
    assert (
        shapely.distance(shapely.LineString([past[0], (380, 160)]), shapely.points(past)).max() < 1
    )
    assert arrived(flight, (380, 160, 20))


def test_waypoints_in_line_are_passed_at_full_speed():
    goals = [(80 + 30 * n, 50, 20) for n in range(5)]
    flight = fly_to_end(errand((50, 50, 20), *goals))
    east = track(flight)[:, 0]
    # Stopping at the last one takes the final 11 m.
    assert np.array(flight.speeds)[(east > 80) & (east < 189)].min() > 4.5
    assert arrived(flight, goals[-1])


def test_every_corner_of_a_survey_is_visited_without_a_stop():
    goals = [(110, 50), (110, 60), (50, 60), (90, 60), (90, 100), (50, 50)]
    flight = fly_to_end(errand((50, 50, 20), *[(*goal, 20) for goal in goals]))
    assert shapely.distance(line(flight), shapely.points(goals)).max() < 1.5
    assert flight.events_of("goal_reached")[0].t < 1.3 * 274 / 5
    assert arrived(flight, (50, 50, 20))


@pytest.mark.parametrize(
    ("goal", "nearest"),
    [((450, 150, 20), "(398.0, 150.0, 20.0)"), ((310, 150, 20), "(322.0, 150.0, 20.0)")],
)
def test_an_illegal_goal_is_reported_at_once_and_the_vehicle_rests_at_the_nearest_legal_point(
    goal, nearest
):
    flight = fly_to_end(errand((360, 150, 20), goal))
    (event,) = flight.events_of("goal_unreachable")
    assert event.t < 1
    assert nearest in event.message
    assert not flight.events_of("goal_reached")
    assert flight.fence.distances(track(flight)).min() > 1.8
    assert flight.speeds[-1] < 0.2


def test_a_goal_above_the_ceiling_is_flown_to_just_under_it():
    flight = fly_to_end(errand((100, 50, 90), (130, 50, 120)))
    assert "(130.0, 50.0, 97.9)" in flight.events_of("goal_unreachable")[0].message
    assert track(flight)[:, 2].max() <= 98.1


def test_an_illegal_waypoint_is_reported_and_the_rest_are_flown():
    flight = fly_to_end(errand((380, 50, 20), (420, 60, 20), (380, 70, 20)))
    assert "waypoint 1" in flight.events_of("goal_unreachable")[0].message
    assert flight.events_of("goal_reached")


def test_a_field_too_small_for_the_clearance_is_reported():
    zones = [{"kind": "inclusion", "polygon": ring(0, 0, 8, 40)}]
    flight = fly_to_end(errand((4, 4, 20), (4, 30, 20), zones=zones, clearance=5))
    assert "clearance" in flight.events_of("goal_unreachable")[0].message
    assert line(flight).length < 0.5


def test_the_clearance_is_never_less_than_the_margin():
    flight = fly_to_end(errand((235, 190, 20), (275, 210, 20), clearance=0.5, margin=4))
    assert closest(flight, 250, 120, 320, 200) >= 3.95


def test_the_monitor_s_box_binds_as_a_fence_does():
    box = {"box_min": [0, 0, 0], "box_max": [120, 300, 50]}
    flight = fly_to_end(errand((100, 50, 20), (150, 50, 20), **box))
    assert "(118.0, 50.0, 20.0)" in flight.events_of("goal_unreachable")[0].message


def test_a_goal_inside_a_sensed_building_is_given_up_after_one_way_round():
    flight = fly_to_end(errand((50, 50, 20), (90, 50, 20), obstacles=[thing(80, 40, 100, 60)]))
    assert "obstacles" in flight.events_of("goal_unreachable")[0].message
    assert line(flight).length < 160
    assert closest(flight, 80, 40, 100, 60) > 1.7
    assert flight.speeds[-1] < 0.2


class Blinkers(Bus):
    """The lidar sees only 45° either side of the nose."""

    def publish(self, topic, value):
        if topic is SCAN:
            value = value._replace(angle_min=-math.pi / 4, ranges=value.ranges[135:226])
        super().publish(topic, value)


def test_a_sensor_that_sees_only_ahead_is_turned_to_the_way():
    trap = [thing(80, 35, 82, 65), thing(65, 35, 82, 37), thing(65, 63, 82, 65)]
    scenario = errand((50, 50, 20), (110, 50, 20), obstacles=trap, vehicle={"yaw": 180})
    simulation = Simulation(scenario, Blinkers())
    simulation.run(60)
    assert arrived(simulation.flight, (110, 50, 20))
    assert min(line(simulation.flight).distance(shapely.Polygon(t["polygon"])) for t in trap) > 1.7


def test_blocked_it_stops_and_looks_all_round_before_it_gives_up():
    zones = [{"kind": "inclusion", "polygon": ring(0, 40, 200, 60)}]
    scenario = errand((50, 50, 20), (110, 50, 20), zones=zones, obstacles=[thing(70, 30, 72, 70)])
    bus, commands = Blinkers(), []
    bus.subscribe(topics.PLANNED, lambda now, command: commands.append((now, command)))
    simulation = Simulation(scenario, bus)
    simulation.run(30)
    (event,) = simulation.flight.events_of("goal_unreachable")
    standing = [c.yaw_rate for t, c in commands if t < event.t and c.velocity == (0, 0, 0)]
    assert sum(standing) * 0.1 >= math.tau


@pytest.mark.parametrize("sensed", [False, True])
def test_vertical_avoidance_goes_over(sensed):
    wall = 90, 10, 95, 90
    scene = (
        {"obstacles": [thing(*wall, height=28)]}
        if sensed
        else {"zones": [FIELD, keep_out(*wall, ceiling=28)]}
    )
    flight = fly_to_end(errand((50, 50, 20), (140, 50, 20), avoidance="vertical", **scene))
    east, north, up = track(flight).T
    assert np.ptp(north) < 1
    assert np.hypot(np.maximum(abs(east - 92.5) - 2.5, 0), np.maximum(up - 28, 0)).min() > 1.5
    assert arrived(flight, (140, 50, 20))


def test_vertical_avoidance_goes_round_what_is_too_tall():
    tower = [thing(90, 45, 95, 55)]
    scenario = errand(
        (50, 50, 20), (140, 50, 20), obstacles=tower, avoidance="vertical", max_climb=10
    )
    flight = fly_to_end(scenario)
    assert track(flight)[:, 2].max() < 32
    assert closest(flight, 90, 45, 95, 55) > 1.7
    assert arrived(flight, (140, 50, 20))


def test_a_goal_above_a_low_zone_is_reached_by_climbing_first():
    zones = FIELD, keep_out(60, 40, 100, 60, ceiling=25)
    flight = fly_to_end(errand((50, 50, 20), (80, 50, 32), zones=zones))
    assert flight.fence.distances(track(flight)).min() > 1.9
    assert arrived(flight, (80, 50, 32))


def test_it_takes_off_to_a_goal():
    assert arrived(fly_to_end(errand((50, 50, 0), (90, 50, 10))), (90, 50, 10))


def test_a_sub_finds_its_way():
    scenario = errand((50, 50, -5), (75, 50, -8), obstacles=[thing(60, 45, 62, 55)])
    scenario["vehicle"]["type"] = "sub"
    flight = fly_to_end(scenario)
    assert closest(flight, 60, 45, 62, 55) > 1.7
    assert arrived(flight, (75, 50, -8))


def test_a_goal_follows_a_velocity_and_a_velocity_ends_a_goal():
    scenario = errand((50, 50, 20), (0, 0, 0)) | {"duration": 30}
    scenario["events"] = [
        {"t": 0, "velocity": [3, 0, 0]},
        {"t": 5, "goal": [65, 250, 20]},
        {"t": 15, "velocity": [0, 0, 0]},
    ]
    flight = Simulation(scenario).finish()
    assert 90 < track(flight)[-1, 1] < 110
    assert flight.events_of("goal_cancelled")[0].t == pytest.approx(15, abs=0.2)


def test_low_and_leaning_into_a_wind_it_slows_to_what_the_lidar_still_sees():
    windy, wall = {"wind": [-4, 0]}, (90, 45, 92, 55)
    scenario = errand((50, 50, 4), (110, 50, 4), obstacles=[thing(*wall)], vehicle=windy)
    flight = fly_to_end(scenario)
    assert closest(flight, *wall) > 1.7
    assert arrived(flight, (110, 50, 4))


def test_the_nearest_legal_point_is_never_under_the_ground():
    zones = FIELD, keep_out(60, 10, 160, 110, floor=0)
    flight = fly_to_end(errand((50, 60, 10), (100, 60, 10), zones=zones))
    assert "(58.0, 60.0, 10.0)" in flight.events_of("goal_unreachable")[0].message
