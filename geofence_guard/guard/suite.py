"""The five nodes, connected in one process."""

from geofence_guard.guard.bendy_ruler import BendyRuler
from geofence_guard.guard.bounding_monitor import BoundingMonitor
from geofence_guard.guard.failsafe_supervisor import FailsafeSupervisor
from geofence_guard.guard.fence_checker import FenceChecker
from geofence_guard.guard.leak_debounce import LeakDebounce
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.component import Component
from geofence_guard.world.settings import Parameters
from geofence_guard.world.zones import ZoneSet


def start_guard(
    bus: Bus, parameters: Parameters, zones: ZoneSet | None = None
) -> dict[str, Component]:
    """Start the components, and return them by name. `zones` stand in for fence files."""
    components = [
        FenceChecker(bus, parameters, zones),
        BendyRuler(bus, parameters),
        BoundingMonitor(bus, parameters),
        LeakDebounce(bus, parameters),
        FailsafeSupervisor(bus, parameters),
    ]
    return {each.name: bus.add(each) for each in components}
