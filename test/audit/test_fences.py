import numpy as np
import pytest

from test.audit.logs import RTL, DataFlash

CIRCLE = {"FENCE_ENABLE": 1, "FENCE_TYPE": 3, "FENCE_ACTION": 1, "FENCE_RADIUS": 101}
FIELD = "zones: [{name: field, kind: inclusion, circle: {center: [0, 0], radius: %s}, ceiling: 50}]"


def eastward(t):
    return 5.0 * t, 0.0, 20.0


@pytest.mark.parametrize(
    ("acted", "verdict"), [(18, "early"), (20.3, "on_time"), (23, "late"), (None, "missed")]
)
def test_a_breach_falls_due_where_the_track_crosses(audit, acted, verdict):
    log = DataFlash(30, CIRCLE).fly(eastward)
    finding = audit(log.failsafe(acted, 9, RTL, 10) if acted else log).only
    assert (finding["cause"], finding["verdict"]) == ("fence", verdict)
    assert finding["began_s"] == pytest.approx(20.2, abs=0.01)


def test_the_default_circle_of_a_fence_that_is_off_is_no_breach(audit):
    log = DataFlash(30, CIRCLE | {"FENCE_ENABLE": 0}).fly(eastward)
    assert audit(log).verdicts == []
    assert audit(log.add(5, "EV", 41)).verdicts == [("fence", "missed")]


def test_a_sub_never_acts_on_a_breach(audit):
    finding = audit(DataFlash(30, CIRCLE, "Sub").fly(eastward)).only
    assert finding["verdict"] == "disabled"
    assert "ArduSub" in finding["explanation"]


def test_a_breach_soon_after_a_recovery_is_ignored_by_design(audit):
    log = DataFlash(30, CIRCLE).fly(lambda t: (110.0 * (10 <= t < 12 or 15 <= t < 17), 0.0, 20.0))
    result = audit(log.failsafe(10, 9, RTL, 10))
    assert result.verdicts == [("fence", "on_time"), ("fence", "disabled")]


def test_the_track_is_checked_against_a_given_fence(audit, write):
    log = DataFlash(30, {"FENCE_ENABLE": 0}).fly(eastward)
    assert audit(log, "--fence", write("wide.yaml", FIELD % 200)).status == 0
    result = audit(log, "--fence", write("tight.yaml", FIELD % 120))
    (breach,) = result["breaches"]
    assert (result.status, result.verdicts) == (1, [("fence", "disabled")])
    assert breach["zone"] == "field"
    assert (breach["began_s"], breach["depth_m"]) == pytest.approx((24, 30), abs=0.05)


def test_a_given_fence_that_is_the_autopilots_own_is_reported_once(audit, write):
    log = DataFlash(30, CIRCLE).fly(eastward).failsafe(20.3, 9, RTL, 10)
    result = audit(log, "--fence", write("same.yaml", FIELD % 101))
    assert (result.status, result.verdicts) == (1, [("fence", "on_time")])


def test_a_fence_that_could_not_be_checked_is_not_passed(audit, write):
    no_track = audit(DataFlash(30, {}), "--fence", write("field.yaml", FIELD % 200))
    above_ground = write("agl.yaml", FIELD.replace("50}", "50, datum: agl}") % 200)
    no_ground = audit(DataFlash(30, {}).fly(eastward), "--fence", above_ground)
    assert no_track.verdicts == no_ground.verdicts == [("fence", "unknown")]


def test_the_report_draws_the_track_and_keeps_names_as_text(run, write, tmp_path):
    log = DataFlash(30, CIRCLE).fly(eastward).port([1, 2]).battery(lambda t: 12).save(tmp_path)
    fence = write("field.yaml", FIELD.replace("field", "'<b>x'") % 120)
    assert run("audit", log, "--fence", fence, "--report", tmp_path / "a.html").exit_code == 1
    page = (tmp_path / "a.html").read_text()
    assert "<svg" in page
    assert "missed" in page
    assert "<b>x" not in page


def test_only_a_take_off_and_a_landing_may_pass_through_a_floor(audit, write):
    def place(t):
        return 0.0, 0.0, float(np.interp(t, [0, 5, 10, 12, 14, 25, 30], [0, 20, 20, 4, 20, 20, 0]))

    log = DataFlash(32, {}).fly(place).add(31, "EV", 11)
    result = audit(log, "--fence", write("f.yaml", FIELD.replace("50}", "50, floor: 10}") % 99))
    assert [(each["began_s"], each["depth_m"]) for each in result["breaches"]] == [(11.25, 6)]


def test_a_log_with_no_arming_is_still_checked(audit, write):
    log = DataFlash(30, {"LOG_DISARMED": 1}).fly(eastward)
    log.records = [each for each in log.records if each[0] != "EV"]
    assert audit(log, "--fence", write("f.yaml", FIELD % 120))["breaches"]


def test_a_fence_with_no_active_zone_is_not_said_to_have_been_kept(run, write, tmp_path):
    log = DataFlash(30, {}).fly(eastward).add(1, "GPS", 3, 0, 2400, 584)
    log.formats["GPS"] = "QBIHf", "TimeUS,Status,GMS,GWk,Alt"
    fence = write("f.yaml", FIELD.replace("50}", "50, active_until: 2001-01-01}") % 120)
    result = run("audit", log.save(tmp_path), "--fence", fence)
    assert "No zone of the fence was active" in result.output
