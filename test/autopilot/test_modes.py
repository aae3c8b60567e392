"""One contract for every mode table."""

import itertools

import pytest
from pymavlink import mavutil

from geofence_guard.autopilot import modes
from geofence_guard.autopilot.orders import DISARM, choices
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.state import Control, Link, VehicleKind, VehicleState

TABLES = (*modes.TABLES, modes.BOAT, modes.HOVERING_PLANE)
every_table = pytest.mark.parametrize(
    "table", TABLES, ids=lambda each: f"{each.firmware.name}-{each.kind.value}"
)


def situations(table):
    for mode, rc, position_ok in itertools.product(table.modes, Link, (True, False)):
        state = VehicleState(table.kind, mode=mode.name, control=mode.control, rc=rc)
        for action in Action:
            yield Order(1, action), state._replace(position_ok=position_ok)


@every_table
def test_each_mode_is_found_by_name_by_number_and_as_mavros_spells_a_number(table):
    for mode in table.modes:
        assert {table.find(key) for key in (*mode[:2], f"CMODE({mode.number})")} == {mode}
    assert table.find("MODE(0x51)").control is table.find(999).control is Control.UNKNOWN


@every_table
def test_each_response_is_a_mode_that_does_that(table):
    fitting = {
        Action.HOLD: (Control.HOLD, Control.PILOT, Control.SETPOINTS),
        Action.RETURN: (Control.RETURN,),
        Action.LAND: (Control.LAND,),
        Action.SURFACE: (Control.LAND,),
    }
    assert table.find(table.setpoint_mode).control is Control.SETPOINTS
    assert table.needs_position <= {each.name for each in table.modes}
    for action, names in table.responses.items():
        assert all(table.find(name).control in fitting[action] for name in names)


@every_table
def test_every_order_has_a_mode_in_every_situation_and_none_that_is_unsafe(table):
    for order, state in situations(table):
        tried = [each for each in choices(table, order, state) if each is not DISARM]
        assert tried
        for mode in (each for each in tried if each.name != state.mode):
            assert mode in table.modes
            assert state.position_ok or mode.control is not Control.RETURN
            unmanned = mode.control is Control.PILOT and state.rc is not Link.UP
            assert not unmanned or table.kind is VehicleKind.SUB


@pytest.mark.parametrize("vehicle_type", [1, 2, 10, 12])
def test_ardupilots_numbers_agree_with_pymavlink(vehicle_type):
    theirs = mavutil.mode_mapping_byname(vehicle_type)
    ours = {each.name: each.number for each in modes.identify(3, vehicle_type).modes}
    shared = ours.keys() & theirs.keys()
    assert len(shared) >= 9
    assert all(ours[name] == theirs[name] for name in shared)


def test_px4s_numbers_agree_with_pymavlink():
    ours = {each.name.removeprefix("AUTO."): each.number for each in modes.PX4.modes}
    shared = ours.keys() & mavutil.px4_map.keys()
    assert len(shared) >= 12
    for name in shared:
        _, main, sub = mavutil.px4_map[name]
        assert ours[name] == main << 16 | sub << 24


def test_an_autopilot_or_a_vehicle_with_no_table_is_not_given_anothers():
    assert modes.identify(0, 2) is modes.identify(3, 7) is None
