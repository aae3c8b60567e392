import cmath
import math

import numpy as np
import pytest
import shapely

from geofence_guard.planning.ruler import Hazards, Ruler


def wall(start, end):
    return np.linspace(start, end, 1 + int(4 * abs(end - start)))


def hazards(*walls, at=0j):
    points = np.concatenate(walls) - at
    return Hazards(points, 2.0)


def degrees(leg):
    return round(math.degrees(cmath.phase(leg)))


def test_margins_agree_with_shapely():
    chance = np.random.default_rng(0)
    points, starts, legs = (chance.normal(0, 20, (n, 2)) for n in (50, 20, 20))
    points = points[np.hypot(*points.T) > 3]
    lines = shapely.linestrings(np.stack([starts, starts + legs], axis=1))
    found = hazards(points @ (1, 1j)).margins(starts @ (1, 1j), legs @ (1, 1j))
    assert found == pytest.approx(shapely.distance(lines, shapely.multipoints(points)) - 2)


def test_the_free_length_ends_at_the_clearance():
    ahead = hazards(wall(10 - 5j, 10 + 5j))
    assert ahead.free_length(1 + 0j, 0.0) == pytest.approx(8)
    assert ahead.free_length(-1 + 0j, 0.0) == math.inf


def test_a_clear_aim_is_taken_as_it_is():
    assert Ruler().choose(hazards(wall(5j, 20 + 5j)), 15 + 1j, 30 + 0j).leg == 15 + 1j


def test_the_clear_probe_nearest_the_aim_is_taken():
    choice = Ruler().choose(hazards(wall(10 - 8j, 10 + 1j)), 15 + 0j)
    assert degrees(choice.leg) == 20
    assert len(choice.probes) == 69


def test_the_second_stage_turns_down_a_dead_end():
    pocket = hazards(wall(10 - 6j, 20 - 6j), wall(20 - 6j, 20 + 6j), wall(20 + 6j, 10 + 6j))
    assert Ruler().choose(pocket, 15 + 0j).leg == 15
    assert abs(degrees(Ruler().choose(pocket, 15 + 0j, 60 + 0j).leg)) >= 40


def test_too_near_already_it_may_leave_but_not_close_in():
    leg = Ruler().choose(hazards(wall(1 - 20j, 1 + 20j)), 5 + 5j).leg
    assert degrees(leg) == 90


def test_with_no_way_it_stands_and_shortens_its_probes():
    ruler, ring = Ruler(), hazards(8 * np.exp(1j * np.linspace(0, math.tau, 900)))
    assert ruler.choose(ring, 15 + 0j, 30 + 0j).leg == 0
    assert 2 < ruler.lookahead(2, 15) < 15
    ruler.choose(ring, 2 + 0j)
    assert ruler.lookahead(2, 15) == pytest.approx(15, abs=0.2)


def test_the_probes_alone_keep_to_one_side_of_a_wall_dead_ahead():
    for seed in range(20):
        chance, ruler, place, sides = np.random.default_rng(seed), Ruler(), 0j, set()
        for _ in range(40):
            points = wall(15 - 10j, 15 + 10j)
            points = points + chance.normal(0, 0.2, (len(points), 2)) @ (1, 1j)
            aim = (60 - place) / abs(60 - place) * 15
            leg = ruler.choose(hazards(points, at=place), aim, 60 - place).leg
            sides.add(np.sign(degrees(leg / aim)))
            place += leg / abs(leg)
        assert place.real > 20
        assert len(sides - {0}) == 1
