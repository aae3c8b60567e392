"""Layers of a fence and sensed obstacles, as walls, a floor and a ceiling round the vehicle."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from geofence_guard.bounding.steering import Surroundings
from geofence_guard.bounding.walls import Walls
from geofence_guard.world.fence import Fence
from geofence_guard.world.region import WORLD, Region
from geofence_guard.world.site import Floats
from geofence_guard.world.volume import Layer
from geofence_guard.world.zones import Kind

BRUSH = 0.25
"""Metres by which the margin of a roof or an overhang may be entered from the side."""
CUSHION = 0.15
"""Metres short of the margin at which a velocity brings the vehicle to rest."""


class Outline(Walls):
    """The walls of a region."""

    def __init__(self, region: Region) -> None:
        corners = np.ascontiguousarray(region.edges).view(np.complex128)
        super().__init__(corners[:, 0].copy(), corners[:, 1].copy())
        self.empty = bool(region.area.is_empty)
        self._area = region.area
        self._tested, self._holds_within, self._inside = 0j, -1.0, False

    def holds(self, place: complex) -> bool:
        if abs(place - self._tested) >= self._holds_within:
            self._tested, self._holds_within = place, self.nearest(place)[0]
            self._inside = bool(shapely.intersects_xy(self._area, place.real, place.imag))
        return self._inside


_OUTLINES: WeakKeyDictionary[Region, Outline] = WeakKeyDictionary()


def outline_of(region: Region) -> Outline:
    return _OUTLINES.get(region) or _OUTLINES.setdefault(region, Outline(region))


class Sweep(NamedTuple):
    """How far the vehicle may get from where it is before it is at rest again."""

    place: complex
    up: float
    reach: float
    lowest: float
    highest: float
    stop: complex
    """The offset of the shortest stop."""
    stop_up: float
    """Its height."""


class Survey:
    """What bounds one sweep. `around` is None while no wall is within its reach."""

    def __init__(self, sweep: Sweep, margin: float, radius: float) -> None:
        """`margin` is kept in height, and `radius` across."""
        self.floor, self.ceiling = -math.inf, math.inf
        self.around: Surroundings | None = None
        self.walled = False
        """There are walls, however far off."""
        self.nowhere = False
        """The fence allows no height at all."""
        self.level_for = math.inf
        """The distance over which the ground lets the vehicle keep its height."""
        self.free = (math.inf, -math.inf, math.inf)
        """The least distance to a wall of the vehicle's own layer, and that layer's heights."""
        self._sweep, self._margin, self._radius = sweep, margin, radius

    def add_layers(
        self, layers: Sequence[Layer], usable: tuple[float, float], floored: bool
    ) -> bool:
        """False if the vehicle is outside. It is led only to heights within `usable`."""
        sweep, index = self._sweep, 0
        while layers[index].high <= sweep.up:
            index += 1
        outline = outline_of(layers[index].region)
        inside = outline.holds(sweep.place)
        if not inside:
            index = self._nearest_layer(layers, usable)
            outline = outline_of(layers[index].region)
            self.nowhere |= outline.empty
        if inside or outline.holds(sweep.place):
            self._add(outline)
        else:
            self._come_in(outline)
        layer, (clearance, low, high) = layers[index], self.free
        clearance = min(clearance, outline.least_clearance(sweep.place))
        self.free = clearance, max(low, layer.low), min(high, layer.high)
        if layer.high < sweep.highest + self._margin + CUSHION:
            above = self._first_closed(layers[index + 1 :], outline)
            self.ceiling = min(self.ceiling, above.low if above else math.inf)
        if layer.low > sweep.lowest - self._margin - CUSHION and index:
            below = self._first_closed(layers[index - 1 :: -1], outline)
            if below and (floored or not outline_of(below.region).empty):
                self.floor = max(self.floor, below.high)
        return inside

    def add_other_zones(self, fence: Fence) -> None:
        """From outside, the way in must not lead through an exclusion zone."""
        place, far = self._sweep.place, self._sweep.reach + self._radius
        for free, (west, south, east, north) in _exclusions(fence):
            near = west - far < place.real < east + far and south - far < place.imag < north + far
            if near and outline_of(free).holds(place):
                self._add(outline_of(free))

    def add_obstacles(self, points: Floats) -> None:
        sweep, margin = self._sweep, max(self._margin, 1.0)
        places, heights = points[:, 0] + 1j * points[:, 1], points[:, 2]
        distances = np.abs(places - sweep.place)
        low, high = sorted((sweep.up, sweep.stop_up))
        band = margin - BRUSH
        beside = (heights > low - band) & (heights < high + band)
        # A point over or under the stopping path ends the climb. Any other is a wall.
        path = sweep.stop or 1e-9
        along = np.clip(((places - sweep.place) / path).real, 0.0, 1.0)
        on_path = np.abs(places - sweep.place - along * path) < self._radius - 2 * BRUSH
        ends = heights[on_path & (np.abs(heights - sweep.up) > margin / 2)]
        self.ceiling = min(self.ceiling, float(ends[ends > sweep.up].min(initial=math.inf)))
        self.floor = max(self.floor, float(ends[ends < sweep.up].max(initial=-math.inf)))
        swept = (heights > sweep.lowest - band) & (heights < sweep.highest + band)
        walls = places[(beside | (swept & ~on_path)) & (distances < sweep.reach + 2 * self._radius)]
        if len(walls):
            self._add(Walls(walls, walls))

    def _surroundings(self) -> Surroundings:
        self.around = self.around or Surroundings(self._sweep.place, self._radius)
        return self.around

    def _add(self, walls: Walls) -> None:
        sweep = self._sweep
        self.walled |= len(walls.starts) > 0
        if walls.least_clearance(sweep.place) <= sweep.reach + self._radius + CUSHION:
            self._surroundings().add(walls, sweep.reach, CUSHION)

    def _come_in(self, outline: Outline) -> None:
        place = self._sweep.place
        distance, point = outline.nearest(place)
        self.walled = True
        if distance < math.inf:
            self._surroundings().come_in(point, (point - place) / distance if distance else 1.0)
            self._add(outline.facing(place, self._sweep.reach + self._radius))

    def _nearest_layer(self, layers: Sequence[Layer], usable: tuple[float, float]) -> int:
        place, up = self._sweep[:2]

        def effort(index: int) -> tuple[bool, bool, float]:
            low, high, region = layers[index]
            outline = outline_of(region)
            across = 0.0 if outline.holds(place) else outline.nearest(place)[0]
            rise = max(low - up, up - high, 0.0)
            out_of_reach = high < usable[0] + self._margin or low > usable[1] - self._margin
            return outline.empty, out_of_reach and rise > 0, math.hypot(across, rise)

        return min(range(len(layers)), key=effort)

    def _first_closed(self, layers: Sequence[Layer], own: Outline) -> Layer | None:
        """Going up or down, the first layer that a stop would not fit into."""
        sweep, margin = self._sweep, self._margin - BRUSH
        low, high = sorted((sweep.up, sweep.stop_up))
        for layer in layers:
            outline = outline_of(layer.region)
            if not outline.holds(sweep.place):
                if outline.empty or own.holds(sweep.place):
                    return layer
                continue
            fits = self._fits(outline, own)
            entered = layer.low < high + margin and layer.high > low - margin
            swept = layer.low < sweep.highest + margin and layer.high > sweep.lowest - margin
            if entered or (fits and swept):
                self._add(outline)
            if not fits:
                return layer
        return None

    def _fits(self, outline: Outline, own: Outline) -> bool:
        place, stop = self._sweep.place, self._sweep.stop
        if outline.least_clearance(place) > abs(stop) + self._radius:
            return True
        needed = max(min(self._radius, own.nearest(place)[0]) - 2 * BRUSH, 0.01)
        return outline.nearest(place)[0] > needed and not outline.first_contact(place, stop, needed)


@lru_cache(maxsize=2)
def _exclusions(fence: Fence) -> list[tuple[Region, tuple[float, ...]]]:
    """What each exclusion zone leaves free, and its bounds."""
    return [
        (Region(WORLD.difference(area)), area.bounds)
        for zone, area in zip(fence.source.zones, fence.areas, strict=True)
        if zone.kind is Kind.EXCLUSION
    ]
