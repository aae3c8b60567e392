"""The guard's vehicle parameters, from the autopilot's."""

import pytest

from geofence_guard.autopilot import modes
from geofence_guard.autopilot.limits import NAMES, read_limits, unread_limits
from geofence_guard.formats.parameters import read_parameters
from geofence_guard.guard.parameters import parameters


@pytest.mark.parametrize(
    "values",
    [
        {"WPNAV_ACCEL": 150, "ANGLE_MAX": 2000, "RTL_ALT": 3000, "SYSID_MYGCS": 254},
        {"WP_ACC": 1.5, "ATC_ANGLE_MAX": 20, "RTL_ALT_M": 30, "MAV_GCS_SYSID": 254},
    ],
    ids=["in centimetres", "in metres, from 4.7"],
)
def test_both_generations_of_ardupilots_names_give_the_same_limits(values):
    limits = read_limits(modes.COPTER, values)
    wanted = ("acceleration", "max_tilt", "return_altitude", "gcs_system")
    assert [limits[name] for name in wanted] == [1.5, 20, 30, 254]


def test_the_tighter_of_two_limits_counts_and_zero_defers_to_the_other():
    assert read_limits(modes.COPTER, {"ANGLE_MAX": 3000, "PSC_ANGLE_MAX": 0})["max_tilt"] == 30
    assert read_limits(modes.COPTER, {"ANGLE_MAX": 3000, "PSC_ANGLE_MAX": 15})["max_tilt"] == 15
    assert read_limits(modes.COPTER, {"RTL_ALT": 0})["return_altitude"] == 0


def test_a_limit_that_is_not_there_is_named_and_not_made_up():
    assert read_limits(modes.ROVER, {}) == {"vehicle": "rover"}
    assert unread_limits(modes.ROVER, {"ATC_ACCEL_MAX": 1}) == ["autopilot_speed"]


@pytest.mark.parametrize("value", [-1, 0, 1e-3, 1e9])
@pytest.mark.parametrize("table", modes.TABLES)
def test_no_value_makes_the_guard_refuse_all_the_rest(table, value):
    limits = read_limits(table, dict.fromkeys(NAMES, value))
    assert parameters().with_reported(limits).reported.keys() == limits.keys()


def test_thrust_is_a_climb_rate_only_where_the_autopilot_reads_it_so():
    cases = ((modes.COPTER, 0), (modes.COPTER, 8), (modes.PX4, 0))
    read = [read_limits(table, {"GUID_OPTIONS": bits}) for table, bits in cases]
    assert [each["thrust_is_climb_rate"] for each in read] == [True, False, False]


@pytest.mark.parametrize(
    ("values", "straight"),
    [
        ({"FS_THR_ENABLE": 1}, True),
        ({"FS_THR_ENABLE": 3}, False),
        ({"FS_GCS_ENABLE": 3}, True),
        ({"FS_THR_ENABLE": 1, "OA_TYPE": 2}, False),
        ({"FENCE_ACTION": 1, "FENCE_ENABLE": 0}, False),
        ({"FENCE_ACTION": 1, "FENCE_ENABLE": 1}, True),
    ],
)
def test_a_failsafe_that_would_fly_straight_home_is_reported(values, straight):
    assert read_limits(modes.COPTER, values)["autopilot_returns_straight"] is straight


@pytest.mark.parametrize(
    ("file", "table"),
    [
        ("ardupilot/copter_sitl_defaults.param", modes.COPTER),
        ("files/params/zilant_px4_1.16_vtol.params", modes.PX4),
        ("ardupilot/logs/g_sub_leak.param", modes.SUB),
        ("files/params/cuav_porter.parm", modes.PLANE),
    ],
)
def test_real_vehicles_have_every_parameter_that_is_looked_for(shared, file, table):
    assert not unread_limits(table, read_parameters(shared / file))
