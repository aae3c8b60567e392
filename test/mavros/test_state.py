"""Links, modes and health, as MAVROS really gives them."""

import math

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from geofence_guard.autopilot.modes import PX4, SUB
from geofence_guard.guard.mavros_listener import MavrosListener
from geofence_guard.wiring import topics
from geofence_guard.world.reports import LeakReport
from geofence_guard.world.state import Control, Heartbeat, Link, Phase, VehicleKind
from test.mavros.peer import Peer, heartbeat
from test.mavros.rig import Rig, connected


def streams_asked(rig):
    return [call[1] for call in rig.peer.calls if call[0] == "stream"]


def test_streams_are_asked_for_once_and_then_left_alone():
    rig = connected().run(20)
    assert sorted(streams_asked(rig)) == [0, 1, 24, 30, 32, 33, 49, 65, 147, 242, 245]
    assert rig.last(topics.BATTERY) == (0.8, 12.0, "id0")


@pytest.mark.parametrize(
    "rates", [{0: 1.0}, {0: 4.0, 1: 4.0, 32: 2.0}], ids=["a reboot", "a ground station's request"]
)
def test_streams_are_asked_for_again_after(rates):
    rig = connected().run(10)
    rig.peer.rates = rates
    assert rig.run(4.5).peer.rates[32] == 10
    assert rig.state.position_ok


def test_a_stream_that_someone_made_faster_is_not_slowed():
    peer = Peer()
    peer.rates[32] = 20.0
    assert connected(peer).run(8).peer.rates[32] == 20


def test_starting_in_flight_never_shows_a_connected_vehicle_without_its_position():
    states = connected().heard[topics.VEHICLE]
    assert not states[0].connected
    assert states[-1].connected
    assert all(each.position_ok for each in states if each.connected)


def test_starting_amid_running_streams_never_shows_a_connected_vehicle_without_its_rc():
    rig = Rig()
    rig.peer.rates |= {32: 10.0, 33: 10.0}
    states = rig.run(1).heard[topics.VEHICLE]
    assert {each.rc for each in states if each.connected} == {Link.UP}


def test_a_silent_link_is_a_fault_before_the_position_can_look_lost():
    rig = connected()
    rig.heard.clear()
    rig.peer.silent = True
    assert not rig.run(0.8).state.connected
    assert all(each.position_ok for each in rig.run(3).heard[topics.VEHICLE] if each.connected)
    assert len(rig.said("autopilot_lost")) == 1
    assert list(rig.problems) == ["link_lost"]


def test_streams_that_slow_fourfold_during_a_parameter_download_are_no_fault():
    rig = connected()
    rig.heard.clear()
    slowed = {each: rate / 4 for each, rate in rig.peer.rates.items()}
    rig.run(5, lambda: rig.peer.rates.update(slowed))
    assert all(each.connected and each.position_ok for each in rig.heard[topics.VEHICLE])


def test_a_hiccup_ends_only_with_a_new_position_and_does_not_alarm_the_pilot():
    rig = connected()
    rig.peer.silent = True
    rig.run(0.8).deliver("state", connected=True, armed=True, mode="GUIDED")
    assert not rig.run(0.1).state.connected
    rig.peer.silent = False
    assert rig.run(3).state.connected
    assert not rig.said("autopilot_lost")


def test_a_lost_link_or_a_restart_is_never_a_disarm():
    rig = connected()
    rig.heard.clear()
    rig.peer.silent = True
    rig.run(10).deliver("state", connected=False, armed=False, mode="")
    rig.run(1).deliver("state", connected=True, armed=True, mode="CMODE(4)")
    rig.peer.silent = False
    rig.run(1)
    assert {(each.armed, each.mode) for each in rig.heard[topics.VEHICLE]} == {(True, "GUIDED")}
    assert rig.state.connected


def test_an_old_latched_state_is_not_taken_for_a_live_link():
    rig = Rig()
    rig.peer.silent = True
    rig.deliver("state", 8.0, connected=True, armed=False, mode="LOITER")
    assert not any(each.connected for each in rig.run(1).heard[topics.VEHICLE])


def test_a_mode_that_mavros_cannot_name_is_known_by_its_number():
    peer = Peer(vehicle_type=4)
    peer.mode, peer.knows_modes = "SMART_RTL", False
    state = connected(peer).state
    assert (state.mode, state.control) == ("SMART_RTL", Control.RETURN)


@pytest.mark.parametrize(
    ("mode", "kind", "control"),
    [
        ("OFFBOARD", VehicleKind.COPTER, Control.SETPOINTS),
        ("SURFACE", VehicleKind.SUB, Control.LAND),
        ("FBWA", VehicleKind.PLANE, Control.PILOT),
        ("CMODE(99)", VehicleKind.COPTER, Control.UNKNOWN),
    ],
)
def test_in_a_bag_without_raw_frames_the_mode_names_the_autopilot(mode, kind, control):
    rig = Rig(component=MavrosListener)
    rig.peer.silent = True
    rig.deliver("state", connected=True, mode=mode)
    assert (rig.run(0.1).state.kind, rig.state.control) == (kind, control)


@pytest.mark.parametrize(
    ("armed", "landed_state", "phase"),
    [
        (False, 2, Phase.GROUND),
        (True, 1, Phase.GROUND),
        (True, 3, Phase.TAKEOFF),
        (True, 2, Phase.UNDER_WAY),
        (True, 4, Phase.LANDING),
    ],
)
def test_the_phase_follows_the_landed_state(armed, landed_state, phase):
    peer = Peer()
    peer.armed, peer.landed_state = armed, landed_state
    assert connected(peer).state.phase is phase


@pytest.mark.parametrize(
    ("peer", "status", "phase"),
    [
        (Peer(), 3, Phase.GROUND),
        (Peer(), 4, Phase.UNDER_WAY),
        (Peer(), 5, Phase.UNKNOWN),
        (Peer(PX4), 4, Phase.UNKNOWN),
        (Peer(SUB, 12), 5, Phase.UNDER_WAY),
    ],
)
def test_without_a_landed_state_the_phase_is_told_by_the_heartbeat_or_unknown(peer, status, phase):
    peer.system_status = status
    state = Rig(peer, MavrosListener).run(1).state
    assert (state.phase, state.own_failsafe) == (phase, status == 5)


def test_every_sender_but_the_autopilot_is_passed_on_with_its_type():
    peer = Peer()
    peer.senders = [(255, 190, 6), (255, 191, 18), (1, 100, 0)]
    rig = connected(peer)
    rig.deliver("/uas1/mavlink_source", **heartbeat(254, 1, 6) | {"framing_status": 2})
    assert set(rig.run(0.1).heard[topics.HEARTBEAT]) == {Heartbeat(*each) for each in peer.senders}


def test_lost_rc_is_seen_although_its_channels_repeat():
    rig = connected()
    assert (rig.state.rc, rig.state.rc_channels[0]) == (Link.UP, 1500)
    rig.peer.rc = False
    assert (rig.run(0.5).state.rc, rig.state.rc_channels) == (Link.LOST, ())


def test_rc_that_was_never_there_is_not_lost():
    peer = Peer()
    peer.rc = False
    assert connected(peer).state.rc is Link.NEVER_HEARD


def test_rc_is_not_called_live_when_the_autopilot_would_never_call_it_lost():
    rig = connected()
    rig.peer.set_parameter("FS_THR_ENABLE", 0)
    assert rig.run(0.5).state.rc is Link.NEVER_HEARD


def test_an_unknown_battery_level_is_not_an_empty_battery_and_packs_stay_apart():
    rig = connected()
    rig.deliver("battery", percentage=-0.01, voltage=15.0, location="id1")
    rig.advance(rig.now)
    assert math.isnan(rig.last(topics.BATTERY).level)
    assert rig.last(topics.BATTERY).pack == "id1"


def test_ardusubs_alarm_begins_with_its_text_and_ends_with_its_status():
    rig = connected(Peer(SUB, 12))
    rig.peer.system_status = 5
    assert not rig.run(1).state.own_leak_alarm, "every failsafe has the same status"
    rig.peer.system_status = 4
    rig.peer.send("statustext/recv", text="Leak Detected")
    assert rig.run(0.5).state.own_leak_alarm, "the text can come before the status"
    rig.peer.system_status = 5
    assert rig.run(10).state.own_leak_alarm
    rig.peer.system_status = 4
    assert not rig.run(0.5).state.own_leak_alarm


def test_a_debounced_leak_reaches_ardusub_as_a_valid_frame_that_is_no_heartbeat():
    rig = connected(Peer(SUB, 12))
    rig.run(1, lambda: rig.publish(topics.LEAK_STATUS, LeakReport(noisy=("bow",))))
    assert not rig.sent["mavlink_sink"]
    rig.run(1, lambda: rig.publish(topics.LEAK_STATUS, LeakReport(leaking=("bow",))))

    sent, _ = rig.sent["mavlink_sink"]
    header = [sent.magic, sent.len, 0, 0, sent.seq, sent.sysid, sent.compid, sent.msgid, 0, 0]
    payload = b"".join(word.to_bytes(8, "little") for word in sent.payload64)
    wire = bytes(header) + payload + sent.checksum.to_bytes(2, "little")
    (status,) = mavlink.MAVLink(None).parse_buffer(wire)
    water = (status.onboard_control_sensors_enabled, status.onboard_control_sensors_health)
    assert (status.get_srcSystem(), *water) == (1, 0x20000000, 0)


def test_a_copter_is_told_of_no_leak():
    rig = connected()
    rig.run(1, lambda: rig.publish(topics.LEAK_STATUS, LeakReport(leaking=("bow",))))
    assert not rig.sent["mavlink_sink"]
