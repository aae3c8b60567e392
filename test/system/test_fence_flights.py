"""Fence datums against a real MAVROS and ArduPilot. Run with -s to see the figures."""

import re

from geofence_guard.wiring import topics
from test.system.sites import box

SET_HOME = 179


def test_a_sea_level_ceiling_is_judged_above_sea_level(fly):
    from test.system.ground_station import HOME_AMSL

    zones = [box(-200, -200, 200, 200) | {"ceiling": HOME_AMSL + 50, "datum": "amsl"}]
    flight = fly("copter", zones, at=(0, 0, 40))
    reports = flight.ros.collect(topics.FENCE_STATUS)
    flight.wait(3)

    error = reports[-1].distance - (50 - flight.truth.up)
    print(f"the distance to the ceiling is off by {error:+.2f} m")
    assert abs(error) < 0.5


def test_a_home_that_drops_is_reported_and_takes_the_ceiling_with_it(fly):
    from test.system.ground_station import HOME, HOME_AMSL

    flight = fly("copter", [box(-200, -200, 200, 200) | {"ceiling": 50}], at=(0, 0, 40))
    reports = flight.ros.collect(topics.FENCE_STATUS)
    assert flight.gcs.command(SET_HOME, 0, 0, 0, 0, *HOME, HOME_AMSL - 30)
    flight.until(lambda: flight.said("breach"), 20, "the breach")
    flight.wait(0.5)

    assert re.search(r"home moved (29|30)\.\d m down", flight.said("datum_changed")[-1])
    assert abs(min(report.distance for report in reports) + 20) < 1
