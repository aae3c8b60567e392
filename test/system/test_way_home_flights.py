"""The way home round a building, on the real stack."""

import math

import shapely

from test.system.sites import box

ZONES = [box(-40, -70, 150, 70), box(50, -25, 90, 25, "building", "exclusion")]
WALLS = shapely.box(50, -25, 90, 25)
BEHIND = (120, 0, 20)


def ends_at_home_without_touching_the_building(flight):
    flight.until(lambda: not flight.gcs.armed, 150, "the landing")
    room = shapely.LineString([(each.east, each.north) for each in flight.track]).distance(WALLS)
    miss = math.hypot(flight.truth.east, flight.truth.north)
    print(f"{room:.2f} m from the building, {miss:.2f} m from home, {flight.actions}")
    assert room > 1.5
    assert miss < 2


def test_a_link_loss_behind_the_building_ends_at_home_without_touching_it(fly):
    flight = fly("copter", ZONES, at=BEHIND)
    flight.wait(3)
    flight.gcs.beating = False
    ends_at_home_without_touching_the_building(flight)
    assert flight.actions[0][1:] == ("return", "gcs_loss")


def test_the_autopilots_own_blocked_return_is_taken_over(fly):
    flight = fly("copter", ZONES, at=BEHIND, autopilot={"FS_THR_ENABLE": 1})
    flight.wait(3)
    flight.gcs.set(SIM_RC_FAIL=1)
    ends_at_home_without_touching_the_building(flight)
    assert "RTL" in [mode for _, mode in flight.gcs.modes]
