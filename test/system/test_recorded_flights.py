"""What a flight on ArduPilot leaves behind: the guard's bag, and the autopilot's log."""

import json

import pytest

from geofence_guard.replay import replay
from test.system.sites import box


def findings(run, log):
    audited = json.loads(run("audit", log, "--json").stdout)
    print(audited)
    return [(each["cause"], each["verdict"]) for each in audited["findings"]]


def onboard_log(flight):
    return max(flight.folder.glob("logs/*.BIN"))


def test_a_recorded_flight_replays_to_what_was_done_live(fly, run, tmp_path):
    bag = tmp_path / "bag"
    flight = fly("copter", [box(-60, -60, 60, 60)], at=(30, 0, 20), record="true", bag=bag)
    flight.push(east=8)
    flight.wait(12)
    flight.gcs.beating = False
    flight.until(lambda: flight.gcs.mode == "RTL", 10, "the return")
    flight.wait(3)

    # The recorder is still running, so this is the bag that a power loss would leave.
    replayed = replay(bag)
    (taken,) = replayed.actions
    assert [(taken.action.value, taken.cause)] == [action[1:] for action in flight.actions]
    assert replayed.events_of("intervention")
    assert replayed.passed
    furthest = max(sample.east for sample in replayed.track)
    assert furthest == pytest.approx(max(each.east for each in flight.track), abs=0.5)
    assert findings(run, bag) == [("gcs_loss", "on_time")]
    assert findings(run, onboard_log(flight)) == [("gcs_loss", "disabled")]


def test_a_subs_own_link_failsafe_is_audited_as_on_time(fly, run):
    flight = fly("sub", at=(0, 0, -5), parameters={"failsafe.gcs_loss.action": "warn"})
    flight.gcs.set(FS_GCS_ENABLE=2, LOG_DISARMED=1)
    flight.gcs.beating = False
    flight.until(lambda: not flight.gcs.armed, 15, "the disarm")
    flight.wait(5)
    assert findings(run, onboard_log(flight)) == [("gcs_loss", "on_time")]
