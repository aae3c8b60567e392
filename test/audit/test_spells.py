from test.audit.logs import RTL, DataFlash, Tlog, every

RADIO = {"FS_THR_ENABLE": 1, "FS_THR_VALUE": 975}


def with_throttle(parameters):
    log = DataFlash(30, parameters)
    for t in every(0.2, 0, 30):
        log.add(t, "RCIN", 1500, 1500, 900 if 10 <= t < 20 else 1400)
    return log


def test_a_reaction_with_no_onset_is_unknown(audit):
    finding = audit(DataFlash(30, RADIO).failsafe(12, 5, RTL, 3)).only
    assert (finding["verdict"], finding["began_s"], finding["acted_s"]) == ("unknown", None, 12)


def test_a_receiver_that_drops_the_throttle_shows_the_onset(audit):
    assert audit(with_throttle(RADIO).failsafe(10.05, 5, RTL, 3)).verdicts == [
        ("rc_loss", "on_time")
    ]
    assert audit(with_throttle(RADIO)).verdicts == [("rc_loss", "missed")]
    assert audit(with_throttle(RADIO | {"FS_THR_ENABLE": 0})).verdicts == []


def test_a_subs_silent_joystick_dates_its_failsafe(audit):
    log = Tlog(20, {"FS_PILOT_INPUT": 2, "FS_PILOT_TIMEOUT": 3}, {0: 19, 13.2: None}, 12)
    for t in every(0.5, 0, 10):
        log.add(t, "manual_control", 1, 0, 0, 500, 0, 0, source=(255, 190))
    result = audit(log.text(13.02, "Lost manual control"))
    assert (result.verdicts, result.only["expected_s"]) == ([("rc_loss", "on_time")], 13)


def test_a_leak_that_does_not_surface_the_sub_is_missed(audit):
    log = DataFlash(60, {"FS_LEAK_ENABLE": 2}, "Sub", 19).failsafe(10, 27)
    log.add(10, "MSG", "Leak Detected").add(30, "MSG", "Leak Detected")
    assert audit(log).verdicts == [("leak", "missed")]
