"""Flights of the real stack. They skip, saying why, on a machine that lacks it."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

SITL = "GEOFENCE_GUARD_SITL"
FLIGHT_TIMEOUT = 600


def pytest_collection_modifyitems(items):
    for item in items:
        if "fly" in item.fixturenames:
            item.add_marker(pytest.mark.timeout(FLIGHT_TIMEOUT))


@pytest.fixture(scope="session")
def sitl():
    if SITL not in os.environ:
        pytest.skip(f"set {SITL} to a folder with arducopter, ardusub, copter.parm and sub.parm")
    if not (shutil.which("ros2") and find_spec("launch_ros") and find_spec("mavros_msgs")):
        pytest.skip("needs a sourced ROS 2 with ros2 launch and MAVROS")
    return Path(os.environ[SITL]).absolute()


@pytest.fixture
def fly(sitl, tmp_path):
    """`Flight.start`. Everything is stopped when the test ends."""
    from test.system.flight import Flight

    with Flight(sitl, tmp_path) as flight:
        yield flight.start
        print(flight.story())
