"""geofence-guard replay"""

from pathlib import Path

import click

from geofence_guard.cli.fence_options import Fences, fence_options
from geofence_guard.cli.output import (
    FILE,
    json_option,
    progress,
    report_option,
    show_warnings,
    terrain_option,
)


@click.command()
@click.argument("bag", type=FILE)
@fence_options
@terrain_option
@click.option(
    "--params", type=FILE, multiple=True, help="A parameter file, laid over the bag's parameters."
)
@click.option("--namespace", help="The vehicle, in a bag of several.")
@json_option
@report_option
def replay(
    bag: Path,
    fences: Fences,
    terrain: Path | None,
    params: tuple[Path, ...],
    namespace: str | None,
    as_json: bool,
    report: Path | None,
) -> None:
    """Say what the guard would have done in BAG, and when.

    BAG is a ROS 2 bag or a ROS 1 bag, of MAVROS's topics or the guard's. With no fence given, the
    one in the bag is used. Exits with 1 if the recorded vehicle breached the fence.
    """
    from geofence_guard.cli.flight_output import finish
    from geofence_guard.formats.files import naming
    from geofence_guard.formats.ros_parameters import read_ros_parameters
    from geofence_guard.guard.parameters import parameters
    from geofence_guard.replay import replayer

    chosen: dict[str, object] = {}
    for path in params:
        chosen |= read_ros_parameters(path)
        with naming(path):
            parameters(chosen)
    if fences.chosen_margin is not None:
        chosen["margin"] = fences.chosen_margin
    if terrain:
        chosen["terrain"] = str(terrain)
    if fences.union:
        chosen["union"] = True
    zones = fences.read() if fences.given else ()
    with progress(f"Replaying {bag.name}") as done:
        flight = replayer.replay(bag, zones, parameters=chosen, namespace=namespace, progress=done)
    if as_json:
        show_warnings(flight.notes)
    finish(flight, f"Replay of {bag.name}", as_json, report)
