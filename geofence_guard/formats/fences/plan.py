"""The fence and the rally points of a QGroundControl .plan."""

from typing import Any

from geofence_guard.formats.documents import flag, mapping, number, numbers, sequence
from geofence_guard.formats.fences.values import label, ring_of
from geofence_guard.world.drafting import Draft, Drafts, checked_origin
from geofence_guard.world.zones import Circle, Height, Kind, ZoneSet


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
        drafts.add(Draft(label(zone.get("name")), _kind(zone, where), [[ring]]))
    for count, entry in enumerate(sequence(fence.get("circles"), "geoFence circles"), 1):
        where = f"geoFence circle {count}"
        zone = mapping(entry, where, needed=("circle",))
        circle = mapping(zone["circle"], where, needed=("center", "radius"))
        lat, lon, *_ = numbers(circle["center"], f"{where}: center", 2, 3)
        shape = Circle(lon, lat, number(circle["radius"], f"{where}: radius"))
        drafts.add(Draft(label(zone.get("name")), _kind(zone, where), shape))
    rally = mapping(plan.get("rallypoints") or {}, "rallyPoints")
    for count, point in enumerate(sequence(rally.get("points"), "rallyPoints"), 1):
        lat, lon, height = numbers(point, f"rally point {count}", 3)
        drafts.add_rally_point("", lat, lon, Height(height))
    home = mapping(plan.get("mission") or {}, "mission").get("plannedhomeposition")
    origin, return_point = (
        checked_origin(*numbers(point[:2], where, 2), where=where)  # type: ignore[misc]
        if isinstance(point, list) and any(point[:2])
        else None
        for point, where in ((home, "home"), (fence.get("breachreturn"), "breachReturn"))
    )
    drafts.notes = ZoneSet(origin=origin, return_point=return_point)
    return drafts.finish()


def _kind(zone: dict[str, Any], where: str) -> Kind | None:
    if "inclusion" not in zone:
        return None
    return Kind.INCLUSION if flag(zone["inclusion"], f"{where}: inclusion") else Kind.EXCLUSION
