"""What the planner takes to be in the way of a leg."""

import numpy as np
import pytest

from geofence_guard.planning.airspace import Airspace
from geofence_guard.planning.limits import Limits
from geofence_guard.planning.memory import Obstacles
from geofence_guard.planning.settings import PlannerSettings
from geofence_guard.world.vehicle import VehicleSettings


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("beside", "is_open"), [(4.9, False), (5.1, True)])
def test_a_leg_straight_up_keeps_the_clearance_from_what_is_beside_it(beside, is_open):
    sensed = Obstacles(np.array([[beside, 0.0, 20.0]]), np.array([20.0]))
    limits = Limits(PlannerSettings(clearance=5.0), VehicleSettings(), margin=2.0)
    start, top = (0.0, 0.0, 10.0), (0.0, 0.0, 30.0)
    assert Airspace(None, sensed, limits, 5.0, start, top).is_open(top) is is_open
