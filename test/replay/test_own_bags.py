import json
import os
import subprocess
import sys

import pytest
import yaml

from geofence_guard.errors import InputError
from geofence_guard.formats.bags.writer import recording
from geofence_guard.guard.parameters import parameters
from geofence_guard.replay import replay
from geofence_guard.wiring import topics
from geofence_guard.wiring.bag_topics import PARAMETERS
from geofence_guard.wiring.bus import Bus
from geofence_guard.world.state import Heartbeat, Motion, VehicleState
from test.conftest import ROOT
from test.replay.bags import rewritten

FIRST_RELEASE = ROOT / "test/data/bags/first_release"
FIELD = {
    "zones": [{"name": "field", "kind": "inclusion", "circle": {"center": [0, 0], "radius": 40}}]
}
SCENARIOS = {
    "fence": {"events": [{"t": 0, "velocity": [10, 0, 0]}]},
    "gcs_loss": {"events": [{"t": 3, "gcs_link": False}]},
    "battery": {"events": [{"t": 2, "battery": 0.2}, {"t": 6, "battery": 0.05}]},
    "leak": {
        "vehicle": {"type": "sub", "start": [0, 0, -8]},
        "events": [
            {"t": 1, "leak": {"mid": True}},
            {"t": 1.9, "leak": {"mid": False}},
            {"t": 3, "leak": {"bow": True}},
        ],
    },
    "lidar": {
        "obstacles": [{"circle": {"center": [15, 0.7], "radius": 2}}],
        "events": [{"t": 0, "goal": [30, 0, 20]}],
    },
}


def simulated(run, folder, name, **changes):
    scenario = {"duration": 12, "fence": FIELD, "vehicle": {"start": [0, 0, 20]}} | SCENARIOS[name]
    (folder / "scenario.yaml").write_text(yaml.safe_dump(scenario | changes))
    result = run("simulate", folder / "scenario.yaml", "--bag", folder / "bag", "--json")
    return json.loads(result.stdout), folder / "bag"


def drifting(folder, times, extra=lambda bus: None):
    """A bag of a vehicle that moves east at 1 m/s."""
    bus = Bus(epoch=1.8e9)
    with recording(folder / "bag", bus, parameters()):
        for t in times:
            bus.advance(t)
            bus.publish(topics.ODOM, Motion(t, (t % 1000, 0.0, 20.0), (1.0, 0.0, 0.0)))
            extra(bus)
    (folder / "field.yaml").write_text(yaml.safe_dump(FIELD))
    return folder / "bag"


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_simulated_flight_replays_to_the_same_decisions(run, tmp_path, name):
    flown, bag = simulated(run, tmp_path, name)
    replayed = replay(bag).to_json()
    for part, keys in (("actions", ("action", "cause")), ("events", ("source", "kind", "message"))):
        ours, theirs = (
            [e for e in each[part] if e.get("source") != "sim_vehicle"]
            for each in (replayed, flown)
        )
        assert [[e[key] for key in keys] for e in ours] == [
            [e[key] for key in keys] for e in theirs
        ]
        assert [e["t"] for e in ours] == pytest.approx([e["t"] for e in theirs], abs=0.11)
    assert replayed["track"][-1] == pytest.approx(flown["track"][-1], abs=0.6)


@pytest.mark.parametrize(("name", "count"), [("gcs_loss", 1), ("battery", 2), ("leak", 1)])
def test_the_audit_holds_the_guard_to_its_own_policy(run, tmp_path, name, count):
    flown, bag = simulated(run, tmp_path, name)
    findings = json.loads(run("audit", bag, "--json").stdout)["findings"]
    assert [(each["cause"], each["verdict"]) for each in findings] == [(name, "on_time")] * count
    assert findings[0]["acted_s"] == pytest.approx(flown["actions"][0]["t"], abs=0.3)


def test_the_landing_at_the_end_of_a_route_is_no_second_failsafe(run, tmp_path):
    wall = {"kind": "exclusion", "polygon": [[-2, -8], [2, -8], [2, 8], [-2, 8]]}
    flown, bag = simulated(
        run,
        tmp_path,
        "battery",
        duration=40,
        fence={"zones": [*FIELD["zones"], wall]},
        vehicle={"start": [10, 0, 20], "home": [-10, 0]},
        events=[{"t": 2, "battery": 0.2}],
    )
    assert [each["action"] for each in flown["actions"]] == ["return", "land"]
    findings = json.loads(run("audit", bag, "--json").stdout)["findings"]
    assert [(each["cause"], each["verdict"]) for each in findings] == [("battery", "on_time")]


def test_a_bag_from_the_first_release_still_opens():
    flight = replay(FIRST_RELEASE)
    assert (flight.margin, flight.fence.source.zones[0].name) == (3, "pen")
    assert [(taken.action.value, taken.cause) for taken in flight.actions] == [
        ("return", "gcs_loss")
    ]
    assert flight.events_of("intervention")


def test_what_is_given_wins_over_what_was_recorded(run, tmp_path):
    (tmp_path / "field.yaml").write_text(yaml.safe_dump(FIELD))
    (tmp_path / "slow.yaml").write_text(
        "/**: {ros__parameters: {link_timeout: 9, fence: [no.yaml]}}"
    )
    given = "--fence", tmp_path / "field.yaml", "--params", tmp_path / "slow.yaml"
    result = json.loads(run("replay", FIRST_RELEASE, "--json", *given).stdout)
    assert result["actions"] == []
    assert "intervention" not in [each["kind"] for each in result["events"]]
    with pytest.raises(InputError, match="did you mean 'margin'"):
        replay(FIRST_RELEASE, parameters={"margn": 1})


def test_the_same_bag_gives_the_same_bytes_in_any_process():
    command = [sys.executable, "-m", "geofence_guard", "replay", FIRST_RELEASE, "--json"]
    first, second = (
        subprocess.run(
            command,
            capture_output=True,
            check=True,
            cwd=ROOT,
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert first.stdout == second.stdout
    assert list(json.loads(first.stdout)) == ["track", "events", "actions"]


def test_odometry_alone_is_checked_against_a_fence_and_says_what_was_not(run, tmp_path):
    bag = drifting(tmp_path, [n / 10 for n in range(450)])
    result = run("replay", bag, "--fence", tmp_path / "field.yaml", "--report", tmp_path / "r.html")
    assert result.exit_code == 1
    assert "Breach at 40." in result.output
    assert "lacks /geofence_guard/vehicle" in result.output
    assert "<svg" in (tmp_path / "r.html").read_text()


def test_a_bag_without_a_position_names_the_topic(run, tmp_path):
    bag = rewritten(FIRST_RELEASE, tmp_path / "bag", rename=lambda n: None if "odom" in n else n)
    result = run("replay", bag)
    assert result.exit_code == 2
    assert "/geofence_guard/odom" in result.output


def test_two_vehicles_in_one_bag_need_a_choice(tmp_path):
    for name in ("left", "right"):
        rewritten(FIRST_RELEASE, tmp_path / name, rename=f"/{name}{{}}".format)
        (tmp_path / name / f"{name}.mcap").rename(tmp_path / f"{name}.mcap")
    with pytest.raises(InputError, match="pick one with --namespace"):
        replay(tmp_path)
    assert replay(tmp_path, namespace="right").to_json() == replay(FIRST_RELEASE).to_json()


def test_a_clock_that_leaps_by_years_is_not_played_out(tmp_path):
    flight = replay(drifting(tmp_path, [0.0, 0.1, 3e8, 3e8 + 0.1]))
    assert [sample.t for sample in flight.track] == [0, 0.1, 3e8, 3e8 + 0.1]
    assert "Nothing was recorded from 0.1" in flight.notes[0]


def test_parameters_change_when_they_did_and_unknown_ones_are_set_aside(tmp_path):
    def extra(bus):
        bus.publish(topics.VEHICLE, VehicleState())
        if bus.now < 2.05:
            bus.publish(topics.HEARTBEAT, Heartbeat())
        if bus.now == 1:
            bus.publish(PARAMETERS, {"link_timeout": 3.0, "retired": 1, "terrain": "/gone.tif"})

    flight = replay(drifting(tmp_path, [n / 10 for n in range(80)], extra))
    assert [taken.t for taken in flight.actions] == pytest.approx([5.0], abs=0.06)
    assert "retired" in flight.notes[0]
    assert "/gone.tif" in flight.notes[1]


def test_a_recorded_file_in_an_unknown_users_home_is_set_aside(tmp_path):
    recorded = {"terrain": "~no-such-pilot/hills.tif"}
    flight = replay(drifting(tmp_path, [0.0, 0.1], lambda bus: bus.publish(PARAMETERS, recorded)))
    assert "hills.tif cannot be used here" in flight.notes[0]


def test_a_bag_is_written_whole_or_not_at_all(tmp_path):
    with pytest.raises(KeyboardInterrupt), recording(tmp_path / "bag", Bus(), parameters()):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(InputError, match="not empty"):
        drifting(drifting(tmp_path, [0.0]).parent, [0.0])
