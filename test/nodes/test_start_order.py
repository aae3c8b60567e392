"""Every order of starting, in one process. `python -m benchmarks.faults order` tries some live."""

from itertools import permutations

from geofence_guard.guard.bendy_ruler import BendyRuler
from geofence_guard.guard.bounding_monitor import BoundingMonitor
from geofence_guard.guard.deputy import FenceCheckerWithDeputy
from geofence_guard.guard.failsafe_supervisor import FailsafeSupervisor
from geofence_guard.guard.leak_debounce import LeakDebounce
from geofence_guard.report.flight import Flight
from geofence_guard.sim.scenario import parse_scenario
from geofence_guard.sim.vehicle import SimVehicle
from geofence_guard.wiring.bus import Bus
from test.nodes.live import EAST_EDGE, SITE

GUARD = (FenceCheckerWithDeputy, BoundingMonitor, BendyRuler, LeakDebounce, FailsafeSupervisor)


def test_any_order_of_starting_ends_with_the_vehicle_guarded():
    scenario = parse_scenario(
        {
            "duration": 10,
            "fence": str(SITE),
            "vehicle": {"start": [394, 50, 20]},
            "events": [{"velocity": [8, 0, 0]}],
        }
    )
    for index, order in enumerate(permutations(GUARD)):
        bus = Bus()
        flight = Flight(bus)
        for place in range(len(order) + 1):
            if place == index % (len(order) + 1):
                craft = bus.add(SimVehicle(bus, scenario.parameters, scenario)).craft
            for kind in order[place : place + 1]:
                bus.add(kind(bus, scenario.parameters))
            bus.advance(bus.now + 0.4)
        bus.advance(8)
        assert 396 < craft.position[0] < EAST_EDGE - 1.5, order
        assert flight.actions == [], order
