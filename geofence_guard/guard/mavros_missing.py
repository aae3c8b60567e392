"""Stands in for the bridge on a machine without MAVROS's messages, to say so."""

from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.world.events import Health, Level
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import Control, Phase, VehicleState

WAITING = (
    "waiting for MAVROS, which is not installed: install ros-$ROS_DISTRO-mavros and launch again;"
    " sim:=true flies the built-in vehicle instead"
)
NO_VEHICLE = VehicleState(
    connected=False,
    armed=False,
    mode="",
    control=Control.UNKNOWN,
    phase=Phase.UNKNOWN,
    position_ok=False,
)


class MissingMavros(Component):
    name = "mavros_bridge"
    period = 0.2
    outputs = (topics.VEHICLE,)

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        self._said = False

    def tick(self, now: float) -> None:
        self.driver.publish(topics.VEHICLE, NO_VEHICLE)
        if not self._said:
            self._said = True
            self.announce(now, "no_mavros", WAITING, Level.WARN)

    def health(self, now: float) -> Health:
        return Health(Level.ERROR, WAITING)
