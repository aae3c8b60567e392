"""The fence and the rally points of a QGroundControl .plan."""

import json
from typing import Any

from geofence_guard.formats.documents import flag, mapping, number, numbers, sequence
from geofence_guard.formats.fences.values import height_of, height_text, label, ring_of
from geofence_guard.world.drafting import Draft, Drafts, checked_origin
from geofence_guard.world.outlines import Rings, rings_of
from geofence_guard.world.site import Origin
from geofence_guard.world.zones import Circle, Datum, Height, Kind, ZoneSet

_RETURN_HEIGHT = 75
"""A .plan's return point must have a height, and the other formats give it none."""


def parse_plan_fence(document: object, kind: Kind | None = None) -> ZoneSet:
    """It has no zones if the plan has no fence."""
    plan = mapping(document, "the plan")
    fence = mapping(plan.get("geofence") or {}, "geoFence")
    drafts = Drafts(kind)
    if legacy := fence.get("polygon"):  # Version 1 holds one inclusion polygon.
        drafts.add(Draft("", Kind.INCLUSION, [[ring_of(legacy, "geoFence polygon")[:, ::-1]]]))
    for count, entry in enumerate(sequence(fence.get("polygons"), "geoFence polygons"), 1):
        where = f"geoFence polygon {count}"
        zone = mapping(entry, where, needed=("polygon",))
        ring = ring_of(zone["polygon"], where)[:, ::-1]
        drafts.add(_draft(zone, [[ring]], where))
    for count, entry in enumerate(sequence(fence.get("circles"), "geoFence circles"), 1):
        where = f"geoFence circle {count}"
        zone = mapping(entry, where, needed=("circle",))
        circle = mapping(zone["circle"], where, needed=("center", "radius"))
        lat, lon, *_ = numbers(circle["center"], f"{where}: center", 2, 3)
        shape = Circle(lon, lat, number(circle["radius"], f"{where}: radius"))
        drafts.add(_draft(zone, shape, where))
    rally = mapping(plan.get("rallypoints") or {}, "rallyPoints")
    for count, point in enumerate(sequence(rally.get("points"), "rallyPoints"), 1):
        lat, lon, height = numbers(point, f"rally point {count}", 3)
        drafts.add_rally_point("", lat, lon, Height(height))
    home = mapping(plan.get("mission") or {}, "mission").get("plannedhomeposition")
    return_point = _place(fence.get("breachreturn"), "breachReturn")
    drafts.notes = ZoneSet(origin=_place(home, "plannedHomePosition"), return_point=return_point)
    return drafts.finish()


def _place(point: object, where: str) -> Origin | None:
    if not isinstance(point, list) or not any(point[:2]):
        return None
    lat, lon = numbers(point[:2], where, 2)
    return checked_origin(lat, lon, where)


def _draft(zone: dict[str, Any], shape: list[Rings] | Circle, where: str) -> Draft:
    kind = None
    if "inclusion" in zone:
        kind = Kind.INCLUSION if flag(zone["inclusion"], f"{where}: inclusion") else Kind.EXCLUSION
    floor, ceiling = (height_of(zone.get(key), where, Datum.HOME) for key in ("floor", "ceiling"))
    return Draft(label(zone.get("name")), kind, shape, floor, ceiling)


def write_plan(zones: ZoneSet) -> str:
    """Of zones made fit for an autopilot. QGroundControl passes over the names and heights."""
    fence: dict[str, Any] = {"version": 2, "polygons": [], "circles": []}
    for zone in zones.zones:
        entry = {"version": 1, "name": zone.name, "inclusion": zone.kind is Kind.INCLUSION}
        heights = {"floor": zone.floor, "ceiling": zone.ceiling}
        entry |= {key: height_text(height) for key, height in heights.items() if height}
        if isinstance(zone.shape, Circle):
            circle = {"center": [zone.shape.y, zone.shape.x], "radius": zone.shape.radius}
            fence["circles"].append(entry | {"circle": circle})
        else:
            (ring,) = rings_of(zone.shape)
            fence["polygons"].append(entry | {"polygon": ring[:, ::-1].round(10).tolist()})
    if zones.return_point:
        fence["breachReturn"] = [*zones.return_point, _RETURN_HEIGHT]
    rally = [[lat, lon, height.metres] for _, lat, lon, height in zones.rally_points]
    home = [*(zones.origin or (0, 0)), 0]
    plan = {
        "fileType": "Plan",
        "version": 1,
        "groundStation": "geofence_guard",
        "geoFence": fence,
        "mission": {"version": 2, "firmwareType": 0, "plannedHomePosition": home, "items": []},
        "rallyPoints": {"version": 2, "points": rally},
    }
    return json.dumps(plan, indent=2, ensure_ascii=False) + "\n"
