"""Logs of ArduPilot's simulator with the truth, and public logs of real flights."""

import json

import pytest

EXPECTED = {
    "a_gcs_loss": [("gcs_loss", "on_time")],
    "b_gcs_loss_disabled": [("gcs_loss", "disabled")],
    "c_gcs_loss_masked": [("gcs_loss", "masked"), ("gcs_loss", "on_time")],
    "d_fence_rtl_crosses_exclusion": [("fence", "on_time")] * 2,
    "d2_fence_rtl_dijkstra": [("fence", "on_time")],
    "e_battery": [("battery", "on_time")] * 2,
    "f_rc_loss": [("rc_loss", "unknown")],
    "g_sub_leak": [("leak", "unknown")] * 2,
}


@pytest.fixture
def logs(shared):
    return shared / "ardupilot" / "logs"


@pytest.mark.parametrize("suffix", [".bin", ".tlog"])
@pytest.mark.parametrize("name", EXPECTED)
def test_each_simulated_failsafe_agrees_with_the_truth(audit, logs, name, suffix):
    truth = json.loads((logs / "truth.json").read_text())["logs"][name]
    result = audit(logs / f"{name}{suffix}")
    assert result.verdicts == EXPECTED[name]
    raised = [e["boot_s"] for e in truth["autopilot_dataflash"] if e.get("ECode") in (1, 4)]
    acted = [each["acted_s"] for each in result["findings"] if each["acted_s"]]
    assert acted == pytest.approx(raised, abs=0.1)
    onsets = [each["boot_s"] for each in truth["injected"]]
    for finding in result["findings"]:
        if finding["cause"] == "battery":
            assert any(0 <= finding["began_s"] - onset < 0.55 for onset in onsets)
        elif finding["cause"] == "gcs_loss":
            assert any(abs(finding["began_s"] - onset) < 0.06 for onset in onsets)


def test_every_leak_pulse_that_the_sub_saw_is_listed(audit, logs):
    assert audit(logs / "g2_sub_leak_pulse_sweep.bin").verdicts == [("leak", "unknown")] * 21


@pytest.mark.parametrize(
    ("suffix", "masker"),
    [(".bin", "port 1"), (".tlog", "component 191"), (".companion.tlog", "component 191")],
)
def test_each_log_names_as_much_of_the_masking_sender_as_it_shows(audit, logs, suffix, masker):
    result = audit(logs / f"c_gcs_loss_masked{suffix}", "--params", logs / "a_gcs_loss.param")
    assert masker in result["findings"][0]["masked_by"][0]
    assert result.verdicts == EXPECTED["c_gcs_loss_masked"]


def test_given_parameters_win_over_the_logs(audit, logs):
    result = audit(logs / "b_gcs_loss_disabled.bin", "--params", logs / "a_gcs_loss.param")
    assert result.verdicts == [("gcs_loss", "missed")]
    assert result["largest_harmless_gap_s"] == pytest.approx(4.003, abs=0.01)


def test_untimed_records_take_the_time_of_their_neighbours(audit, shared):
    text = audit(shared / "files/logs/copter31_fence_radio_failsafe.log")
    assert text.verdicts == [("fence", "disabled"), ("rc_loss", "unknown")]
    assert 95.1 < text["findings"][0]["began_s"] < 95.4
    assert 98.0 < text["findings"][1]["acted_s"] < 98.2
    binary = audit(shared / "files/logs/copter321_battery_failsafe.BIN").only
    assert (binary["verdict"], binary["expected_s"]) == ("disabled", pytest.approx(830.7, abs=1))


@pytest.mark.parametrize(
    "name",
    [
        *("ardusub_small.BIN", "ardusub_small.tlog", "bintel_freeflight.bag"),
        *("cuav_quadplane.tlog", "plane38_truncated.BIN"),
        *("px4_cubeorange_small.ulg", "px4_failsafe.ulg"),
    ],
)
def test_a_flight_with_none_of_these_failsafes_has_no_finding(audit, shared, name):
    assert audit(shared / "files/logs" / name).verdicts == []


def test_a_mavros_bag_shows_the_autopilots_failsafes(audit, shared, logs):
    given = "--params", logs / "a_gcs_loss.param"
    lost = audit(shared / "mavros/gcs_loss", *given)
    assert (lost.only["verdict"], lost.only["late_by_s"]) == (
        "on_time",
        pytest.approx(0.03, abs=0.02),
    )
    assert lost["largest_harmless_gap_s"] == pytest.approx(2.3, abs=0.02)
    breached = audit(shared / "mavros/guided_breach").only
    assert (breached["cause"], breached["verdict"]) == ("fence", "disabled")
    assert breached["began_s"] == pytest.approx(75.11, abs=0.1)
