"""The five nodes, with the MAVROS bridge or the built-in vehicle."""

import time

from ament_index_python.packages import get_package_share_path
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnProcessIO
from launch.events.process import ProcessIO
from launch_ros.actions import Node

from geofence_guard.formats.files import expanded
from geofence_guard.nodes.names import GUARD, NAMESPACE, REFUSED
from geofence_guard.nodes.transport import transport_variables

SWITCH = ["true", "false", "True", "False"]
ARGUMENTS = (
    ("fence", "", "A fence file. Without one, the autopilot's fence is used.", None),
    ("params", "", "A ROS parameter file, such as config/copter.yaml.", None),
    ("namespace", NAMESPACE, "The namespace of the guard's nodes and topics.", None),
    ("sim", "false", "Guard the built-in vehicle, and no real one.", SWITCH),
    ("fcu_url", "", "Also start MAVROS, connected to this address.", None),
    ("gcs_url", "", "Where the MAVROS started here forwards to a ground station.", None),
    ("autopilot", "apm", "Which of its stock configurations that MAVROS uses.", ["apm", "px4"]),
    ("mavros", "", "The namespace of MAVROS, if it is not /mavros.", None),
    ("record", "false", "Record a bag that `geofence-guard replay` reads.", SWITCH),
    ("bag", "", "The folder to record into.", None),
    ("use_sim_time", "false", "Follow /clock.", SWITCH),
)
STARTING = 20.0
"""Seconds in which a node that refuses its input ends the launch. Later, the rest fly on."""


def existing(argument: str, name: str) -> str:
    path = expanded(name).absolute()
    if not path.is_file():
        raise FileNotFoundError(f"{argument}:={name}: there is no such file")
    return str(path)


def mavros(given: dict[str, str]) -> Node:
    stock = get_package_share_path("mavros") / "launch"
    return Node(
        package="mavros",
        executable="mavros_node",
        namespace=given["mavros"] or "mavros",
        parameters=[
            {"fcu_url": given["fcu_url"], "gcs_url": given["gcs_url"]},
            stock / f"{given['autopilot']}_pluginlists.yaml",
            stock / f"{given['autopilot']}_config.yaml",
        ],
        additional_env=transport_variables(),
        output="screen",
        respawn=True,
        respawn_delay=1.0,
    )


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    sim, record, sim_time = (given[k].lower() == "true" for k in ("sim", "record", "use_sim_time"))
    if sim and given["fcu_url"]:
        raise ValueError("sim:=true guards no real vehicle; leave out either it or fcu_url")

    values: dict[str, object] = {name: given[name] for name in ("mavros", "bag") if given[name]}
    if given["fence"]:
        values["fence"] = existing("fence", given["fence"])
    if sim_time:
        values["use_sim_time"] = True
    files = [existing("params", given["params"])] if given["params"] else []

    names = [*GUARD, "sim_vehicle" if sim else "mavros_bridge", *(["recorder"] if record else [])]
    guard = [
        Node(
            package="geofence_guard",
            executable=name,
            name=name,
            namespace=given["namespace"],
            parameters=[*files, values] if values else files,
            output="screen",
            respawn=True,
            respawn_delay=0.1,
        )
        for name in names
    ]
    return [*guard, mavros(given)] if given["fcu_url"] else guard


def generate_launch_description() -> LaunchDescription:
    started = time.monotonic()

    def stop_if_refused(output: ProcessIO) -> None:
        if REFUSED.encode() in output.text and time.monotonic() - started < STARTING:
            raise ValueError(output.text.decode(errors="replace").strip())

    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=doc, choices=choices)
                for name, default, doc, choices in ARGUMENTS
            ),
            RegisterEventHandler(OnProcessIO(on_stderr=stop_if_refused)),
            OpaqueFunction(function=nodes),
        ]
    )
