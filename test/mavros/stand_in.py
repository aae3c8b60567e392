"""A mavros_msgs and a geographic_msgs with just the types that the bridge uses.

A type's hash depends only on its fields, so these talk to a real MAVROS. They are built once, into
build/, on a machine that lacks the real ones. `python -m test.mavros.stand_in` does it ahead.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from geofence_guard.formats.bags.mavros_types import FIELDS

_COMMAND = ", ".join(f"float32 param{place}" for place in range(1, 8))
TYPES = FIELDS | {
    "mavros_msgs/msg/Thrust": "std_msgs/Header header, float32 thrust",
    "mavros_msgs/srv/CommandLong": (
        f"bool broadcast, uint16 command, uint8 confirmation, {_COMMAND}, ---, "
        "bool success, uint8 result"
    ),
    "mavros_msgs/srv/ParamPull": "bool force_pull, ---, bool success, uint32 param_received",
    "mavros_msgs/srv/SetMode": "uint8 base_mode, string custom_mode, ---, bool mode_sent",
    "mavros_msgs/srv/WaypointPull": "---, bool success, uint32 wp_received",
    "mavros_msgs/srv/WaypointPush": (
        "uint16 start_index, mavros_msgs/Waypoint[] waypoints, ---, "
        "bool success, uint32 wp_transfered"
    ),
}
PACKAGES = {
    "geographic_msgs": "std_msgs geometry_msgs",
    "mavros_msgs": "std_msgs geometry_msgs rcl_interfaces geographic_msgs",
}
MANIFEST = """<package format="3">
  <name>{name}</name><version>0.0.0</version><description>A stand-in.</description>
  <maintainer email="nobody@example.com">Nobody</maintainer><license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
"""
PROJECT = """cmake_minimum_required(VERSION 3.21)
project({name})
foreach(package ament_cmake rosidl_default_generators {needs})
  find_package(${{package}} REQUIRED)
endforeach()
rosidl_generate_interfaces({name} {files} DEPENDENCIES {needs})
ament_export_dependencies({needs})
ament_package()

# The ROS wheels name include folders of the machine that built them.
get_directory_property(targets IMPORTED_TARGETS)
list(FILTER targets INCLUDE REGEX generator_py)
set_property(TARGET ${{targets}} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
"""


def _prepend(environment, **paths):
    joined = {
        name: f"{path}:{environment.get(name, '')}".strip(":") for name, path in paths.items()
    }
    return environment | joined


def _build(name, folder, environment):
    source, binary = folder / name, folder / name / "build"
    files = {f"{each}.{each[:3]}": TYPES[kind] for kind, each in _members(name)}
    for file, fields in files.items():
        (source / file).parent.mkdir(parents=True, exist_ok=True)
        (source / file).write_text(fields.replace(", ", "\n") + "\n")
    (source / "package.xml").write_text(MANIFEST.format(name=name))
    project = PROJECT.format(name=name, needs=PACKAGES[name], files=" ".join(files))
    (source / "CMakeLists.txt").write_text(project)
    options = (f"-DCMAKE_INSTALL_PREFIX={folder}", f"-DPython3_EXECUTABLE={sys.executable}")
    for command in (
        ["cmake", "-G", "Ninja", "-S", source, "-B", binary, "-DBUILD_TESTING=OFF", *options],
        ["cmake", "--build", binary, "--target", "install"],
    ):
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    shutil.rmtree(source)


def _members(package):
    return [(kind, kind.partition("/")[2]) for kind in TYPES if kind.startswith(package)]


def built():
    """The install prefix."""
    key = hashlib.sha256(repr((TYPES, PROJECT, sys.prefix, sys.version)).encode()).hexdigest()[:12]
    folder = Path(__file__).parents[2] / "build" / f"stand-in-{key}"
    folder.mkdir(parents=True, exist_ok=True)
    prefixes = f"{folder}:{sys.prefix}"
    environment = _prepend(
        dict(os.environ),
        AMENT_PREFIX_PATH=prefixes,
        CMAKE_PREFIX_PATH=prefixes,
        PATH=sysconfig.get_path("scripts"),
    )
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            for name in PACKAGES:
                _build(name, folder, environment)
            (folder / "done").touch()
    return folder


def with_mavros_msgs(environment):
    """An environment in which a new Python can import mavros_msgs."""
    if find_spec("mavros_msgs"):
        return environment
    folder = built()
    (package,) = folder.glob("lib/**/mavros_msgs/msg")
    return _prepend(environment, PYTHONPATH=package.parents[1], LD_LIBRARY_PATH=folder / "lib")


if __name__ == "__main__":
    with_mavros_msgs({})
