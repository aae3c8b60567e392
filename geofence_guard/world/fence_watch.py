"""Follows a vehicle from sample to sample, and says which zones it enters."""

import math

from geofence_guard.world.fence import Clearance, Fence
from geofence_guard.world.region import NOWHERE
from geofence_guard.world.state import Motion, Phase, VehicleState
from geofence_guard.world.vectors import Vec
from geofence_guard.world.zones import Kind

REARM = 0.25
"""How far back a vehicle must come before the same zone counts again, so noise makes no events."""
LONGEST_GAP = 5.0
"""Seconds between samples, beyond which a straight line says nothing of the path."""

UNKNOWN = Clearance(math.nan, "")


class FenceWatch:
    def __init__(self) -> None:
        self.clearance = UNKNOWN
        self._last: Motion | None = None
        self._breached: set[str] = set()
        self._under_floor = False

    def forget_path(self) -> None:
        """For a change of frame, across which two samples do not lie on one line."""
        self._last = None

    def binding(self, fence: Fence) -> Fence:
        """A floor binds only once the vehicle has climbed above it."""
        return fence.without_floors if self._under_floor else fence

    def observe(self, fence: Fence, motion: Motion, vehicle: VehicleState) -> list[str]:
        """Update `clearance`, and give the zones newly entered, if only between the two samples."""
        last, self._last = self._last, None
        position = motion.position
        if vehicle.phase in (Phase.GROUND, Phase.TAKEOFF, Phase.LANDING):
            self._under_floor = True
        elif self._under_floor and motion.valid:
            self._under_floor = _beyond_heights(fence, position, -REARM, floor_only=True) > 0
        fence = self.binding(fence)
        if not (motion.valid and motion.located and vehicle.position_ok):
            self.clearance = _by_height_alone(fence, position) if motion.valid else UNKNOWN
            return self._enter({self.clearance.zone} if self.clearance.distance < 0 else set())
        self._last = motion
        self.clearance = fence.clearance(position)
        recent = last is not None and abs(motion.stamp - last.stamp) <= LONGEST_GAP
        before = last.position if last and recent else position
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
        still = {name for name, distance in near.items() if distance < REARM}
        self._breached &= (
            still | {self.clearance.zone} if math.isnan(self.clearance.distance) else still
        )
        return entered

    def _enter(self, zones: set[str]) -> list[str]:
        entered = sorted(zones - self._breached)
        self._breached |= zones
        return entered


def _beyond_heights(
    fence: Fence, position: Vec, slack: float = 0.0, floor_only: bool = False
) -> float:
    """How far a position is under or over all that is allowed."""
    open_layers = [layer for layer in fence.layers(position) if layer.region is not NOWHERE]
    if not open_layers:
        return 0.0
    under, over = open_layers[0].low - position[2], position[2] - open_layers[-1].high
    return (under if floor_only else max(under, over)) - slack


def _by_height_alone(fence: Fence, position: Vec) -> Clearance:
    """A vehicle that knows only its height can still be too deep or too high."""
    if (beyond := _beyond_heights(fence, position)) <= 0:
        return UNKNOWN
    limited = (z.name for z in fence.source.zones if z.kind is Kind.INCLUSION and z.datums)
    return Clearance(-beyond, next(limited, ""))
