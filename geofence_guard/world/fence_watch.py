"""Follows a vehicle from sample to sample, and says which zones it enters."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from geofence_guard.world.fence import Clearance, Fence
from geofence_guard.world.region import NOWHERE
from geofence_guard.world.site import Floats
from geofence_guard.world.state import Control, Motion, Phase, VehicleState
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Kind

REARM = 0.25
"""How far back a vehicle must come before the same zone counts again, so noise makes no events."""
LONGEST_GAP = 5.0
"""Seconds between samples, beyond which a straight line says nothing of the path."""

UNKNOWN = Clearance(math.nan, "")
_THROUGH_FLOORS = (Phase.GROUND, Phase.TAKEOFF, Phase.LANDING)


class FenceWatch:
    def __init__(self) -> None:
        self.clearance = UNKNOWN
        self._last: Motion | None = None
        self._frame: object = None
        self._breached: set[str] = set()
        self._under_floor = False

    def binding(self, fence: Fence) -> Fence:
        """A floor binds only once the vehicle has climbed above it."""
        return fence.without_floors if self._under_floor else fence

    def observe(self, fence: Fence, motion: Motion, vehicle: VehicleState) -> list[str]:
        """Update `clearance`, and give the zones newly entered, if only between the two samples."""
        if vehicle.phase in _THROUGH_FLOORS or vehicle.control is Control.LAND:
            self._under_floor = True
        entered = self._judge(self.binding(fence), motion, vehicle)
        if self._under_floor and motion.valid:
            self._under_floor = (
                motion.position[2] < _allowed_heights(fence, motion.position)[0] + REARM
            )
        return entered

    def _judge(self, fence: Fence, motion: Motion, vehicle: VehicleState) -> list[str]:
        last, self._last = self._last, None
        frame, self._frame = self._frame, (fence.site.origin, fence.site.amsl)
        position = motion.position
        if not (motion.valid and motion.located and vehicle.position_ok):
            self.clearance = _by_height_alone(fence, position) if motion.valid else UNKNOWN
            return self._enter({self.clearance.zone} if self.clearance.distance < 0 else set())
        self._last = motion
        self.clearance = fence.clearance(position)
        joined = last and frame == self._frame and abs(motion.stamp - last.stamp) <= LONGEST_GAP
        before = last.position if last and joined else position
        step = math.dist(before, position)
        if self.clearance.distance > step + REARM:
            self._breached.clear()
            return []
        near = fence.zones_near(position, step + REARM)
        touched = {name for name, distance in near.items() if distance < 0}
        if any(0 <= gap < step and name not in self._breached for name, gap in near.items()):
            touched |= {
                each.zone for each in fence.conflicts(before, position) if each.distance < 0
            }
        if self.clearance.distance < 0:
            touched.add(self.clearance.zone)
        entered = self._enter(touched)
        self._breached = {
            name
            for name in self._breached
            if near.get(name, math.inf) < REARM or math.isnan(self.clearance.distance)
        }
        return entered

    def _enter(self, zones: set[str]) -> list[str]:
        entered = sorted(zones - self._breached)
        self._breached |= zones
        return entered


def distances_in_turn(fences: Iterable[Fence | None], positions: Floats) -> Floats:
    """From each position to the fence that was in force for it. NaN where none was."""
    rows = defaultdict(list)
    for row, fence in enumerate(fences):
        rows[fence].append(row)
    found = np.full(len(positions), np.nan)
    for fence, chosen in rows.items():
        if fence:
            found[chosen] = fence.distances(positions[chosen])
    return found


def _allowed_heights(fence: Fence, position: Vec) -> tuple[float, float]:
    """The lowest and the highest. No limit is known if no layer is open."""
    layers = [layer for layer in fence.layers(position) if layer.region is not NOWHERE]
    return (layers[0].low, layers[-1].high) if layers else (-math.inf, math.inf)


def _by_height_alone(fence: Fence, position: Vec) -> Clearance:
    """A vehicle that knows only its height can still be too deep or too high."""
    low, high = _allowed_heights(fence, position)
    if (beyond := max(low - position[2], position[2] - high)) <= 0:
        return UNKNOWN
    limited = (z.name for z in fence.source.zones if z.kind is Kind.INCLUSION and z.datums)
    return Clearance(-beyond, next(limited, ""))
