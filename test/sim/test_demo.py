"""The demo's script on the bus, and once on live nodes."""

import json
import subprocess
import sys

import pytest

from geofence_guard.errors import InputError
from geofence_guard.sim.demo import ANSWERED, CAUGHT, IGNORED, PARAMETERS, REACHED, Demo
from geofence_guard.sim.scenario import parse_scenario
from geofence_guard.sim.scene import Scene
from geofence_guard.sim.simulation import Simulation
from geofence_guard.sim.staging import set_stage
from test.conftest import ROOT

SITE = str(ROOT / "config/demo_site.yaml")


def zone(kind, radius, **more):
    return {"zones": [{"kind": kind, "circle": {"center": [70, 5], "radius": radius}, **more}]}


def rehearse(fence, **parameters):
    keys = {"duration": 60, "fence": fence, "parameters": PARAMETERS | parameters}
    stage = set_stage(Scene(parse_scenario(keys)).fence(), 2.0)
    simulation = Simulation(keys | stage.scenario())
    demo = Demo(simulation.bus, stage, 2.0, 0.0)
    while demo.tick(simulation.bus.now):
        simulation.run(simulation.bus.now + 0.05)
    assert simulation.flight.passed
    return demo


@pytest.mark.parametrize(
    "fence",
    [
        SITE,
        zone("inclusion", 14, ceiling=12),
        zone("exclusion", 3),
        zone("inclusion", 90, floor=50),
    ],
    ids=["site", "small", "post", "floor"],
)
def test_the_demo_fits_into_any_fence_and_half_a_minute(fence):
    demo = rehearse(fence)
    assert demo.shown == dict.fromkeys(demo.shown, True)
    assert len(demo.shown) == 5
    assert demo.flight.track[-1].t < 32


def test_the_demo_is_held_inside_a_px4_plan(shared):
    assert rehearse(str(shared / "files/fences/px4_geofence_avoid.plan")).passed


def test_a_fence_too_small_for_the_obstacle_says_so_and_shows_the_rest():
    demo = rehearse(zone("inclusion", 7))
    assert demo.passed
    assert REACHED not in demo.shown
    assert "too small" in demo.flight.notes[0]


@pytest.mark.parametrize(
    ("fence", "message"),
    [
        (zone("inclusion", 2), "no room"),
        (zone("inclusion", 90, ceiling=50, datum="agl"), "the ground is unknown"),
        (zone("exclusion", 90, floor=200), "a side to fly at"),
    ],
)
def test_a_fence_that_cannot_be_flown_at_is_refused(fence, message):
    with pytest.raises(InputError, match=message):
        rehearse(fence)


@pytest.mark.parametrize(
    ("sabotage", "claim"),
    [
        ({"link_timeout": 100.0}, ANSWERED),
        ({"leak_wet_time": 100.0}, CAUGHT),
        ({"leak_wet_time": 0.1, "failsafe.leak.action": "warn"}, IGNORED),
    ],
)
def test_the_demo_fails_when_the_guard_does(sabotage, claim):
    demo = rehearse(SITE, **sabotage)
    assert not demo.shown[claim]
    assert not demo.passed


def test_the_live_demo_shows_everything(tmp_path):
    pytest.importorskip("rclpy")
    command = [sys.executable, "-m", "geofence_guard", "demo", "--json", "--report", tmp_path / "d"]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    assert list(json.loads(ended.stdout)["shown"].values()) == [True] * 5
    assert "goal_reached" in ended.stderr
    assert "✓ No breach" in (tmp_path / "d").read_text(encoding="utf-8")
