"""An audit as people read it: in a terminal, or as a report."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from geofence_guard.audit.findings import Audit, Finding, Verdict
from geofence_guard.report.model import Mark, Plot, Report, Table, Track, fence_states
from geofence_guard.world.events import Event, Level
from geofence_guard.world.fence import Fence

COLUMNS = ("Cause", "Began", "Due", "Acted", "Off by", "Action", "Verdict")
ROW = "{:<9} {:>9} {:>9} {:>9} {:>8}  {:<16} {}"


def summary(audit: Audit) -> str:
    lines = [_subject(audit), ""]
    if audit.findings:
        lines.append(ROW.format(*COLUMNS))
    for finding in audit.findings:
        lines += [ROW.format(*_cells(finding)), f"  {_advice(finding)}"]
    lines += [""] * bool(audit.findings) + [*_notes(audit), _verdict(audit)]
    # Texts from a log or a fence file must not control the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def describe(audit: Audit, title: str, margin: float) -> Report:
    log = audit.log
    states = [] if audit.distances is None else fence_states(audit.distances, margin)
    own = log.zones.values[-1]
    breaches = [
        (zone, f"{began:.1f} s", f"{ended:.1f} s", f"{depth:.1f} m")
        for zone, began, ended, depth in audit.breaches
    ]
    report = Report(
        title,
        _verdict(audit),
        audit.passed,
        [_subject(audit), *_notes(audit)],
        plots=list(_plots(audit)),
        tables=[
            Table("Failsafes", COLUMNS, [_cells(each) for each in audit.findings]),
            Table("Breaches", ("Zone", "Began", "Ended", "Depth"), breaches),
        ],
        timeline=[
            Event(each.time, "audit", each.cause.value, _advice(each), _level(each))
            for each in audit.findings
        ],
    )
    if not len(log.track):
        return report
    return replace(
        report,
        fence=audit.fence or (Fence(own, log.site) if own.zones and log.site.origin else None),
        tracks=[Track("track", log.track[:, 1:3], states)],
        marks=[_mark(audit, each) for each in audit.findings],
    )


def _subject(audit: Audit) -> str:
    log = audit.log
    name = log.firmware.strip() or f"A {log.table.kind.value}"
    return f"{name}: {log.start:.1f} to {log.end:.1f} s, counted from {log.clock}."


def _cells(finding: Finding) -> list[str]:
    times = (finding.began, finding.expected, finding.acted)
    return [
        finding.cause.value,
        *("-" if t is None else f"{t:.2f} s" for t in times),
        "-" if finding.lateness is None else f"{round(finding.lateness, 2) + 0:+.2f} s",
        finding.action or "-",
        finding.verdict.value.replace("_", " "),
    ]


def _advice(finding: Finding) -> str:
    verb = "Set by" if finding.verdict is Verdict.ON_TIME else "Check"
    parameters = f" {verb} {', '.join(finding.parameters)}." if finding.parameters else ""
    return finding.explanation + parameters


def _level(finding: Finding) -> Level:
    return {Verdict.ON_TIME: Level.OK, Verdict.UNKNOWN: Level.WARN}.get(
        finding.verdict, Level.ERROR
    )


def _notes(audit: Audit) -> Iterator[str]:
    if (gap := audit.largest_harmless_gap) is not None:
        yield f"Largest harmless gap in the ground link: {gap:.1f} s."
    for zone, began, ended, depth in audit.breaches:
        yield f"Breach of '{zone}' from {began:.1f} to {ended:.1f} s, by up to {depth:.1f} m."
    if audit.distances is not None and np.isposinf(audit.distances).all():
        yield "No zone of the fence was active during the flight."
    elif audit.distances is not None and (audit.distances >= 0).all():
        yield f"The track stayed inside the fence, by {audit.distances.min():.1f} m at the least."
    yield from audit.notes


def _verdict(audit: Audit) -> str:
    counts = Counter(each.verdict.value.replace("_", " ") for each in audit.findings)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    breached = "; the fence was breached" if audit.breaches else ""
    return f"Failsafes: {tally or 'the log shows none that fell due'}{breached}."


def _mark(audit: Audit, finding: Finding) -> Mark:
    track = audit.log.track
    _, east, north, _ = track[np.searchsorted(track[:-1, 0], finding.time)]
    state = {Level.OK: "ok", Level.WARN: "unknown", Level.ERROR: "breach"}[_level(finding)]
    return Mark(f"{finding.cause.value} at {finding.time:.0f} s", east, north, state)


def _plots(audit: Audit) -> Iterator[Plot]:
    log = audit.log
    if audit.distances is not None:
        line = {"distance": (log.track[:, 0], audit.distances)}
        yield Plot("Distance to the fence", "seconds", "m", line, {"fence": 0.0})
    silences = {}
    for sender, contacts in log.contacts.items():
        if sender.is_ground_station:
            heard = np.array([*(each.t for each in contacts), log.end])
            teeth = np.column_stack([np.zeros(len(contacts)), np.diff(heard)]).ravel()
            silences[sender.name] = np.repeat(heard, 2)[1:-1], teeth
    if silences:
        yield Plot("Time since the ground station was heard", "seconds", "s", silences, {})
    tables = {f"battery {pack + 1}": each.table() for pack, each in log.batteries.items()}
    if volts := {name: (rows[:, 0], rows[:, 1]) for name, rows in tables.items()}:
        yield Plot("Battery", "seconds", "V", volts, {})
    if len(log.track):
        yield Plot("Height", "seconds", "m", {"height": (log.track[:, 0], log.track[:, 3])}, {})
