"""Finds what is wrong with a polygon, and repairs a no-fly one so that it only grows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from geofence_guard.errors import InputError
from geofence_guard.world.site import Floats, Origin
from geofence_guard.world.zones import Kind

Rings = Sequence[Floats]
"""A polygon's outer ring, then its holes. A ring need not repeat its first (x, y) row."""

_HAIRLINE = 0.005
"""Half the width given to a part of a no-fly zone that has none."""
_WIDEST = 9e6
_MOST_CROSSINGS = 5000
"""A scribble with more would take minutes to untangle, and is replaced by its hull."""


def polygons_of(geometry: BaseGeometry) -> list[Polygon]:
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]


def as_outline(polygons: Sequence[Polygon]) -> Polygon | MultiPolygon:
    return polygons[0] if len(polygons) == 1 else MultiPolygon(polygons)


def rings_of(polygon: Polygon) -> list[Floats]:
    """Without the repeated last vertex."""
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(polygon)]


def from_rings(rings: Rings) -> Polygon:
    shell, *holes = (
        shapely.linearrings(ring if len(ring) > 2 else np.resize(ring, (4, 2))) for ring in rings
    )
    return shapely.polygons(shell, holes or None)


def to_metres(shape: BaseGeometry, origin: Origin) -> BaseGeometry:
    return shapely.transform(shape, lambda xy: np.column_stack(origin.to_site(xy[:, 1], xy[:, 0])))


def to_degrees(shape: BaseGeometry, origin: Origin) -> BaseGeometry:
    return shapely.transform(shape, lambda xy: np.column_stack(origin.to_globe(*xy.T)[::-1]))


def checked_outline(
    parts: Sequence[Rings], kind: Kind, geographic: bool, where: str
) -> tuple[Polygon | MultiPolygon, str]:
    """The outline, and the first flaw that was repaired in it. An inclusion's flaw is refused."""
    polygons: list[Polygon] = []
    flaws = []
    for rings in parts:
        if not all(map(len, rings)):
            raise InputError(f"{where} has a ring with no vertices; draw it again or remove it")
        polygon = from_rings(rings)
        centre = Origin(*map(float, rings[0][0, ::-1])) if geographic else None
        flat = polygon if centre is None or _flat_enough(polygon) else to_metres(polygon, centre)
        if np.abs(flat.bounds).max() > _WIDEST:
            raise InputError(f"{where} spans over {_WIDEST / 1000:,.0f} km; cut it to your area")
        if flat.is_valid:
            polygons.append(polygon)
            continue
        flaws.append(_flaw(flat, rings, geographic))
        if kind is Kind.INCLUSION:
            raise InputError(f"{where}: {flaws[0]}; redraw it as a simple outline")
        if centre is None:
            polygons += polygons_of(repaired(polygon))
        else:
            polygons += polygons_of(to_degrees(repaired(to_metres(polygon, centre)), centre))
    return as_outline(polygons), flaws[0] if flaws else ""


def _flat_enough(polygon: Polygon) -> bool:
    """Whether it is valid even in plain degrees, which saves projecting most of a large file."""
    west, south, east, north = polygon.bounds
    return bool(max(east - west, north - south) < 2 and polygon.is_valid)


def repaired(polygon: Polygon) -> BaseGeometry:
    """All that any fill rule would call inside. It must be in metres."""
    if _crossings(polygon) > _MOST_CROSSINGS:
        return polygon.convex_hull.buffer(_HAIRLINE, join_style="bevel")
    shell, *holes = shapely.get_rings(polygon)
    filled = _enclosed(shell)
    sound = [hole.is_simple and filled.covers(hole) for hole in holes]
    gaps = np.array([Polygon(h) for h, ok in zip(holes, sound, strict=True) if ok], dtype=object)
    strays = [_enclosed(hole) for hole, ok in zip(holes, sound, strict=True) if not ok]
    # A hole within a hole is an island.
    one, other = shapely.STRtree(gaps).query(gaps, "intersects")
    islands = shapely.intersection(gaps[one[one < other]], gaps[other[one < other]])
    whole = shapely.union_all([filled.difference(shapely.union_all(gaps)), *strays, *islands])
    return MultiPolygon(polygons_of(whole))


def _edges(polygon: Polygon) -> tuple[Any, Any, Any]:
    """Each edge as a line, the number of its first vertex, and the ring of every vertex."""
    points, ring_of = shapely.get_coordinates(shapely.get_rings(polygon), return_index=True)
    (starts,) = np.nonzero((ring_of[:-1] == ring_of[1:]) & (points[:-1] != points[1:]).any(axis=1))
    return (
        shapely.linestrings(np.stack([points[starts], points[starts + 1]], axis=1)),
        starts,
        ring_of,
    )


def _crossings(polygon: Polygon) -> float:
    """Estimated from a sample of the edges."""
    edges, _, _ = _edges(polygon)
    every = len(edges) // 32 + 1
    return float(shapely.STRtree(edges).query(edges[::every], "crosses").shape[1] * every / 2)


def _enclosed(ring: BaseGeometry) -> BaseGeometry:
    if ring.length == 0:
        return shapely.get_point(ring, 0).buffer(_HAIRLINE, cap_style="square")
    lines = shapely.get_parts(shapely.union_all(ring))
    # The lines get some width too, or a spike or a sliver would be lost.
    strokes = shapely.buffer(
        lines, _HAIRLINE, cap_style="square", join_style="mitre", mitre_limit=2
    )
    return shapely.union_all([*shapely.polygonize(lines).geoms, *strokes])


def _flaw(flat: Polygon, rings: Rings, geographic: bool) -> str:
    """Why a polygon is invalid, in the numbers that its source gave."""
    if any(len(np.unique(ring, axis=0)) < 3 for ring in rings):
        return "it has a ring of fewer than 3 different vertices"
    reason, _, place = shapely.is_valid_reason(flat).rstrip("]").partition("[")
    edges, starts, ring_of = _edges(flat)
    gaps = shapely.distance(edges, shapely.Point(*map(float, place.split())))
    (met,) = np.nonzero(gaps <= gaps.min() + 1e-6)
    if "intersection" not in reason or len(met) < 2:
        return str(reason).lower()
    given = shapely.get_coordinates(from_rings(rings))[:, :: -1 if geographic else 1]

    def described(edge: int) -> str:
        start = starts[edge]
        number = start - np.searchsorted(ring_of, ring_of[start]) + 1
        ends = " to ".join(f"({a:.10g}, {b:.10g})" for a, b in given[start : start + 2])
        return f"edge {number}{f' of hole {ring_of[start]}' if ring_of[start] else ''} from {ends}"

    apart = met[met > met[0] + 1]
    return f"{described(met[0])} crosses {described(apart[0] if len(apart) else met[1])}"
