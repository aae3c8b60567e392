"""Scenarios under the whole guard."""

import json

import numpy as np
import pytest
import yaml

from geofence_guard.sim.scenario import parse_scenario
from geofence_guard.sim.simulation import Simulation, simulate
from test.conftest import ROOT

SCENARIOS = ROOT / "config/scenarios"
SITE = str(ROOT / "config/demo_site.yaml")


def actions(flight):
    return [(taken.action.value, taken.cause) for taken in flight.actions]


def closest(flight):
    return flight.fence.distances(np.array(flight.track)[:, 1:]).min()


def test_the_tour_is_held_arrives_and_comes_home():
    flight = simulate(SCENARIOS / "tour.yaml")
    assert flight.passed
    assert closest(flight) > 1.5
    assert flight.events_of("intervention")
    assert flight.events_of("goal_reached")
    assert actions(flight)[0] == ("return", "gcs_loss")
    assert flight.actions[0].t == pytest.approx(90, abs=0.1)
    assert flight.track[-1][1:3] == pytest.approx((100, 160), abs=2)


def test_no_form_of_command_leaves_the_gusty_corner():
    flight = simulate(SCENARIOS / "gusty_corner.yaml")
    assert flight.passed
    assert closest(flight) > 1.5


def test_the_pilot_is_braked_inside_and_flies_on():
    flight = simulate(SCENARIOS / "pilot.yaml")
    assert flight.passed
    assert set(actions(flight)) == {("hold", "predicted_breach")}
    assert flight.track[-1].east < 360


def test_the_sub_surfaces_for_the_leak_and_not_for_the_pulse():
    flight = simulate(SCENARIOS / "leak.yaml")
    assert actions(flight) == [("surface", "leak")]
    assert flight.actions[0].t == pytest.approx(35.1, abs=0.15)
    assert flight.track[-1].up > -0.5


def test_a_scenario_with_no_fence_flies():
    flight = simulate({"duration": 10, "events": [{"velocity": [0, 5, 0]}]})
    assert flight.track[-1].north > 40


def test_over_terrain_it_starts_above_the_ground_and_lands_on_it(tmp_path):
    grid = {"origin_lat": 46.99, "origin_lon": 7.99, "step_lat_deg": 0.02, "step_lon_deg": 0.02}
    (tmp_path / "slope.yaml").write_text(json.dumps(grid | {"elevations_m": [[500, 800]] * 2}))
    field = {"kind": "inclusion", "circle": {"center": [300, 0], "radius": 60}, "ceiling": 40}
    flight = simulate(
        {
            "duration": 35,
            "fence": {"origin": {"lat": 47, "lon": 8}, "zones": [field]},
            "parameters": {"terrain": str(tmp_path / "slope.yaml")},
            "events": [{"pilot_mode": "LAND"}],
        }
    )
    ground = flight.track[0].east * 300 / 1521  # 0.02° of longitude is 1,521 m here.
    assert flight.track[0].up == pytest.approx(ground + 20, abs=0.2)
    assert flight.track[-1].up == pytest.approx(ground, abs=0.2)
    assert flight.passed


def test_the_manuals_scenario_flies():
    manual = (ROOT / "docs/simulation.md").read_text(encoding="utf-8")
    document = yaml.safe_load(manual.split("```yaml")[1].split("```")[0])
    flight = simulate(parse_scenario(document, SCENARIOS))
    assert flight.passed
    assert [cause for _, cause in actions(flight)][:2] == ["gcs_loss", "battery_critical"]
    assert flight.events_of("leak")


def test_a_flight_can_be_steered_step_by_step():
    simulation = Simulation({"duration": 8, "fence": SITE, "vehicle": {"start": [100, 100, 20]}})
    simulation.run(2)
    assert simulation.vehicle.craft.position == pytest.approx((100, 100, 20))
    simulation.play(velocity=[0, 0, 1])
    assert simulation.finish().track[-1].up > 24


def test_hitting_an_unseen_obstacle_fails_the_flight_once():
    flight = simulate(
        {
            "duration": 10,
            "fence": SITE,
            "vehicle": {"start": [100, 100, 20], "lidar_range": 0},
            "obstacles": [{"polygon": [[120, 90], [120.01, 90], [120.01, 110], [120, 110]]}],
            "events": [{"velocity": [8, 0, 0]}],
        }
    )
    assert [event.message for event in flight.events_of("collision")] == ["hit obstacle 1"]
    assert not flight.passed


def test_a_breach_that_the_guard_could_not_see_still_fails_the_flight():
    events = [{"pilot_mode": "LOITER", "sticks": [1, 0, 0], "odom": False}]
    keys = {"duration": 5, "fence": SITE, "vehicle": {"start": [396, 100, 20]}, "events": events}
    (breach,) = simulate(keys).events_of("breach")
    assert breach.source == "sim_vehicle"
    assert "field" in breach.message


@pytest.fixture
def scenario(tmp_path):
    def write(start, **more):
        keys = {"duration": 3, "fence": SITE, "vehicle": {"start": start, "noise": 0.05}}
        (tmp_path / "flight.yaml").write_text(yaml.safe_dump(keys | more))
        return tmp_path / "flight.yaml"

    return write


def test_json_is_all_that_is_printed_and_is_the_same_each_time(run, scenario):
    path = scenario([100, 100, 20], events=[{"t": 1, "battery": 0.05}])
    first, second = (run("simulate", path, "--json") for _ in range(2))
    assert (first.exit_code, first.stdout) == (0, second.stdout)
    result = json.loads(first.stdout)
    assert [row[0] for row in result["track"]] == pytest.approx(np.arange(31) / 10)
    assert result["track"][0] == [0, 100, 100, 20]
    assert all(list(event) == ["t", "source", "kind", "message"] for event in result["events"])
    assert [list(action) for action in result["actions"]] == [["t", "action", "cause"]]


def test_a_breach_exits_with_1_and_heads_the_report(run, scenario, tmp_path):
    result = run("simulate", scenario([410, 50, 20]), "--report", tmp_path / "out.html")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[-1].startswith("Breach at 0.")
    assert "✕ Breach at 0." in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_bad_input_exits_with_2_and_leaves_no_bag(run, scenario, tmp_path):
    pytest.importorskip("rosbags")
    result = run("simulate", scenario([100, 100, -5]), "--bag", tmp_path / "bag")
    assert result.exit_code == 2
    assert "flight.yaml: vehicle: the start is under the ground" in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["flight.yaml"]


@pytest.mark.parametrize("mode", ["LAND", "RTL"])
def test_a_landing_through_the_fences_floor_is_no_breach(mode):
    field = {"kind": "inclusion", "circle": {"center": [0, 0], "radius": 50}, "floor": 10}
    scenario = {"duration": 40, "fence": {"zones": [field]}, "vehicle": {"start": [0, 0, 15]}}
    flight = simulate(scenario | {"events": [{"t": 1, "pilot_mode": mode}]})
    assert flight.track[-1].up < 5
    assert flight.passed


def test_distances_are_to_the_fence_in_force_at_each_moment():
    field = {"kind": "inclusion", "circle": {"center": [0, 0], "radius": 300}, "floor": 5}
    later = {"kind": "exclusion", "circle": {"center": [60, 0], "radius": 20}}
    later["active_from"] = "2030-06-01T09:00:44Z"
    flight = simulate(
        {
            "duration": 45,
            "start_time": "2030-06-01T09:00:00Z",
            "fence": {"zones": [field, later]},
            "vehicle": {"start": [0, 0, 0]},
            "events": [{"velocity": [0, 0, 2]}, {"t": 6, "velocity": [5, 0, 0]}],
        }
    )
    assert flight.passed
    assert flight.distances().min() >= 0
    assert closest(flight) < -19
