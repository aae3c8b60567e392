"""Zones and rally points as MAVLink items, and back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from geofence_guard.autopilot.items import DATUM_OF_FRAME, WAYPOINT, Item
from geofence_guard.errors import InputError
from geofence_guard.world.drafting import Draft, Drafts, checked_origin
from geofence_guard.world.outlines import rings_of
from geofence_guard.world.zones import Circle, Datum, Height, Kind, ZoneSet

RETURN_POINT = 5000
RALLY_POINT = 5100
VERTEX = {Kind.INCLUSION: 5001, Kind.EXCLUSION: 5002}
CIRCLE = {Kind.INCLUSION: 5003, Kind.EXCLUSION: 5004}
FENCE_COMMANDS = (RETURN_POINT, RALLY_POINT, *VERTEX.values(), *CIRCLE.values())
FRAME = {Datum.AMSL: 0, Datum.HOME: 3, Datum.AGL: 10}

_KINDS = {command: kind for table in (VERTEX, CIRCLE) for kind, command in table.items()}


def zones_from_items(items: Iterable[Item], kind: Kind | None = None) -> ZoneSet:
    """The zones and rally points among `items`. Raises InputError for a broken list."""
    drafts = Drafts(kind)
    remaining = iter(items)
    others = []
    for item in remaining:
        where = f"item {item.seq}"
        if item.command in VERTEX.values():
            corners = _polygon(item, remaining)
            drafts.add(Draft("", _KINDS[item.command], [[np.array(corners)]]))
        elif item.command in CIRCLE.values():
            drafts.add(Draft("", _KINDS[item.command], Circle(item.lon, item.lat, item.params[0])))
        elif item.command == RALLY_POINT:
            if item.frame not in DATUM_OF_FRAME or not np.isfinite(item.alt):
                raise InputError(f"{where}: a rally point needs a height in frame 0, 3 or 10")
            height = Height(item.alt, DATUM_OF_FRAME[item.frame])
            drafts.add_rally_point("", item.lat, item.lon, height)
        elif item.command == RETURN_POINT:
            point = checked_origin(item.lat, item.lon, where)
            drafts.notes = replace(drafts.notes, return_point=point)
        elif item.command != WAYPOINT or item.seq > 1:  # Mission Planner puts home first.
            others.append(item)
    if others:
        drafts.warnings.append(
            f"{len(others)} items are no part of a fence and were left out,"
            f" the first being item {others[0].seq} (command {others[0].command})"
        )
    return drafts.finish()


def _polygon(first: Item, remaining: Iterator[Item]) -> list[tuple[float, float]]:
    count = first.params[0]
    if not 3 <= count < 2**16 or count % 1:
        raise InputError(f"item {first.seq}: a polygon needs 3 or more vertices, not {count:g}")
    vertices = [first, *islice(remaining, int(count) - 1)]
    alike = [(each.command, each.params[0]) == (first.command, count) for each in vertices]
    if (found := [*alike, False].index(False)) < count:
        raise InputError(
            f"item {first.seq} starts a polygon of {count:g} vertices, but only {found} are there;"
            " save or upload the fence again"
        )
    return [(each.lon, each.lat) for each in vertices]


def fence_items(zones: ZoneSet) -> list[Item]:
    """The fence list for zones that `fitting.for_autopilot` has made fit."""
    rows = [(RETURN_POINT, 0.0, *zones.return_point)] if zones.return_point else []
    for zone in zones.zones:
        if isinstance(zone.shape, Circle):
            rows.append((CIRCLE[zone.kind], zone.shape.radius, zone.shape.y, zone.shape.x))
        else:
            (ring,) = rings_of(zone.shape)
            rows += [(VERTEX[zone.kind], float(len(ring)), lat, lon) for lon, lat in ring.tolist()]
    return [
        Item(seq, 0, command, (size, 0.0, 0.0, 0.0), lat, lon, 0.0)
        for seq, (command, size, lat, lon) in enumerate(rows)
    ]


def rally_items(zones: ZoneSet) -> list[Item]:
    return [
        Item(seq, FRAME[height.datum], RALLY_POINT, (0.0, 0.0, 0.0, 0.0), lat, lon, height.metres)
        for seq, (_, lat, lon, height) in enumerate(zones.rally_points)
    ]
