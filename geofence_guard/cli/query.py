"""geofence-guard query"""

import math
import re
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from geofence_guard.cli.fence_options import Fences, coordinates, datum_options, fence_options
from geofence_guard.cli.output import (
    json_option,
    print_json,
    report_option,
    save_report,
    terrain_option,
)
from geofence_guard.errors import InputError
from geofence_guard.formats.fences.times import parse_time
from geofence_guard.formats.fences.values import height_of
from geofence_guard.formats.terrain import read_terrain
from geofence_guard.world.drafting import check_metres, checked_origin
from geofence_guard.world.fence import Status
from geofence_guard.world.probing import Answer, Prober
from geofence_guard.world.zones import Datum, Height, ZoneSet

_POINT = re.compile(r"[-+]?[\d.]+,")
_UNIT_AND_DATUM = re.compile(r"(?<=[\d.])\s*([a-z][a-z ]*)$", re.IGNORECASE)


class _Point(NamedTuple):
    typed: str
    first: float
    second: float
    height: Height | None
    datum_named: bool


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let one --at take several points, which click would mistake for options if negative."""
        words: list[str] = []
        for word in args:
            after_point = words[-2:-1] == ["--at"] or (words and words[-1].startswith("--at="))
            words += ["--at", word] if after_point and _POINT.match(word) else [word]
        return super().parse_args(ctx, words)


@click.command(cls=_Command)
@fence_options
@click.option(
    "--at",
    "points",
    metavar="LAT,LON[,ALT]",
    multiple=True,
    required=True,
    help="One or more points.",
)
@click.option("--local", is_flag=True, help="Points are EAST,NORTH[,UP] in the file's metres.")
@click.option(
    "--datum",
    type=click.Choice([each.value for each in Datum], case_sensitive=False),
    help="What every ALT is above [home].",
)
@datum_options
@terrain_option
@click.option("--time", metavar="TIME", help="When, in ISO 8601. Without it every zone is active.")
@json_option
@report_option
def query(
    fences: Fences,
    points: tuple[str, ...],
    local: bool,
    datum: str | None,
    home_amsl: float | None,
    geoid: float | None,
    terrain: Path | None,
    time: str | None,
    as_json: bool,
    report: Path | None,
) -> None:
    """Say whether points are inside a fence, and how far from its edge.

    ALT is in metres above home, unless it says otherwise: 650amsl, or "400 ft agl". Without ALT
    the answer is horizontal, against every zone whatever its heights.
    """
    if not fences.given:
        raise InputError("no fence is given; add --fence, --keep-in or --keep-out and a file")
    asked = [_parse(typed, local, datum) for typed in points]
    zones = fences.read()
    _refuse_wrong_frame(zones, local)
    prober = Prober(
        zones,
        home_amsl,
        geoid,
        read_terrain(terrain) if terrain else None,
        None if time is None else parse_time(time, "--time"),
    )
    answers = [_answer(prober, point, local) for point in asked]
    statuses = [answer.clearance.status(fences.margin) for answer in answers]
    lines = [_line(*each) for each in zip(asked, answers, statuses, strict=True)]
    if report:
        from geofence_guard.report.queries import query_report

        save_report(report, query_report(answers, lines, fences.margin))
    if as_json:
        print_json([_plain(*each) for each in zip(answers, statuses, strict=True)])
    else:
        click.echo("\n".join(lines))
    if {Status.BREACH, Status.UNKNOWN} & set(statuses):
        raise SystemExit(1)


def _parse(typed: str, local: bool, datum: str | None) -> _Point:
    where = f"--at {typed}"
    words = found[1] if (found := _UNIT_AND_DATUM.search(typed)) else ""
    form = "EAST,NORTH[,UP]" if local else "LAT,LON[,ALT] in signed degrees"
    counts = (3,) if words else (2, 3)
    first, second, *up = coordinates(typed.removesuffix(words), "--at", form, *counts)
    if local:
        check_metres(np.array([first, second]), where)
    else:
        checked_origin(first, second, where)
    height = height_of(f"{up[0]} {words}", where, Datum(datum or "home")) if up else None
    return _Point(typed, first, second, height, bool(datum) or "home" in words.lower())


def _refuse_wrong_frame(zones: ZoneSet, local: bool) -> None:
    adrift = next((zone.name for zone in zones.zones if not zone.on_globe), None)
    if adrift and not local:
        raise InputError(
            f"zone '{adrift}' is in metres with no origin; add --local and give EAST,NORTH,"
            " or add `origin: {lat: …, lon: …}` to its file"
        )
    if local and zones.on_globe and zones.origin is None:
        raise InputError("the fence names no origin for --local to count from; give LAT,LON")


def _answer(prober: Prober, point: _Point, local: bool) -> Answer:
    typed, first, second, height, datum_named = point
    answer = (prober.at_metres if local else prober.at_degrees)(first, second, height)
    distance, zone = answer.clearance
    if math.isnan(distance) and height and height.datum is Datum.HOME and not datum_named:
        datums = {
            datum
            for each in answer.fence.source.zones
            if each.name == zone
            for datum in each.datums
        }
        if answer.fence.site.amsl is None and datums & {Datum.AMSL, Datum.ELLIPSOID}:
            raise InputError(
                f"--at {typed}: its altitude has no datum, and '{zone}' is not measured from home;"
                f" write {height.metres:g}amsl, or add --datum or --home-amsl"
            )
    return answer


def _plain(answer: Answer, status: Status) -> dict[str, object]:
    distance, zone = answer.clearance
    metres = round(distance, 4) if math.isfinite(distance) else None
    return {"status": status.value, "distance_m": metres, "zone": zone or None}


def _line(point: _Point, answer: Answer, status: Status) -> str:
    distance, zone = answer.clearance
    if status is Status.UNKNOWN:
        return f"{point.typed}: unknown, '{zone}' needs {answer.fence.missing(zone)}"
    if not zone:
        return f"{point.typed}: ok, no zone is active"
    if status is Status.BREACH:
        return f"{point.typed}: breach of '{zone}' by {-distance:.2f} m"
    return f"{point.typed}: {status.value}, {distance:.2f} m from the edge of '{zone}'"
