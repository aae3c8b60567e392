import json

import pytest

from geofence_guard.errors import InputError
from geofence_guard.formats.parameters import parse_parameters, read_parameters
from geofence_guard.formats.ros_parameters import read_ros_parameters

VALUES = {"FS_GCS_ENABLE": 1, "FS_GCS_TIMEOUT": 2.5}


@pytest.mark.parametrize(
    "text",
    [
        "#NOTE: saved today\r\nFS_GCS_ENABLE,1\r\nFS_GCS_TIMEOUT,2.5\r\n",
        "FS_GCS_ENABLE    1.000000\nFS_GCS_TIMEOUT   2.500000 # seconds",
        "# Vehicle-Id\n1\t1\tFS_GCS_ENABLE\t1\t2\n1\t1\tFS_GCS_TIMEOUT\t2.5\t9\n1\t100\tCAM\t1\t2",
        '%include "base.params"\nFS_GCS_ENABLE: 1, // on\n\nfs_gcs_timeout = 2.5',
        'Name;Value\n"FS_GCS_ENABLE";0\nFS_GCS_TIMEOUT;2.5\nFS_GCS_ENABLE 0x1 @READONLY',
    ],
    ids=["Mission Planner", "MAVProxy", "QGroundControl", "BlueOS", "typed"],
)
def test_each_ground_stations_file_gives_the_same_values(text):
    assert parse_parameters(text) == VALUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("FS_GCS_ENABLE,1\nFS_GCS_TIMEOUT,2,5", "line 2.*decimal point"),
        ("FS_GCS_ENABLE,on", "line 1"),
        ("FS_GCS_TIMEOUT,nan", "line 1"),
        ("1\t1\tA\t1\t2\n2\t1\tA\t2\t2", "vehicles 1 and 2"),
        ("# nothing\n", "no parameters"),
    ],
)
def test_a_file_that_is_ambiguous_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_parameters(text)


def test_public_files_agree_with_their_facts(shared):
    facts = json.loads((shared / "files/facts.json").read_text())
    paths = sorted((shared / "files/params").iterdir())
    assert paths
    for path in paths:
        values, known = read_parameters(path), facts[f"params/{path.name}"]
        assert len(values) == known["parameters"]
        assert {name: values[name] for name in known["safety"]} == pytest.approx(known["safety"])


def test_a_ros_parameter_file_gives_dotted_names(tmp_path):
    path = tmp_path / "copter.yaml"
    path.write_text(
        "/**:\n  ros__parameters: {use_sim_time: true, failsafe: {leak: {action: warn}}}"
    )
    assert read_ros_parameters(path) == {"failsafe.leak.action": "warn"}
