"""Missions, from a QGroundControl .plan or a QGC WPL file."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geofence_guard.autopilot.fence_items import FENCE_COMMANDS, zones_from_items
from geofence_guard.autopilot.items import LAND, LOITER_TO_HEIGHT, VTOL_LAND, WAYPOINT, Item
from geofence_guard.autopilot.modes import Firmware
from geofence_guard.contingency.mission import MOVES, Mission, Step, Verb
from geofence_guard.errors import InputError
from geofence_guard.formats.documents import mapping, number, parse_json, sequence, shown
from geofence_guard.formats.fences.plan import parse_plan_fence
from geofence_guard.formats.files import decode, naming, read_bytes
from geofence_guard.formats.mission_steps import (
    steps_from_items,
)
from geofence_guard.formats.wpl import MAX_ROWS, is_wpl, parse_wpl
from geofence_guard.world.drafting import checked_origin
from geofence_guard.world.site import HOME_HEIGHTS
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.zones import ZoneSet

MAX_BYTES = 64 * 2**20
KINDS = {1: VehicleKind.PLANE, 10: VehicleKind.ROVER, 11: VehicleKind.ROVER, 12: VehicleKind.SUB}
"""By MAV_TYPE. A VTOL is left out, since its items say when it flies on wings."""
LANDING_PATTERNS = {"fwlandingpattern": LAND, "vtollandingpattern": VTOL_LAND}


def read_mission(path: Path) -> tuple[Mission, ZoneSet]:
    """The mission, and the fence and rally points that its file holds."""
    with naming(path):
        text = decode(read_bytes(path, MAX_BYTES))
        if is_wpl(text):
            mission, zones = _from_wpl(parse_wpl(text))
        elif text.lstrip().startswith("{"):
            mission, zones = _from_plan(parse_json(text))
        else:
            raise InputError("it is no mission; give a .plan, or a file that starts 'QGC WPL 110'")
        if not any(step.verb in MOVES for step in mission.steps):
            cure = "give it with --fence" if zones.zones else "add some waypoints"
            raise InputError(f"it holds no mission items to fly; {cure}")
    return mission, zones


def _from_wpl(items: list[Item]) -> tuple[Mission, ZoneSet]:
    zones = zones_from_items(item for item in items if item.command in FENCE_COMMANDS)
    if not (items and items[0].seq == 0 and items[0].command == WAYPOINT):
        return Mission(steps_from_items(items)), zones
    home, mission = items[0], Mission(steps_from_items(items[1:]))
    return _with_home(
        mission, home.lat, home.lon, home.alt if home.frame in (0, 5) else None
    ), zones


def _with_home(mission: Mission, lat: float, lon: float, amsl: float | None) -> Mission:
    """A ground station that has not met its vehicle writes zeros."""
    if (lat, lon) == (0, 0) or math.isnan(lat + lon):
        return mission
    known = amsl is not None and not math.isnan(amsl)
    height = number(amsl, "home's altitude", *HOME_HEIGHTS) if known else None
    return mission._replace(home=checked_origin(lat, lon, "home"), home_amsl=height)


def _from_plan(document: object) -> tuple[Mission, ZoneSet]:
    top = mapping(document, "the plan")
    plan = mapping(top.get("mission", top), "mission")
    if "items" not in plan:
        raise InputError("it has no mission items; save a .plan from QGroundControl")
    items: list[Item | Step] = []
    for entry in sequence(plan["items"], "the mission's items"):
        items += _items(entry, items[-1][0] + 1 if items else 1)
        if len(items) > MAX_ROWS:
            raise InputError(f"it has over {MAX_ROWS:,} items, the limit of MAVLink; split it")
    px4 = plan.get("firmwaretype") == Firmware.PX4.value
    kind = KINDS.get(_whole(plan.get("vehicletype", 0), "vehicleType"))
    mission = Mission(steps_from_items(items, px4=px4), kind=kind, flies_to_takeoff=px4)
    if home := plan.get("plannedhomeposition"):
        where = "plannedHomePosition"
        point = mapping(home, where).get("coordinate") if isinstance(home, dict) else home
        mission = _with_home(mission, *_numbers(point, where, 3))
    return mission, parse_plan_fence(document)


def _items(entry: object, seq: int) -> Iterator[Item | Step]:
    """`seq` is the number that the entry has unless it gives its own."""
    where = f"item {seq}"
    values = mapping(entry, where)
    if "complexitemtype" not in values:
        yield _simple(values, seq)
        return
    name = str(values["complexitemtype"]).lower()
    stored = mapping(values.get("transectstylecomplexitem") or {}, where).get("items")
    if name in LANDING_PATTERNS:
        yield from _landing(values, seq, LANDING_PATTERNS[name])
    elif stored:
        for count, each in enumerate(sequence(stored, f"{where}: Items")):
            yield _simple(mapping(each, f"item {seq + count}"), seq + count)
    else:
        remark = (
            f"the plan stores no path for its {shown(values['complexitemtype'])};"
            " upload it, download the mission from the vehicle, and check that"
        )
        yield Step(seq, Verb.UNKNOWN, remark=remark)


def _simple(entry: dict[str, Any], seq: int) -> Item:
    seq = _whole(entry.get("dojumpid", entry.get("id", seq)), f"item {seq}: doJumpId")
    where = f"item {seq}"
    mapping(entry, where, needed=("command", "frame"))
    params = entry.get("params", [entry.get(f"param{n}") for n in range(1, 5)])
    if "coordinate" in entry:  # Version 1 keeps the position apart.
        params = [*sequence(params, where)[:4], *sequence(entry["coordinate"], where)]
    first, second, third, fourth, lat, lon, alt = _numbers(params, f"{where}: params", 7)
    frame, command = (_whole(entry[key], f"{where}: {key}") for key in ("frame", "command"))
    return Item(seq, frame, command, (first, second, third, fourth), lat, lon, alt)


def _landing(pattern: dict[str, Any], seq: int, command: int) -> Iterator[Item]:
    """The approach and the landing. The pattern's first number marks the start of a landing."""
    where = f"item {seq}"
    frame = 3 if pattern.get("altitudesarerelative", True) else 0
    approach = pattern.get("landingapproachcoordinate", pattern.get("loitercoordinate"))
    lat, lon, alt = _numbers(approach, f"{where}: landingApproachCoordinate", 3)
    if pattern.get("useloitertoalt", True):
        radius = number(pattern.get("loiterradius"), f"{where}: loiterRadius")
        radius *= 1 if pattern.get("loiterclockwise", True) else -1
        yield Item(seq + 1, frame, LOITER_TO_HEIGHT, (1, radius, 0, 1), lat, lon, alt)
    else:
        yield Item(seq + 1, frame, WAYPOINT, (0, 0, 0, 0), lat, lon, alt)
    lat, lon, alt = _numbers(pattern.get("landcoordinate"), f"{where}: landCoordinate", 3)
    yield Item(seq + 2, frame, command, (0, 0, 0, 0), lat, lon, alt)


def _numbers(value: object, where: str, count: int) -> list[float]:
    """QGroundControl writes NaN as null."""
    if len(values := sequence(value, where)) != count:
        raise InputError(f"{where} must be a list of {count} numbers, not {shown(value)}")
    return [math.nan if each is None else number(each, where) for each in values]


def _whole(value: object, where: str) -> int:
    return int(number(value, where, 0, 2**31))
