"""Bags recorded from MAVROS on ArduPilot's simulator, with the truth."""

import json

import numpy as np
import pytest

from geofence_guard.errors import InputError
from geofence_guard.replay import replay
from test.replay.bags import as_humble, as_ros1, rewritten

STOP_FROM_10_M_S = 25.0
"""Metres, a little more than ArduCopter was measured to need."""


@pytest.fixture(scope="module")
def breach(shared):
    return shared / "mavros/guided_breach"


@pytest.fixture(scope="module")
def loss(shared):
    return shared / "mavros/gcs_loss"


def truth(bag):
    return json.loads((bag / "truth.json").read_text())


def decisions(flight):
    return [(event.t, event.kind) for event in flight.events], flight.actions


def test_a_breach_is_timed_and_measured_and_would_have_been_stopped(breach):
    known, flight = truth(breach), replay(breach)
    crossed = known["east_edge"]["simulator_truth_SIMSTATE_4Hz"]["crossings"][0]["t"]
    (event,) = flight.events_of("breach")
    assert event.t == pytest.approx(crossed - known["bag"]["start"], abs=0.2)
    t, east, _, _ = np.array(flight.track).T
    assert east.max() - 200 == pytest.approx(34.5, abs=0.5)
    assert 200 - np.interp(flight.events_of("intervention")[0].t, t, east) > STOP_FROM_10_M_S
    assert [(taken.action.value, taken.cause) for taken in flight.actions] == [
        ("return", "fence_breach")
    ]


def test_a_vehicle_that_could_not_obey_is_not_taken_for_one_with_weak_brakes(breach):
    assert not replay(breach).events_of("weak_braking")


@pytest.mark.parametrize("timeout", [5, 6.5])
def test_a_lost_link_gives_one_action_even_where_the_autopilot_was_first(loss, timeout):
    known = truth(loss)
    began = known["gcs"]["gaps"][1]["last_before"] - known["bag"]["start"]
    (taken,) = replay(loss, parameters={"link_timeout": timeout}).actions
    assert (taken.action.value, taken.cause) == ("return", "gcs_loss")
    assert taken.t - began == pytest.approx(timeout, abs=0.1)


@pytest.mark.parametrize(
    "rewrite",
    [
        as_humble,
        lambda bag, to: rewritten(bag, to, rename=lambda n: n.replace("/mavros", "/uav7/mavros")),
        lambda bag, to: as_ros1(
            bag,
            to.with_suffix(".bag"),
            rename=lambda n: n.replace("uas1/mavlink_source", "mavlink/from"),
        ),
    ],
    ids=["no definitions", "another namespace", "ROS 1"],
)
def test_the_same_flight_in_another_form_gives_the_same_decisions(loss, tmp_path, rewrite):
    assert decisions(replay(rewrite(loss, tmp_path / "bag"))) == decisions(replay(loss))


def test_a_missing_position_is_named(breach, tmp_path):
    bag = rewritten(breach, tmp_path / "bag", rename=lambda n: n if "position" not in n else None)
    with pytest.raises(InputError, match="/mavros/local_position/odom"):
        replay(bag)


def test_a_bag_of_poses_takes_a_fence_in_metres_but_no_geographic_one(shared, tmp_path):
    bag, room = shared / "files/logs/bintel_freeflight.bag", tmp_path / "room.yaml"
    zones = "zones: [{name: room, kind: inclusion, circle: {center: [0, 0], radius: 50}}]"
    room.write_text(zones)
    flight = replay(bag, room)
    assert (len(flight.track), flight.passed) == (1031, True)
    assert any("/mavros/state" in note for note in flight.notes)
    ring = [[-118.1, 34.1], [-118.0, 34.1], [-118.0, 34.2], [-118.1, 34.1]]
    (tmp_path / "site.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    with pytest.raises(InputError, match="/mavros/global_position/global"):
        replay(bag, keep_in=tmp_path / "site.geojson")
