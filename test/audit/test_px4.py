import struct

import pytest

from test.audit.logs import HOME, Tlog, ULog, every

POSITION, HOLD, RETURN = 2, 4, 5


@pytest.mark.parametrize(("acted", "verdict"), [(10.55, "on_time"), (13, "late")])
def test_a_radio_loss_counts_from_the_last_frame(audit, acted, verdict):
    log = ULog(20, {"NAV_RCL_ACT": 2, "COM_RC_LOSS_T": 0.5}, {0: POSITION, acted: HOLD, 18: RETURN})
    for t in every(0.5, 0, 20):
        last = log.stamp(min(t, 10))
        log.add(t, "input_rc", timestamp_last_signal=last, rc_lost=int(t > 10), rc_failsafe=0)
    finding = audit(log.flag("manual_control_signal_lost", acted)).only
    assert (finding["expected_s"], finding["acted_s"], finding["verdict"]) == (10.5, acted, verdict)


@pytest.mark.parametrize(
    ("action", "states", "verdict"),
    [(2, {0: POSITION, 20.7: HOLD}, "on_time"), (2, None, "missed"), (0, None, "disabled")],
)
def test_a_link_loss_counts_from_the_last_report_of_a_heartbeat(audit, action, states, verdict):
    log = ULog(40, {"NAV_DLL_ACT": action, "COM_DL_LOSS_T": 10}, states)
    for t in every(1, 0, 40):
        log.add(t, "telemetry_status", heartbeat_type_gcs=int(t <= 10))
    assert audit(log.flag("gcs_connection_lost", 20.7)).verdicts == [("gcs_loss", verdict)]


def test_a_low_battery_warns_and_a_critical_one_returns(audit):
    limits = {"COM_LOW_BAT_ACT": 3, "BAT_LOW_THR": 0.155, "BAT_CRIT_THR": 0.075}
    log = ULog(25, limits, {0: POSITION, 23.05: HOLD})
    for t in every(0.2, 0, 25):
        left = 0.305 - t / 100
        state = {"remaining": left, "warning": (left < 0.155) + (left < 0.075), "connected": 1}
        log.add(t, "battery_status", voltage_v=15.0, discharged_mah=0.0, **state)
    result = audit(log)
    assert result.verdicts == [("battery", "on_time")] * 2
    assert [each["action"] for each in result["findings"]] == ["warning", "AUTO.LOITER"]


def test_the_distance_limit_is_checked_against_the_track(audit):
    log = ULog(30, {"GF_ACTION": 3, "GF_MAX_HOR_DIST": 100}, {0: POSITION, 20.2: HOLD})
    log.add(0, "home_position", lat=HOME.lat, lon=HOME.lon, alt=584.0)
    for t in every(0.2, 0, 30):
        lat, lon = HOME.to_globe(0.0, 5.0 * t)
        log.add(t, "vehicle_global_position", lat=lat, lon=lon, alt=600.0)
    finding = audit(log.flag("geofence_breached", 20.2)).only
    assert (finding["verdict"], finding["began_s"]) == ("on_time", pytest.approx(20, abs=0.01))


def test_telemetry_carries_whole_numbers_as_their_bytes(audit):
    log = Tlog(40, {}, {0: 3 << 16, 22: 4 << 16 | 5 << 24}, autopilot=12).beats(every(1, 0, 10))
    for name, value in ((b"NAV_DLL_ACT", 2), (b"COM_DL_LOSS_T", 10)):
        log.add(0, "param_value", name, *struct.unpack("<f", struct.pack("<i", value)), 6, 2, 0)
    finding = audit(log).only
    assert (finding["expected_s"], finding["verdict"]) == (20, "on_time")
