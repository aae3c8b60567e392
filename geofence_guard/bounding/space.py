"""The space that the vehicle may use: the fence and the box, less what its sensors see."""

import math
from collections.abc import Sequence

import shapely

from geofence_guard.bounding.scene import Scene
from geofence_guard.bounding.settings import BoundingSettings
from geofence_guard.bounding.survey import CUSHION, Survey, Sweep, outline_of
from geofence_guard.bounding.tracker import LOW, Tracker
from geofence_guard.world.fence import Fence
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.region import WORLD
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vehicle import VehicleSettings
from geofence_guard.world.volume import Layer
from geofence_guard.world.zones import Height, Kind, Zone, ZoneSet

TOLERATED = 0.5
"""Metres of the margin that two standard deviations of the position may use up."""
UNBOUNDED = 1e6
"""A box whose sides are all this far out limits only the height."""
NEAREST_GROUND = 3.0
"""The least radius within which heights above ground are kept."""


def box_fence(low: Sequence[float], high: Sequence[float]) -> Fence:
    boundless = min(-low[0], -low[1], high[0], high[1]) >= UNBOUNDED
    shape = WORLD if boundless else shapely.box(*low[:2], *high[:2])
    zone = Zone("the box", Kind.INCLUSION, shape, Height(low[2]), Height(high[2]))
    return Fence(ZoneSet((zone,)))


class Space:
    def __init__(self, parameters: Parameters, scene: Scene, tracker: Tracker) -> None:
        self._scene, self._tracker = scene, tracker
        self._floored = True
        """False from the ground until the vehicle has climbed through the floor."""
        self.configure(parameters)

    def configure(self, parameters: Parameters) -> None:
        settings, kind = parameters[BoundingSettings], parameters[VehicleSettings].vehicle
        self.margin = parameters[FenceSettings].margin
        self._dives, self._lands = kind is VehicleKind.SUB, kind is VehicleKind.COPTER
        self._box = (box_fence(settings.box_min, settings.box_max),) if settings.box_min else ()
        self._surveyed: tuple[Fence | None, complex, float, float, float] = (None, 0j, 0, 0, 0)
        """The fence, the place, its clearance, and the heights between which that holds."""

    @property
    def fences(self) -> tuple[Fence, ...]:
        return (self._scene.fence, *self._box) if self._scene.fence else self._box

    def note_landing(self) -> None:
        """Call at every tick, commanded or not."""
        if self._tracker.grounded and self._lands:
            self._floored = False

    def surely_free(self, reach: float, rise: float) -> bool:
        """True if the last survey shows that nothing is within a reach, and a rise or fall."""
        fence, place, clearance, low, high = self._surveyed
        scene, odometry = self._scene, self._tracker.odometry
        return (
            clearance - abs(odometry.place - place) > reach + self._radius() + CUSHION
            and low + rise < odometry.up < high - rise
            and scene.fence is fence
            and scene.obstacles is None
            and self._floored
            and not (scene.blind or self._tracker.strain.berth)
        )

    def survey(
        self, reach: float, rise: float, stop: complex, stop_rise: float, berth: float = 0.0
    ) -> Survey:
        """What bounds a move of up to `reach` across and `rise` up, and the shortest stop."""
        self.note_landing()
        tracker = self._tracker
        place, up = tracker.odometry.place, tracker.odometry.up
        lowest, highest = up + min(0.0, rise, stop_rise), up + max(0.0, rise, stop_rise)
        sweep = Sweep(place, up, reach, lowest, highest, stop, up + stop_rise)
        survey = Survey(sweep, self.margin, self._radius() + berth)
        usable = (-math.inf, 0.0) if self._dives else (tracker.ground + LOW, math.inf)
        inside = True
        for fence in self.fences:
            if not survey.add_layers(self._layers(fence, survey, reach), usable, self._floored):
                inside = False
                survey.add_other_zones(fence)
        if inside and not tracker.grounded:
            self._floored = True
        if self._scene.obstacles is not None:
            survey.add_obstacles(self._scene.obstacles)
        spare, (clearance, low, high) = self.margin + CUSHION, survey.free
        clearance = min(clearance, survey.level_for) if inside else 0.0
        self._surveyed = self._scene.fence, place, clearance, low + spare, high - spare
        return survey

    def _radius(self) -> float:
        """The margin, and what the position's uncertainty adds to it."""
        doubt = 2 * self._tracker.odometry.uncertainty - TOLERATED
        return self.margin + doubt if 0 < doubt < math.inf else self.margin

    def _layers(self, fence: Fence, survey: Survey, reach: float) -> Sequence[Layer]:
        """Where heights follow the ground, they are taken over as far as this one stays legal."""
        odometry = self._tracker.odometry
        here = (odometry.place.real, odometry.place.imag, odometry.up)
        if fence.ground is None:
            return fence.layers(here)
        needed = min(self.margin / 2, self._headroom(fence.layers(here)))
        radius = max(reach, NEAREST_GROUND)
        while self._headroom(layers := fence.layers(here, radius)) < needed:
            if radius <= NEAREST_GROUND:
                radius = 0.0
                break
            radius = max(0.7 * radius, NEAREST_GROUND)
        survey.level_for = radius
        return layers

    def _headroom(self, layers: Sequence[Layer]) -> float:
        """The metres up or down to a height that is forbidden here; 0 if this one is."""
        odometry = self._tracker.odometry
        gaps = (
            max(low - odometry.up, odometry.up - high, 0.0)
            for low, high, region in layers
            if (self._floored or low > -math.inf) and not outline_of(region).holds(odometry.place)
        )
        return min(gaps, default=math.inf)
