"""geofence-guard simulate"""

from pathlib import Path

import click

from geofence_guard.cli.output import FILE, json_option, progress, report_option, warn


@click.command()
@click.argument("path", metavar="SCENARIO", type=FILE)
@json_option
@report_option
def simulate(path: Path, as_json: bool, report: Path | None) -> None:
    """Fly a scenario file on the built-in vehicle, under the whole guard.

    Exits with 1 if the vehicle breaches the fence or hits something.
    """
    from geofence_guard.cli.flight_output import finish
    from geofence_guard.formats.files import naming
    from geofence_guard.sim.scenario import read_scenario
    from geofence_guard.sim.simulation import Simulation

    scenario = read_scenario(path)
    for warning in scenario.zones.warnings:
        warn(warning)
    with naming(path):
        simulation = Simulation(scenario)
    with progress("Flying") as show:
        flight = simulation.finish(show)
    outlines = [each.outline for each in scenario.obstacles]
    finish(flight, f"Simulation of {path.name}", as_json, report, outlines)
