"""geofence-guard simulate"""

from contextlib import ExitStack
from pathlib import Path

import click

from geofence_guard.cli.output import FILE, json_option, progress, report_option, show_warnings


@click.command()
@click.argument("path", metavar="SCENARIO", type=FILE)
@click.option("--bag", type=FILE, metavar="DIR", help="Record the flight as a ROS 2 bag.")
@json_option
@report_option
def simulate(path: Path, bag: Path | None, as_json: bool, report: Path | None) -> None:
    """Fly a scenario file on the built-in vehicle, under the whole guard.

    Exits with 1 if the vehicle breaches the fence or hits something.
    """
    from geofence_guard.cli.flight_output import finish
    from geofence_guard.formats.files import naming
    from geofence_guard.sim.scenario import read_scenario
    from geofence_guard.sim.simulation import Simulation
    from geofence_guard.wiring.bus import Bus

    scenario = read_scenario(path)
    show_warnings(scenario.zones.warnings)
    bus = Bus(epoch=scenario.epoch)
    with ExitStack() as contexts:
        if bag:
            from geofence_guard.formats.bags.writer import recording

            contexts.enter_context(recording(bag, bus, scenario.parameters))
        with naming(path):
            flight = Simulation(scenario, bus).finish(contexts.enter_context(progress("Flying")))
    outlines = [each.outline for each in scenario.obstacles]
    finish(flight, f"Simulation of {path.name}", as_json, report, outlines)
