import random

import pytest

from test.audit.logs import LAND, RTL, DataFlash

LOW = {"BATT_LOW_VOLT": 10.8, "BATT_LOW_TIMER": 10, "BATT_FS_LOW_ACT": 2}
BOTH = LOW | {"BATT_CRT_VOLT": 10.2, "BATT_FS_CRT_ACT": 1}


def falls_at_20(t):
    return 12.0 if t < 20 else 10.6


@pytest.mark.parametrize(
    ("acted", "verdict"), [(25, "early"), (30.1, "on_time"), (33, "late"), (None, "missed")]
)
def test_a_low_voltage_falls_due_after_its_timer(audit, acted, verdict):
    log = DataFlash(60, LOW).battery(falls_at_20)
    finding = audit(log.failsafe(acted, 6, RTL, 4) if acted else log).only
    assert (finding["began_s"], finding["expected_s"], finding["verdict"]) == (20, 30, verdict)


def test_a_sag_shorter_than_the_timer_is_nothing(audit):
    assert audit(DataFlash(60, LOW).battery(lambda t: 10 if 20 < t < 29 else 12)).verdicts == []


def test_an_onset_is_known_only_to_the_sampling(audit):
    log = DataFlash(60, LOW).battery(falls_at_20, period=2).failsafe(28.2, 6, RTL, 4)
    assert audit(log).verdicts == [("battery", "on_time")]
    sparse = DataFlash(60, LOW).battery(falls_at_20, period=10).failsafe(23, 6, RTL, 4)
    assert audit(sparse).verdicts == [("battery", "unknown")]


def test_noise_at_the_limit_is_not_called_a_miss(audit):
    noise = random.Random(1)
    log = DataFlash(200, LOW).battery(lambda t: 10.72 + noise.uniform(-0.07, 0.07))
    assert audit(log).verdicts == []


def test_each_level_fires_once(audit):
    log = DataFlash(90, BOTH).battery(
        lambda t: 12 if t < 20 or 35 < t < 38 else 10.6 if t < 60 else 10
    )
    log.failsafe(30.1, 6, RTL, 4).failsafe(70.1, 6, LAND, 4)
    assert audit(log).verdicts == [("battery", "on_time")] * 2


def test_a_fall_past_both_levels_is_only_critical(audit):
    log = DataFlash(60, BOTH).battery(lambda t: 12 if t < 20 else 10).failsafe(30.1, 6, LAND, 4)
    assert "critical" in audit(log).only["explanation"]


def test_a_level_with_no_action_is_disabled(audit):
    log = DataFlash(60, LOW | {"BATT_FS_LOW_ACT": 0}).battery(falls_at_20).failsafe(30.1, 6)
    finding = audit(log).only
    assert (finding["verdict"], finding["parameters"][0]) == ("disabled", "BATT_FS_LOW_ACT=0")


def test_a_capacity_limit_is_due_at_once_and_on_any_pack(audit):
    limits = {"BATT2_CAPACITY": 3000, "BATT2_LOW_MAH": 1000, "BATT2_FS_LOW_ACT": 2}
    log = DataFlash(60, limits).battery(lambda t: 12, lambda t: 50 * t, pack=1)
    finding = audit(log.failsafe(40.1, 6, RTL, 4)).only
    assert (finding["expected_s"], finding["verdict"]) == (40.2, "on_time")


@pytest.mark.parametrize("setting", [{"BATT_FS_VOLTSRC": 1}, {"BATT_LOW_TIMER": 0}])
def test_a_voltage_that_the_autopilot_does_not_watch_is_nothing(audit, setting):
    assert audit(DataFlash(60, LOW | setting).battery(falls_at_20)).verdicts == []


def test_a_return_under_way_does_not_stand_in_for_a_landing(audit):
    log = DataFlash(60, BOTH, mode=RTL).battery(lambda t: 12 if t < 20 else 10).failsafe(30.1, 6)
    assert audit(log).verdicts == [("battery", "missed")]
