"""The options and the output that every command shares."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from geofence_guard.report.model import Report

FILE = click.Path(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
report_option = click.option("--report", type=FILE, metavar="FILE.html", help="Draw the result.")
terrain_option = click.option(
    "--terrain", type=FILE, help="A .hgt, GeoTIFF or YAML grid, or a folder of tiles."
)


def print_json(result: object) -> None:
    click.echo(json.dumps(result, allow_nan=False))


def show_warnings(messages: Iterable[str]) -> None:
    for message in messages:
        click.echo(f"Warning: {message}", err=True)


def save_report(path: Path, report: "Report") -> None:
    from geofence_guard.formats.files import write_whole
    from geofence_guard.report.page import render

    write_whole(path, render(report))


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the share done, 0 to 1, and shows it on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=1.0)
        yield lambda share: bar.update(task, completed=share)
