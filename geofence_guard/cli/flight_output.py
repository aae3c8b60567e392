"""How `simulate` and `replay` end."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import click
from shapely.geometry.base import BaseGeometry

from geofence_guard.cli.output import print_json, save_report
from geofence_guard.report.flight import Flight
from geofence_guard.report.flight_view import describe, summary


def finish(
    flight: Flight,
    title: str,
    as_json: bool,
    report: Path | None,
    obstacles: Sequence[BaseGeometry] = (),
) -> NoReturn:
    if report:
        save_report(report, describe(flight, title, obstacles))
    if as_json:
        print_json(flight.to_json())
    else:
        click.echo(summary(flight))
    sys.exit(0 if flight.passed else 1)
