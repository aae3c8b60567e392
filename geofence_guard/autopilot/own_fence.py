"""The autopilot's whole fence: uploaded zones, and the circle and heights in its parameters."""

from dataclasses import replace

from shapely import Point

from geofence_guard.autopilot.limits import Values
from geofence_guard.world.site import Site
from geofence_guard.world.zones import Circle, Datum, Height, Kind, Zone, ZoneSet

CEILING, HOME_CIRCLE, UPLOADED, FLOOR = 1, 2, 4, 8
"""The bits of FENCE_TYPE."""
UNION = 2
"""A bit of FENCE_OPTIONS."""
ABOVE_ORIGIN = 2
DATUMS = {0: Datum.AMSL, 1: Datum.HOME, 3: Datum.AGL}
"""The values of FENCE_ALT_MAX_TP and FENCE_ALT_MIN_TP, which came with ArduPilot 4.7."""
ANYWHERE = 200_000.0
"""The radius of the zone that carries a height limit when there is no other to do so."""

NAMES = frozenset(
    {f"FENCE_{each}" for each in ("ENABLE", "AUTOENABLE", "TYPE", "OPTIONS", "RADIUS")}
    | {f"FENCE_ALT_{end}{suffix}" for end in ("MAX", "MIN") for suffix in ("", "_TP")}
    | {"GF_ACTION", "GF_MAX_HOR_DIST", "GF_MAX_VER_DIST"}
)


def is_enabled(values: Values) -> bool:
    return any(values.get(name) for name in ("FENCE_ENABLE", "FENCE_AUTOENABLE", "GF_ACTION"))


def own_fence(uploaded: ZoneSet, values: Values, site: Site) -> ZoneSet:
    """Zones count even while ArduPilot's fence is off, since somebody drew them.

    Its circle and heights do not, since they have defaults that nobody chose.
    """
    kinds = int(values.get("FENCE_TYPE", UPLOADED))
    zones = list(uploaded.zones) if kinds & UPLOADED else []
    kinds *= is_enabled(values)
    radius = values.get("FENCE_RADIUS" if kinds & HOME_CIRCLE else "GF_MAX_HOR_DIST", 0)
    ceiling = _height("FENCE_ALT_MAX", values, site) if kinds & CEILING else None
    floor = _height("FENCE_ALT_MIN", values, site) if kinds & FLOOR else None
    if values.get("GF_MAX_VER_DIST", 0) > 0:
        ceiling = Height(values["GF_MAX_VER_DIST"])
    union = bool(int(values.get("FENCE_OPTIONS", 0)) & UNION) and len(_inclusions(zones)) > 1
    if radius > 0:
        zones.append(_home_circle(radius, site, union))
    if (ceiling or floor) and not _inclusions(zones):
        zones.append(Zone("the autopilot's fence", Kind.INCLUSION, Circle(0.0, 0.0, ANYWHERE)))
    limited = (
        replace(zone, floor=floor, ceiling=ceiling) if zone.kind is Kind.INCLUSION else zone
        for zone in zones
    )
    return replace(uploaded, zones=tuple(limited), union=union)


def _inclusions(zones: list[Zone]) -> list[Zone]:
    return [zone for zone in zones if zone.kind is Kind.INCLUSION]


def _height(name: str, values: Values, site: Site) -> Height | None:
    if name not in values:
        return None
    frame = int(values.get(f"{name}_TP", 1))
    if frame == ABOVE_ORIGIN and site.home:
        return Height(values[name] - site.home[2])
    return Height(values[name], DATUMS.get(frame, Datum.HOME))


def _home_circle(radius: float, site: Site, union: bool) -> Zone:
    east, north, _ = site.home or (0.0, 0.0, 0.0)
    origin = site.origin
    if not union:
        return Zone("home circle", Kind.INCLUSION, Circle(east, north, radius), origin=origin)
    # The union is of the uploaded zones only, so the circle must cut into it.
    outside = Point(east, north).buffer(ANYWHERE, 2) - Point(east, north).buffer(radius, 32)
    return Zone("home circle", Kind.EXCLUSION, outside, origin=origin)
