"""One HTML page that needs no other file and runs no script."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from geofence_guard import __version__
from geofence_guard.report import charts, plan_view
from geofence_guard.report.model import Report
from geofence_guard.world.events import Event

MOST_ROWS = 1000


def render(report: Report) -> str:
    templates = Environment(
        loader=PackageLoader("geofence_guard.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html").render(
        report=report,
        view=plan_view.lay_out(report),
        charts=list(filter(None, map(charts.lay_out, report.plots))),
        timeline=_gravest(report.timeline),
        most_rows=MOST_ROWS,
        version=__version__,
    )


def _gravest(events: Sequence[Event]) -> list[Event]:
    """In order of time, and without the mildest if there are too many."""
    kept = sorted(range(len(events)), key=lambda index: -events[index].level)[:MOST_ROWS]
    return [events[index] for index in sorted(kept, key=lambda index: (events[index].t, index))]
