"""Flies a scenario under the whole guard, in one process and as fast as it can."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import cast

import numpy as np
import shapely

from geofence_guard.guard.fence_checker import FenceChecker
from geofence_guard.guard.suite import start_guard
from geofence_guard.report.flight import Flight
from geofence_guard.sim.scenario import Scenario, parse_scenario, read_scenario
from geofence_guard.sim.vehicle import SimVehicle
from geofence_guard.wiring.bus import Bus
from geofence_guard.world.events import Level
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.state import Phase

Source = Scenario | Mapping[str, object] | Path | str

TRACK_PERIOD = 0.1
HARD_LANDING = 3.0


def simulate(source: Source) -> Flight:
    """Fly a scenario, given as a path or as the mapping that its file would hold."""
    return Simulation(source).finish()


class Simulation:
    """A scenario that the caller moves on, and may interfere with between moves."""

    def __init__(self, source: Source, bus: Bus | None = None) -> None:
        if isinstance(source, Path | str):
            source = read_scenario(Path(source))
        self.scenario = source if isinstance(source, Scenario) else parse_scenario(source)
        parameters, zones = self.scenario.parameters, self.scenario.zones
        self.bus = bus or Bus(epoch=self.scenario.epoch)
        self.flight = Flight(self.bus)
        self.vehicle = self.bus.add(SimVehicle(self.bus, parameters, self.scenario))
        self.guard = start_guard(self.bus, parameters, zones)
        self._obstacles = shapely.STRtree([each.outline for each in self.scenario.obstacles])
        self._touching: set[int] = set()
        self._landing: list[bool] = []
        """One per point of the track."""

    def play(self, **event: object) -> None:
        """Carry out a scenario event now, as in `play(velocity=[5, 0, 0])`."""
        self.vehicle.play(self.bus.now, event)

    def run(self, until: float) -> None:
        craft, flight = self.vehicle.craft, self.flight
        checker = cast(FenceChecker, self.guard[FenceChecker.name])
        while (due := round(len(flight.track) * TRACK_PERIOD, 6)) <= until:
            self.bus.advance(due)
            flight.add(due, craft.position, craft.velocity, checker.in_force(due))
            self._landing.append(craft.phase is Phase.LANDING)
            self._look_for_collision()
        self.bus.advance(until)

    def finish(self, progress: Callable[[float], None] = lambda _share: None) -> Flight:
        """Fly what is left of the scenario, and complete the record."""
        start, end = self.bus.now, self.scenario.duration
        for share in np.linspace(0, 1, 101).tolist():
            self.run(end - (1 - share) * (end - start))
            progress(share)
        flight = self.flight
        flight.margin = self.scenario.parameters[FenceSettings].margin
        flight.fence = self.vehicle.scene.fence() if self.scenario.zones.zones else None
        if flight.fence and self.scenario.epoch is None and not flight.events_of("breach"):
            self._look_for_unseen_breach()
        return flight

    def _look_for_collision(self) -> None:
        craft, obstacles = self.vehicle.craft, self.scenario.obstacles
        if craft.impact > HARD_LANDING:
            self._report(self.bus.now, "collision", f"hit the ground at {craft.impact:.1f} m/s")
        craft.impact = 0.0
        if obstacles:
            track = self.flight.track
            stride = shapely.linestrings([track[-min(2, len(track))][1:3], track[-1][1:3]])
            met = self._obstacles.query(stride, "intersects").tolist()
            touching = {index for index in met if obstacles[index].top >= track[-1].up}
            for index in sorted(touching - self._touching):
                self._report(self.bus.now, "collision", f"hit obstacle {index + 1}")
            self._touching = touching

    def _look_for_unseen_breach(self) -> None:
        """The guard judges what it is told, which a scenario can make wrong."""
        flight = self.flight
        assert flight.fence
        places = np.array(flight.track)[:, 1:]
        outside = flight.fence.distances(places) < 0
        # A start beneath a floor is a take-off, and no breach. Nor is a landing through it.
        left = np.flatnonzero(outside[1:] & ~outside[:-1]) + 1
        floor_only = flight.fence.without_floors.distances(places[left]) >= 0
        if (left := left[~(floor_only & np.array(self._landing)[left])]).size:
            t, east, north, up = flight.track[left[0]]
            zone = flight.fence.clearance((east, north, up)).zone
            self._report(t, "breach", f"the true position broke {zone}, unseen by the guard")

    def _report(self, t: float, kind: str, message: str) -> None:
        self.vehicle.announce(t, kind, message, Level.ERROR)
        self.bus.advance(self.bus.now)
        self.flight.events.sort(key=lambda event: event.t)
