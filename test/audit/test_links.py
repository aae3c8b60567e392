import pytest

from geofence_guard.autopilot.modes import COPTER
from test.audit.logs import GUIDED, LINK_FAILSAFE, LOITER, RTL, DataFlash, Tlog, every

BEATS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9.1, 10, 16.4, 17.4, 18.4]
STOPS_AT_10 = every(1, 0, 10)


def times(finding):
    return finding["began_s"], finding["expected_s"], finding["acted_s"]


def test_a_return_two_tenths_after_the_timeout_is_on_time(audit, run, tmp_path):
    log = Tlog(19, modes={0: GUIDED, 15.2: RTL}).beats(BEATS)
    result = audit(log)
    assert times(result.only) == (10.0, 15.0, 15.2)
    assert (result.only["verdict"], result.only["late_by_s"], result.status) == ("on_time", 0.2, 0)
    assert result["largest_harmless_gap_s"] == 1.1
    text = run("audit", log.save(tmp_path)).output
    assert "+0.20 s" in text
    assert "harmless gap in the ground link: 1.1 s" in text


@pytest.mark.parametrize("suffix", [".bin", ".log"])
def test_the_onboard_log_of_that_flight_says_the_same(audit, tmp_path, suffix):
    log = DataFlash(19, LINK_FAILSAFE).port(BEATS, phase=0.5).failsafe(15.2, 8, RTL, 5)
    result = audit(log.save(tmp_path, suffix))
    assert times(result.only) == (10.0, 15.0, 15.2)
    assert (result.only["verdict"], result["largest_harmless_gap_s"]) == ("on_time", 1.1)


@pytest.mark.parametrize(
    ("acted", "verdict"),
    [(12, "early"), (14.4, "early"), (14.6, "on_time"), (15.49, "on_time"), (15.6, "late")],
)
def test_the_verdict_follows_the_tolerance(audit, acted, verdict):
    log = Tlog(30, modes={0: GUIDED, acted: RTL}).beats(STOPS_AT_10)
    assert audit(log).verdicts == [("gcs_loss", verdict)]
    assert audit(log, "--tolerance", 4).verdicts == [("gcs_loss", "on_time")]


def test_a_failsafe_in_a_gap_shorter_than_the_timeout_is_early(audit):
    log = Tlog(20, modes={0: GUIDED, 13: RTL}).beats([*STOPS_AT_10, *every(1, 14, 20)])
    assert audit(log).verdicts == []
    result = audit(log.text(13, "GCS Failsafe"))
    assert (result.verdicts, result["largest_harmless_gap_s"]) == ([("gcs_loss", "early")], 1.0)


@pytest.mark.parametrize("mode", COPTER.modes, ids=lambda mode: mode.name)
def test_no_reaction_to_a_link_that_never_returns_is_missed_in_every_mode(audit, mode):
    log = Tlog(60, LINK_FAILSAFE | {"FS_OPTIONS": 16}, {0: mode.number}).beats(STOPS_AT_10)
    result = audit(log)
    assert (times(result.only), result.only["verdict"]) == ((10.0, 15.0, None), "missed")
    assert result.status == 1


def test_an_alarm_without_its_action_is_missed(audit):
    log = DataFlash(30, LINK_FAILSAFE).port(STOPS_AT_10).failsafe(15.1, 8)
    assert audit(log).verdicts == [("gcs_loss", "missed")]
    assert audit(log.mode(18, RTL, 5)).only["late_by_s"] == 3.0


def test_a_return_that_someone_asked_for_is_no_reaction(audit):
    onboard = DataFlash(30, LINK_FAILSAFE).port(STOPS_AT_10).mode(15.1, RTL, 1)
    ground = Tlog(30, modes={0: GUIDED, 15.1: RTL}).beats(STOPS_AT_10)
    ground.add(15.05, "set_mode", 1, 1, RTL, source=(1, 191))
    assert audit(onboard).verdicts == audit(ground).verdicts == [("gcs_loss", "missed")]


def test_carrying_on_by_option_names_the_option(audit):
    log = DataFlash(30, LINK_FAILSAFE | {"FS_OPTIONS": 16}, mode=LOITER).port(STOPS_AT_10)
    finding = audit(log.failsafe(15.1, 8)).only
    assert finding["verdict"] == "disabled"
    assert "FS_OPTIONS=16" in finding["parameters"]


def test_an_alarm_during_a_return_needs_no_new_mode(audit):
    log = DataFlash(30, LINK_FAILSAFE, mode=RTL).port(STOPS_AT_10).failsafe(15.1, 8)
    assert audit(log).verdicts == [("gcs_loss", "on_time")]


@pytest.mark.parametrize("kind", [18, 6])
def test_the_sender_that_masks_a_loss_is_named(audit, kind):
    log = Tlog(30).beats(STOPS_AT_10).beats(every(1, 0.5, 29.5), (255, 191), kind)
    finding = audit(log).only
    assert (finding["verdict"], times(finding)) == ("masked", (10.0, 15.0, None))
    assert finding["masked_by"][0].startswith("system 255, component 191")


def test_a_companion_under_its_own_id_masks_nothing(audit):
    log = Tlog(30).beats(STOPS_AT_10).beats(every(1, 0, 30), (1, 191), 18)
    assert audit(log).verdicts == [("gcs_loss", "missed")]


def test_a_companion_that_stops_is_no_lost_link(audit):
    log = Tlog(30).beats(every(1, 0, 30)).beats(STOPS_AT_10, (255, 191), 18)
    assert audit(log).verdicts == []


def test_a_ground_station_under_another_id_is_never_seen_and_not_healthy(audit):
    result = audit(Tlog(30).beats(every(1, 0, 30), (254, 190)))
    assert (result.status, result.only["verdict"]) == (1, "disabled")
    assert "never seen" in result.only["explanation"]
    assert "system 254" in result.only["explanation"]
    expected = Tlog(30, LINK_FAILSAFE | {"SYSID_MYGCS": 254}).beats(every(1, 0, 30), (254, 190))
    assert audit(expected).status == 0
    assert "never seen" in audit(DataFlash(30, LINK_FAILSAFE).port([])).only["explanation"]


def test_joystick_messages_keep_the_link_alive(audit):
    log = Tlog(20).beats(STOPS_AT_10)
    for t in every(0.5, 0, 20):
        log.add(t, "manual_control", 1, 0, 0, 500, 0, 0, source=(255, 190))
    assert audit(log).verdicts == []


def test_a_loss_while_disarmed_or_just_before_the_end_is_nothing(audit):
    assert audit(Tlog(30, modes={0: GUIDED, 12: None}).beats(STOPS_AT_10)).verdicts == []
    assert audit(Tlog(15).beats(STOPS_AT_10)).verdicts == []


def test_a_recorder_that_hears_nothing_cannot_say_when_the_action_came(audit):
    log = Tlog(40, modes={0: GUIDED, 30: RTL}, mute=(10, 30)).beats(every(1, 0, 40))
    assert audit(log).verdicts == [("gcs_loss", "unknown")]
    assert audit(Tlog(40, mute=(10, 50)).beats(every(1, 0, 40))).verdicts == [
        ("gcs_loss", "unknown")
    ]


def test_without_parameters_the_verdict_is_unknown_until_they_are_given(audit, write):
    log = Tlog(30, {}, {0: GUIDED, 15.2: RTL}).beats(STOPS_AT_10)
    assert (audit(log).only["verdict"], times(audit(log).only)) == ("unknown", (10.0, None, 15.2))
    given = write("copter.param", "FS_GCS_ENABLE,1\nFS_GCS_TIMEOUT,3\n")
    assert audit(log, "--params", given).only["late_by_s"] == 2.2


def test_a_parameter_counts_from_when_it_was_changed(audit):
    log = DataFlash(60, LINK_FAILSAFE).port([*STOPS_AT_10, *every(1, 20, 40)])
    log.failsafe(15.1, 8, RTL, 5).mode(25, GUIDED, 2).add(30, "PARM", "FS_GCS_ENABLE", 0)
    assert audit(log).verdicts == [("gcs_loss", "on_time"), ("gcs_loss", "disabled")]


def test_older_firmware_shows_a_loss_only_as_a_stalled_count(audit):
    log = DataFlash(30, LINK_FAILSAFE).port(every(1, 0.2, 10.2))
    log.formats["MAV"] = ("QBH", "TimeUS,chan,rxp")
    assert audit(log).verdicts == [("gcs_loss", "missed")]
    assert audit(log.failsafe(15.3, 8, RTL, 5)).verdicts == [("gcs_loss", "on_time")]


@pytest.mark.parametrize(
    ("kind", "parameters", "modes"),
    [
        (12, {"FS_GCS_ENABLE": 2, "FS_GCS_TIMEOUT": 5}, {0: 19, 15.2: None}),
        (12, {"FS_GCS_ENABLE": 3, "FS_GCS_TIMEOUT": 5}, {0: 19, 15.2: 2}),
        (10, LINK_FAILSAFE | {"FS_TIMEOUT": 1.5, "FS_ACTION": 2}, {0: 15, 16.6: 4}),
        (1, {"FS_GCS_ENABL": 1, "FS_LONG_TIMEOUT": 8}, {0: 5, 18.1: 11}),
    ],
    ids=["sub disarms", "sub holds depth", "rover", "plane"],
)
def test_each_vehicle_is_held_to_its_own_parameters(audit, kind, parameters, modes):
    log = Tlog(30, parameters, modes, kind).beats(STOPS_AT_10)
    assert audit(log).verdicts == [("gcs_loss", "on_time")]


def test_a_log_of_a_sped_up_simulation_is_timed_by_the_vehicle(audit):
    log = Tlog(30, modes={0: GUIDED, 15.2: RTL}).beats(STOPS_AT_10)
    for t in every(1, 0, 30):
        log.add(t, "global_position_int", round(t * 1000), 1, 1, 0, 0, 0, 0, 0, 0)
    log.frames = [(t / 5, frame) for t, frame in log.frames]
    assert times(audit(log).only) == pytest.approx((10, 15, 15.2), abs=0.01)


def test_one_vehicle_is_picked_from_several(audit):
    log = Tlog(30).beats(STOPS_AT_10)
    for t in every(1, 0.1, 30):
        log.add(t, "heartbeat", 2, 3, 1, GUIDED, 3, 3, source=(2, 1))
    assert "--system for 2" in audit(log)["notes"][0]
    assert (audit(log).status, audit(log, "--system", 2).status) == (1, 0)
