"""Fits the demo's flight into a fence."""

from typing import Any, NamedTuple

import shapely

from geofence_guard.errors import InputError
from geofence_guard.sim.berth import find_berth, nearest
from geofence_guard.world.fence import Fence

ROOMS = (20.0, 10.0, 4.0, 1.5)
"""Metres beyond the margin. The first two leave room for the obstacle."""
OBSTACLE_RADIUS, CLEARANCE = 2.0, 3.0
START_AHEAD, GOAL_BEHIND = 6.0, 7.0


class Stage(NamedTuple):
    """Places are east + north·j. The obstacle stands between the edge and the goal."""

    edge: complex
    start: complex
    home: complex
    up: float
    obstacle: complex | None = None
    goal: complex | None = None

    def scenario(self) -> dict[str, Any]:
        """For sim_vehicle."""
        vehicle = {"start": self.point(self.start), "home": self.point(self.home)[:2]}
        circles = [
            {"circle": {"center": self.point(place)[:2], "radius": OBSTACLE_RADIUS}}
            for place in [self.obstacle]
            if place is not None
        ]
        return {"duration": 60, "vehicle": vehicle, "obstacles": circles}

    def point(self, place: complex) -> list[float]:
        return [place.real, place.imag, self.up]


def set_stage(fence: Fence, margin: float, near: complex = 0j) -> Stage:
    """Beside the edge of the fence that is closest to `near`."""
    rooms = [margin + room for room in ROOMS]
    area = find_berth(fence, rooms, near=near).area
    beside = nearest(area.boundary, shapely.Point(near.real, near.imag))
    if max(abs(beside.x), abs(beside.y)) >= 1e8:
        raise InputError("no zone that is active now has a side to fly at near the ground; add one")
    (east, north, up), room, area = find_berth(fence, rooms, near=complex(beside.x, beside.y))
    found = nearest(area.boundary, shapely.Point(east, north))
    centre, edge = complex(east, north), complex(found.x, found.y)
    if room < rooms[1]:
        return Stage(edge, centre, centre, up)
    outward = (edge - centre) / abs(edge - centre)
    goal = centre - outward * GOAL_BEHIND
    home = goal + outward * 1j * (room - margin) / 2
    return Stage(edge, centre + outward * START_AHEAD, home, up, centre, goal)
