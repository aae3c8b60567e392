"""The UAS geographical zones of EUROCAE ED-269 and ED-318, as aviation authorities publish them."""

from typing import Any, NamedTuple

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import choice, mapping, sequence
from geofence_guard.formats.fences.geometry import members, shape_of
from geofence_guard.formats.fences.times import period, with_hours
from geofence_guard.formats.fences.values import DATUMS, UNITS, given, height_of, label
from geofence_guard.world.drafting import Draft
from geofence_guard.world.outlines import Rings
from geofence_guard.world.schedule import Window
from geofence_guard.world.zones import Circle, Height

_UNRESTRICTED = "no_restriction"
_RESTRICTIONS = ("prohibited", "req_authorization", "req_authorisation", "conditional", "uspace")


class Geozone(NamedTuple):
    name: str
    restricts: bool
    volumes: list[Draft]


def read(feature: dict[str, Any], properties: dict[str, Any], count: int) -> Geozone | None:
    """None for a feature that follows neither standard."""
    is_ed269 = isinstance(feature["geometry"], list)
    zone = feature if is_ed269 else properties | mapping(properties.get("uaszone") or {}, "UASZone")
    restriction = label(zone.get("restriction" if is_ed269 else "type")).strip().lower()
    is_ed318 = "identifier" in zone and restriction in (*_RESTRICTIONS, _UNRESTRICTED)
    if not (is_ed269 or is_ed318):
        return None
    name = label(zone.get("identifier")) or label(zone.get("name")) or f"zone {count}"
    where = f"zone '{name}'"
    windows = _windows(zone.get("applicability" if is_ed269 else "limitedapplicability"), where)
    if is_ed269:
        volumes = [_ed269_volume(mapping(each, where), where) for each in feature["geometry"]]
    else:
        layer = zone.get("verticallayer") or zone.get("layer")
        volumes = [
            _ed318_volume(each, layer, where) for each in members(feature["geometry"], where)
        ]
    if not volumes:
        raise InputError(f"{where} has no geometry; download the file again or remove the zone")
    named = [volume._replace(name=name, windows=windows) for volume in volumes]
    return Geozone(name, restriction != _UNRESTRICTED, named)


def _ed269_volume(volume: dict[str, Any], where: str) -> Draft:
    unit = _unit(volume.get("uomdimensions"), where)
    outline = mapping(volume.get("horizontalprojection"), f"{where}: horizontalProjection")
    floor, ceiling = (
        _height(volume.get(f"{end}limit"), volume.get(f"{end}verticalreference"), unit, where)
        for end in ("lower", "upper")
    )
    return _volume(shape_of(outline, where, unit=unit), floor, ceiling, where)


def _ed318_volume(geometry: dict[str, Any], shared_layer: object, where: str) -> Draft:
    layer = mapping(geometry.get("layer") or shared_layer or {}, f"{where}: layer")
    unit = _unit(layer.get("uom"), where)
    floor, ceiling = (
        _height(layer.get(end), layer.get(f"{end}reference"), unit, where)
        for end in ("lower", "upper")
    )
    return _volume(shape_of(geometry, where), floor, ceiling, where)


def _volume(
    shape: list[Rings] | Circle | None, floor: Height | None, ceiling: Height | None, where: str
) -> Draft:
    if shape is None:
        raise InputError(f"{where} encloses no area; download the file again or remove the zone")
    return Draft("", None, shape, floor, ceiling)


def _unit(word: object, where: str) -> float:
    return choice(word or "m", f"{where}: its unit", UNITS)


def _height(value: object, reference: object, unit: float, where: str) -> Height | None:
    if not given(value) or (not given(reference) and value in (0, "0")):
        return None
    datum = choice(reference, f"{where}: the reference of its height limit", DATUMS)
    return height_of(value, f"{where}: its height limit", datum, unit)


def _windows(periods: object, where: str) -> tuple[Window, ...]:
    """None at all if any period is permanent."""
    windows = []
    for entry in [periods] if isinstance(periods, dict) else sequence(periods, f"{where}: times"):
        times = mapping(entry, f"{where}: times")
        if label(times.get("permanent")).lower() in ("yes", "true"):
            return ()
        span = period(times.get("startdatetime"), times.get("enddatetime"), where)
        daily = sequence(times.get("schedule") or times.get("dailyperiod"), f"{where}: schedule")
        windows += [_daily(span, mapping(each, where), where) for each in daily] or [span]
    return () if Window() in windows else tuple(windows)


def _daily(span: Window, hours: dict[str, Any], where: str) -> Window:
    if given(hours.get("startevent")) or given(hours.get("endevent")):
        # Sunrise and sunset are not computed, so the zone holds round the clock.
        return span
    return with_hours(span, hours.get("day"), hours.get("starttime"), hours.get("endtime"), where)
