"""Heights that follow the ground."""

import numpy as np
import pytest

from geofence_guard.bounding.monitor import Monitor
from geofence_guard.formats.fences import parse_fence
from geofence_guard.guard.parameters import parameters
from geofence_guard.guard.sim_settings import Build
from geofence_guard.sim.craft import Craft
from geofence_guard.world.fence import Fence
from geofence_guard.world.reports import Commander
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.state import Motion
from test.bounding.rig import FIELD


class Slope:
    """Level up to 100 m east, then falling by 20 m."""

    def __init__(self, length):
        self._length = length

    def heights(self, points):
        return np.interp(points[:, 0], (100, 100 + self._length), (0, -20))

    def extremes(self, starts, _ends, radius=0.0):
        return self.heights(starts + radius), self.heights(starts - radius)


@pytest.mark.parametrize("length", [100, 0.1], ids=["hillside", "cliff"])
def test_falling_ground_cannot_bring_the_ceiling_down_on_the_vehicle(length):
    ground, monitor = Slope(length), Monitor(parameters({"delay": 0}))
    zones = parse_fence({"zones": [FIELD | {"ceiling": 50, "datum": "agl"}]})
    monitor.scene.fence = Fence(zones, Site(Origin(0, 0), 0.0, 0.0, (0.0, 0.0, 0.0)), ground)
    craft, track = Craft(Build(start=(50, 50, 45))), []
    for now in np.arange(0, 70, 0.1).tolist():
        monitor.tracker.observe(now, Motion(now, craft.position, craft.velocity))
        craft.command(monitor.command(now, Setpoint((8.0, 0.0, 0.0)), Commander.STACK))
        for _ in range(5):
            craft.step()
        track.append(craft.position)

    track = np.array(track)
    assert (track[:, 2] - ground.heights(track)).max() < 49
    assert track[-1, 0] > 200
