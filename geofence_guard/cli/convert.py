"""geofence-guard convert"""

from dataclasses import replace
from pathlib import Path

import click

from geofence_guard.cli.fence_options import coordinates
from geofence_guard.cli.output import FILE, json_option, print_json, show_warnings
from geofence_guard.errors import InputError
from geofence_guard.formats.fences import read_fence
from geofence_guard.formats.fences.writing import FORMATS, write_fence
from geofence_guard.formats.files import naming, write_whole
from geofence_guard.world.drafting import checked_origin
from geofence_guard.world.fence import refuse_empty
from geofence_guard.world.zones import Kind, ZoneSet


@click.command()
@click.argument("source", metavar="IN", type=FILE)
@click.argument("target", metavar="OUT", type=FILE)
@click.option("--keep-in", is_flag=True, help="The zones of IN are to stay inside.")
@click.option("--keep-out", is_flag=True, help="The zones of IN are to stay out of.")
@click.option("--union", is_flag=True, help="Being inside any one inclusion zone is enough.")
@click.option("--origin", metavar="LAT,LON", help="Where metres count from, if IN does not say.")
@click.option("--max-vertices", type=click.IntRange(3), help="Simplify toward the safe side.")
@click.option("--to", type=click.Choice(sorted(set(FORMATS.values()))), help="The format of OUT.")
@json_option
def convert(
    source: Path,
    target: Path,
    keep_in: bool,
    keep_out: bool,
    union: bool,
    origin: str | None,
    max_vertices: int | None,
    to: str | None,
    as_json: bool,
) -> None:
    """Write the fence IN as OUT: .plan, .waypoints, .geojson, .kml or .yaml.

    What OUT cannot hold is named, and is approximated only toward the safe side.
    """
    if (form := to or FORMATS.get(target.suffix.lower())) is None:
        raise InputError(f"{target}: end its name in one of {' '.join(FORMATS)}, or add --to")
    if keep_in and keep_out:
        raise InputError("give --keep-in or --keep-out, not both")
    if target.resolve() == source.resolve():
        raise InputError(f"{target}: writing it would destroy the original; choose another name")
    zones = read_fence(source, Kind.INCLUSION if keep_in else Kind.EXCLUSION if keep_out else None)
    zones = replace(_tied(zones, origin), union=zones.union or union)
    with naming(source):
        if not (zones.zones or zones.rally_points):
            raise InputError("it holds no zones; give a file with a fence in it")
        refuse_empty(zones)
        text, notes = write_fence(zones, form, max_vertices)
    write_whole(target, text)
    warnings = (*zones.warnings, *(f"{target}: {note}" for note in notes))
    if as_json:
        print_json({"file": str(target), "zones": len(zones.zones), "warnings": warnings})
    else:
        show_warnings(warnings)
        click.echo(f"Wrote {target}.")


def _tied(zones: ZoneSet, typed: str | None) -> ZoneSet:
    if typed is None:
        return zones
    lat, lon = coordinates(typed, "--origin", "LAT,LON", 2)
    origin = checked_origin(lat, lon, "--origin")
    tied = tuple(zone if zone.on_globe else replace(zone, origin=origin) for zone in zones.zones)
    return replace(zones, zones=tied, origin=origin)
