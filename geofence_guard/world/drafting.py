"""Turns the coordinates that a source gives into zones that are sure to be usable."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.world.outlines import Rings, checked_outline
from geofence_guard.world.schedule import Window
from geofence_guard.world.site import Floats, Origin
from geofence_guard.world.zones import Circle, Height, Kind, RallyPoint, Zone, ZoneSet

MAX_VERTICES = 5_000_000
MAX_ZONES = 200_000
MAX_METRES = 5e6
"""The largest coordinate or radius."""


class Draft(NamedTuple):
    """A zone as its source gives it. Any part of it may be wrong."""

    name: str
    kind: Kind | None
    shape: Sequence[Rings] | Circle
    floor: Height | None = None
    ceiling: Height | None = None
    windows: tuple[Window, ...] = ()
    geographic: bool = True
    origin: Origin | None = None


class Drafts:
    """Collects what one source holds."""

    def __init__(self, kind: Kind | None = None) -> None:
        """`kind` is what the user says the zones are."""
        self.kind = kind
        self.warnings: list[str] = []
        self.rally_points: list[RallyPoint] = []
        self.notes = ZoneSet()
        """What the source says besides its zones and rally points."""
        self._drafts: list[Draft] = []
        self._vertices = 0

    def add(self, draft: Draft) -> None:
        if not isinstance(draft.shape, Circle):
            self._vertices += sum(len(ring) for rings in draft.shape for ring in rings)
        if self._vertices > MAX_VERTICES or len(self._drafts) == MAX_ZONES:
            limits = f"{MAX_VERTICES:,} vertices or {MAX_ZONES:,} zones"
            raise InputError(f"it is over the limit of {limits}; cut it to your area")
        self._drafts.append(draft)

    def add_rally_point(self, name: str, lat: float, lon: float, height: Height) -> None:
        name = printable(name) or f"rally {len(self.rally_points) + 1}"
        self.rally_points.append(RallyPoint(name, *checked_origin(lat, lon, name), height))

    def finish(self) -> ZoneSet:
        zones = tuple(self._zone(draft, number) for number, draft in enumerate(self._drafts, 1))
        return replace(
            self.notes,
            zones=zones,
            rally_points=tuple(self.rally_points),
            warnings=tuple(self.warnings),
        )

    def _zone(self, draft: Draft, number: int) -> Zone:
        kind = self._kind(draft, f"zone '{draft.name}'" if draft.name else f"zone {number}")
        name = printable(draft.name) or f"{kind.value} {number}"
        where = f"zone '{name}'"
        _, _, shape, floor, ceiling, windows, geographic, origin = draft
        if floor and ceiling and floor.datum is ceiling.datum and floor.metres >= ceiling.metres:
            heights = f"floor, {floor.metres:g} m, is not below its ceiling, {ceiling.metres:g} m"
            raise InputError(f"{where}: its {heights}; correct one of them")
        check = check_degrees if geographic else check_metres
        if isinstance(shape, Circle):
            check(np.array([shape[:2]]), where)
            if not 0 < shape.radius <= MAX_METRES:
                span = f"above 0 and at most {MAX_METRES:,.0f} m"
                raise InputError(f"{where}: its radius must be {span}, not {shape.radius:g}")
            return Zone(name, kind, shape, floor, ceiling, geographic, origin, windows)
        if not shape or not all(shape):
            raise InputError(f"{where} has no vertices; draw it again or remove it")
        check(np.concatenate([ring for rings in shape for ring in rings]), where)
        outline, flaw = checked_outline(shape, kind, geographic, where)
        if flaw:
            self.warnings.append(f"{where} was repaired outward: {flaw}")
        return Zone(name, kind, outline, floor, ceiling, geographic, origin, windows)

    def _kind(self, draft: Draft, where: str) -> Kind:
        kind = draft.kind or self.kind
        if kind is None:
            raise InputError(
                f"it does not say whether to stay inside or outside {where}; give the file with"
                " --keep-in or --keep-out (for a node, the parameter keep_in or keep_out)"
            )
        if self.kind not in (None, kind):
            raise InputError(f"it says that {where} is an {kind.value}; give it with --fence")
        return kind


def printable(name: str) -> str:
    """On one line, and with nothing that a terminal would obey or XML refuse."""
    return "".join(filter(str.isprintable, " ".join(name.split())))


def checked_origin(lat: float, lon: float, where: str) -> Origin:
    check_degrees(np.array([[lon, lat]]), where)
    return Origin(lat, lon)


def check_degrees(points: Floats, where: str) -> None:
    """Refuse (longitude, latitude) rows that are not on the Earth."""
    # Longitudes run past 180 in files that cross the date line without a jump.
    fits = (np.abs(points) <= (360, 90)).all(axis=1)
    if fits.all():
        return
    lon, lat = points[np.argmin(fits)]
    swapped = abs(lon) <= 90 and abs(lat) <= 360
    cure = "are latitude and longitude swapped?" if swapped else "use WGS 84 degrees"
    raise InputError(f"{where}: latitude {lat:.9g}, longitude {lon:.9g} is off the globe; {cure}")


def check_metres(points: Floats, where: str) -> None:
    if not (np.abs(points) <= MAX_METRES).all():
        raise InputError(f"{where}: east and north must be within {MAX_METRES:,.0f} m of 0")
