"""geofence-guard audit"""

from pathlib import Path

import click

from geofence_guard.audit.auditor import TOLERANCE, audit_flight
from geofence_guard.audit.reading import read_log
from geofence_guard.audit.view import describe, summary
from geofence_guard.cli.fence_options import Fences, fence_options
from geofence_guard.cli.output import (
    FILE,
    json_option,
    print_json,
    progress,
    report_option,
    save_report,
    terrain_option,
)
from geofence_guard.formats.documents import number
from geofence_guard.formats.parameters import read_parameters
from geofence_guard.formats.terrain import read_terrain


@click.command()
@click.argument("log", type=FILE)
@click.option(
    "--params", type=FILE, multiple=True, help="The autopilot's parameters, in place of the log's."
)
@click.option(
    "--tolerance",
    default=str(TOLERANCE),
    metavar="SECONDS",
    help=f"How far from due an action may come [{TOLERANCE}].",
)
@click.option("--system", type=int, metavar="ID", help="The vehicle, in a .tlog of several.")
@click.option("--namespace", help="The vehicle, in a bag of several.")
@fence_options
@terrain_option
@json_option
@report_option
def audit(
    log: Path,
    params: tuple[Path, ...],
    tolerance: str,
    system: int | None,
    namespace: str | None,
    fences: Fences,
    terrain: Path | None,
    as_json: bool,
    report: Path | None,
) -> None:
    """Say whether the failsafes in LOG acted on time.

    LOG is a DataFlash log (.bin or .log), a .tlog, a PX4 .ulg or a bag. With fences, the logged
    track is checked against them too.
    """
    seconds = number(tolerance, "--tolerance", 0, 600)
    overrides = {name: value for path in params for name, value in read_parameters(path).items()}
    zones = fences.read() if fences.given else None
    ground = read_terrain(terrain) if terrain else None
    with progress(f"Reading {log.name}") as done:
        policy = read_log(log, overrides, done, system, namespace)
    result = audit_flight(policy, zones, seconds, ground)
    if report:
        save_report(report, describe(result, f"Audit of {log.name}", fences.margin))
    if as_json:
        print_json(result.to_json())
    else:
        click.echo(summary(result))
    raise SystemExit(0 if result.passed else 1)
