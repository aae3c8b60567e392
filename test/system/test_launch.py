"""`ros2 launch`, from a colcon build."""

import os
import shutil
import subprocess
from importlib.util import find_spec
from signal import SIGINT, SIGKILL

import pytest

from test.conftest import ROOT
from test.system.stack import Program

pytestmark = pytest.mark.skipif(
    not (shutil.which("colcon") and shutil.which("ros2") and find_spec("launch_ros")),
    reason="needs a sourced ROS 2 with colcon and ros2 launch",
)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    skipped = shutil.ignore_patterns(".*", "build", "test", "*.egg-info")
    shutil.copytree(ROOT, folder / "src/geofence_guard", ignore=skipped)
    subprocess.run(["colcon", "build"], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def launch(workspace, tmp_path):
    from geofence_guard.nodes.client import Client
    from geofence_guard.nodes.processes import Processes

    started = []
    with Processes() as private, Client(private.domain, "boat") as client:
        # Only the installed package may be found, not this tree.
        environment = private.environment | {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}

        def start(*words):
            setup = workspace / "install/local_setup.bash"
            command = ["bash", "-c", 'source "$0"; exec "$@"', setup, "ros2", "launch"]
            command += ["geofence_guard", "full.launch.py", "namespace:=boat", *words]
            started.append(Program(command, tmp_path / "launch.log", environment))
            return started[-1], client

        yield start
        for program in started:
            program.stop()


def test_the_built_in_vehicle_is_held_and_a_killed_node_comes_back(launch):
    from geofence_guard.nodes.names import GUARD
    from geofence_guard.wiring import topics
    from geofence_guard.world.setpoints import Setpoint

    program, client = launch("sim:=true", f"fence:={ROOT}/config/demo_site.yaml")
    track, reports = client.collect(topics.ODOM), client.collect(topics.FENCE_STATUS)
    health = client.collect(topics.HEALTH)

    def push():
        client.publish(topics.CMD_VEL, Setpoint((0.0, -10.0, 0.0)))

    assert client.wait_for(lambda: track and track[-1].position[1] < 2.6, 70, push)
    assert min(each.position[1] for each in track) > 1.5
    assert reports[-1].zone == "field"
    for name in GUARD:
        killed = program.child(name)
        os.kill(killed, SIGKILL)
        client.wait_for(lambda: False, 0.3)
        health.clear()
        assert client.wait_for(lambda name=name: any(each.node == name for each in health), 20)
        assert program.child(name) != killed
    program.signal(SIGINT)
    assert client.wait_for(lambda: not program.running, 20)
    assert "Traceback" not in program.log.read_text()


def test_by_default_it_says_that_it_waits_for_a_real_vehicle(launch):
    program, client = launch()
    assert client.wait_for(lambda: "sim:=true" in program.log.read_text(), 40)
    assert program.child("sim_vehicle") is None


def test_a_misspelt_parameter_ends_the_launch_with_an_error(launch, tmp_path):
    (tmp_path / "guard.yaml").write_text("/**: {ros__parameters: {margn: 3.0}}")
    program, client = launch("sim:=true", f"params:={tmp_path}/guard.yaml")
    assert client.wait_for(lambda: not program.running, 40)
    assert program._process.returncode != 0
    assert "did you mean 'margin'" in program.log.read_text()
