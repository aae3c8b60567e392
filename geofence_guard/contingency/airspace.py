"""The area that is free at one height, for the route search.

It is only a guide: every route found in it is judged like any other path.
"""

import math
from functools import cached_property, lru_cache

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from geofence_guard.contingency.evidence import Evidence
from geofence_guard.planning.route import Point, Roadmap, grow
from geofence_guard.world.region import Region
from geofence_guard.world.site import Flags, Floats
from geofence_guard.world.terrain import Blocks
from geofence_guard.world.vectors import Vec

ROOM = 0.05
"""Metres that a way round keeps beyond each margin and clearance."""
DETAIL = 1 / 2000
STUB = 1 / 20
"""Shares of the box's side: the error of a simplified outline, and how far from the free area a
route may start."""
FEW_VERTICES = 60
OCTAGON = 1.21
"""Makes up for what the chords of a coarse buffer cut off."""
BLOCKS_ACROSS = 90
SMOOTHING = 0.75
"""Blocks by which the stepped outline of high ground is straightened."""


class Airspace:
    """A box round a pad and the places that want a way to it."""

    def __init__(
        self,
        evidence: Evidence,
        pad: Vec,
        places: Floats,
        beyond: float,
        span: tuple[float, float],
        *,
        exact: bool,
    ) -> None:
        """`span` is the seconds into the flight between which the ways are flown.

        Unless it is `exact`, outlines are simplified outward, which makes for fewer bends.
        """
        self._evidence, self._pad = evidence, pad
        corners = np.vstack([places, pad])[:, :2]
        # The box moves in steps, so that a moving vehicle meets the same one many times.
        step = 2.0 ** math.floor(math.log2(beyond / 2))
        low, high = (corners.min(axis=0) - beyond) // step, (corners.max(axis=0) + beyond) // step
        self._box = shapely.box(*(low * step), *((high + 1) * step))
        west, south, east, north = self._box.bounds
        self._size, self._exact = max(east - west, north - south), exact
        self._fence = evidence.fence_at(*span) if evidence.fence else None

    def bends(self, places: Floats, up: float, *, over_ground: bool = False) -> list[list[Point]]:
        """Where the shortest route from each place to the pad bends. Empty if it has no bend.

        With `over_ground` the vehicle will follow the terrain, so high ground is not in the way.
        """
        roads = Roadmap(self._free(up, over_ground=over_ground))
        if not roads.rooms:
            return [[] for _ in places]
        room = roads.room_at(self._pad[:2]) or roads.rooms_by_distance(self._pad[:2])[0]
        goal = room.nearest(self._pad[:2])
        found = []
        for east, north, _ in places.tolist():
            start = room.nearest((east, north))
            shut_in = math.dist(start, (east, north)) > self._evidence.margin + STUB * self._size
            route = [] if shut_in else room.route(start, goal) or []
            found.append([each for each in route if each not in ((east, north), self._pad[:2])])
        return found

    def _free(self, up: float, *, over_ground: bool) -> BaseGeometry:
        evidence, area = self._evidence, self._box
        if self._fence:
            margin = evidence.margin
            allowed = self._fence.region(up - margin, up + margin, self._pad)
            # The outline is costly, so it is made for a square that holds many boxes.
            reach = 2.0 ** math.ceil(math.log2(self._size))
            error = 0 if self._exact else DETAIL * reach
            area = area.intersection(_shrunk(allowed, self._pad[:2], reach, margin + ROOM, error))
        if obstacles := evidence.obstacles:
            clearance = evidence.aircraft.min_obstacle_clearance
            tall = obstacles.taller_than(up - clearance, self._box)
            reaches = obstacles.radii[tall] + clearance + ROOM
            if self._exact:
                grown = [*map(grow, obstacles.shapes[tall], reaches)]
            else:
                grown = shapely.buffer(obstacles.shapes[tall], reaches * OCTAGON, quad_segs=2)
            area = area.difference(shapely.union_all(grown))
        if evidence.ground and not over_ground and not area.is_empty:
            low = self._blocks.tops <= up - evidence.aircraft.min_terrain_clearance
            area = area.intersection(outline(self._blocks, low))
        return area

    @cached_property
    def _blocks(self) -> Blocks:
        assert self._evidence.ground is not None
        return self._evidence.ground.blocks(self._box.bounds, BLOCKS_ACROSS)


@lru_cache(maxsize=8)
def _shrunk(
    region: Region, centre: Point, reach: float, distance: float, error: float
) -> BaseGeometry:
    """The part of a region in a square, less `distance`. Up to twice `error` more may go."""
    area = region.area.intersection(shapely.Point(centre).buffer(reach, cap_style="square"))
    if not error:
        return grow(area, -distance)
    if shapely.get_num_coordinates(area) > FEW_VERTICES:
        area, distance = area.simplify(error), distance + error
    return area.buffer(-distance, join_style="mitre", mitre_limit=1.5)


def outline(blocks: Blocks, chosen: Flags) -> BaseGeometry:
    """The area of some blocks, in the site."""
    padded = np.pad(chosen, ((0, 0), (1, 1)))
    rows, columns = np.nonzero(padded[:, 1:] != padded[:, :-1])
    runs = shapely.box(columns[::2], rows[::2], columns[1::2], rows[::2] + 1)
    smooth = shapely.union_all(runs).simplify(SMOOTHING)
    inside = smooth.buffer(-SMOOTHING / 2, join_style="mitre", mitre_limit=2)
    if inside.is_empty:
        return inside
    return shapely.make_valid(shapely.transform(inside, blocks.to_site))
