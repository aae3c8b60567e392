"""The report of `query`."""

import math
from collections.abc import Sequence

from geofence_guard.report.model import Mark, Report, Table
from geofence_guard.world.fence import Status
from geofence_guard.world.probing import Answer


def query_report(answers: Sequence[Answer], lines: Sequence[str], margin: float) -> Report:
    """The map is in the frame of the first point."""
    fence = answers[0].fence
    statuses = [answer.clearance.status(margin) for answer in answers]
    marks = []
    for number, (answer, status) in enumerate(zip(answers, statuses, strict=True), 1):
        east, north, _ = answer.position
        if (own := answer.fence.site.origin) and (shown := fence.site.origin):
            east, north = shown.to_site(*own.to_globe(east, north))
        if math.isfinite(east + north):
            marks.append(Mark(str(number), east, north, status.value))
    failing = sum(status in (Status.BREACH, Status.UNKNOWN) for status in statuses)
    verdict = f"{failing} of {len(answers)} points in breach or unknown"
    rows = [(str(number), line) for number, line in enumerate(lines, 1)]
    return Report(
        "Fence query",
        verdict if failing else "No point is in breach",
        passed=not failing,
        notes=fence.source.warnings,
        fence=fence,
        marks=marks,
        tables=[Table("Points", ("Point", "Result"), rows)],
    )
