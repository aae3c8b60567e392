import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from geofence_guard.errors import InputError
from geofence_guard.sim.scenario import parse_scenario, read_scenario
from geofence_guard.sim.scene import Scene
from geofence_guard.world.vehicle import VehicleSettings
from test.conftest import ROOT

FIELD = {"name": "field", "kind": "inclusion", "polygon": [[50, 0], [400, 0], [400, 300]]}
FULL = {
    "duration": 9,
    "start_time": "2030-01-01T00:00:00Z",
    "fence": {"zones": [FIELD]},
    "parameters": {"margin": 2, "terrain": ""},
    "vehicle": {"type": "sub", "start": [0, 0, -3], "wind": [0, 0], "limits": {"jerk": 2}},
    "obstacles": [{"circle": {"center": [1, 1], "radius": 8}}, {"polygon": FIELD["polygon"]}],
    "events": [
        {"t": 0, "attitude": [1, 0, 0], "thrust": 0.5, "yaw": 3, "frame": "body"},
        {"t": 5, "leak": {"bow": True}, "pilot_mode": "MANUAL", "waypoints": [[1, 2, 3]]},
    ],
}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"duration": None}, "has no 'duration'"),
        ({"duration": 1e9}, "duration must be from 0 to 86400"),
        ({"evnts": []}, "did you mean 'events'"),
        ({"parameters": {"margn": 1}}, "did you mean 'margin'"),
        ({"vehicle": {"type": "plane"}}, "choose from copter, sub"),
        ({"vehicle": {"strat": [0, 0, 0]}}, "did you mean 'start'"),
        ({"vehicle": {"start": [0, 0]}}, r"vehicle: start must be \[east, north, up\]"),
        ({"vehicle": {"delay": -1}}, "vehicle: delay must be from 0 to 2"),
        ({"vehicle": {"start": [0, 0, -1]}}, "under the ground"),
        ({"vehicle": {"type": "sub", "start": [0, 0, 5]}}, "above the water"),
        ({"events": [{"t": 1}]}, "event 1 does nothing"),
        ({"events": [{"t": -1, "battery": 1}]}, "event 1: t must be at least 0"),
        ({"events": [{"velocity": [1, 2]}]}, "event 1: velocity must be a list of 3"),
        ({"events": [{"battery": 80}]}, "battery must be from 0 to 1"),
        ({"events": [{"pilot_mode": "LOITRE"}]}, "did you mean 'loiter'"),
        ({"events": [{"leak": {"bwo": True}}]}, "did you mean 'bow'"),
        ({"events": [{"leak": {"bow": True}}], "parameters": {"leak_probes": []}}, "no probe"),
        ({"obstacles": [{"polygon": [[0, 0], [1, 1], [1, 0], [0, 1]]}]}, "obstacle 1 .* cross"),
        ({"fence": "absent.yaml"}, "absent.yaml"),
        ({"fence": {"zones": [FIELD]}, "parameters": {"fence": "a"}}, "keep one"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_cure(change, message):
    with pytest.raises(InputError, match=message):
        Scene(parse_scenario({"duration": 9} | change))


def test_the_guard_is_told_the_type_and_delay_unless_parameters_say_otherwise():
    keys = {"duration": 1, "vehicle": {"type": "sub", "delay": 0.3}}
    told = parse_scenario(keys).parameters[VehicleSettings]
    assert (told.vehicle.value, told.delay) == ("sub", 0.3)
    wrong = parse_scenario(keys | {"parameters": {"delay": 0.1}})
    assert (wrong.parameters[VehicleSettings].delay, Scene(wrong).build.delay) == (0.1, 0.3)


def test_events_are_played_in_order_of_time():
    events = [{"t": 5, "battery": 0.1}, {"t": 1, "battery": 0.9}]
    assert [cue.t for cue in parse_scenario({"duration": 9, "events": events}).cues] == [1, 5]


def test_a_fence_path_counts_from_the_scenario(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(read_scenario(ROOT / "config/scenarios/tour.yaml").zones.zones) == 3


def test_json_and_yaml_saved_on_windows_read_the_same(tmp_path):
    (tmp_path / "a").write_text(json.dumps(FULL, indent="\t"))
    (tmp_path / "b").write_text(yaml.safe_dump(FULL), encoding="utf-8-sig", newline="\r\n")
    first, second = (read_scenario(tmp_path / name) for name in "ab")
    assert (first.cues, first.obstacles) == (second.cues, second.obstacles)
    assert first.parameters.chosen == second.parameters.chosen


@pytest.mark.parametrize(
    ("kind", "band"),
    [("copter", {"ceiling": 8}), ("copter", {"floor": 60}), ("sub", {"floor": -6})],
)
def test_the_default_start_is_legal(kind, band):
    keys = {"duration": 1, "fence": {"zones": [FIELD | band]}, "vehicle": {"type": kind}}
    scene = Scene(parse_scenario(keys))
    assert scene.fence().clearance(scene.build.start).distance > 2


junk = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.text(max_size=3)
    | st.just(10**400),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.data(), junk)
def test_junk_in_any_place_is_read_or_refused(data, value):
    document = part = json.loads(json.dumps(FULL))
    while True:
        key = data.draw(st.sampled_from(list(part if isinstance(part, dict) else range(len(part)))))
        if not isinstance(part[key], dict | list) or data.draw(st.integers(0, 3)) == 3:
            break
        part = part[key]
    part[key] = value
    with suppress(InputError):
        assert len(Scene(parse_scenario(document)).build.start) == 3
