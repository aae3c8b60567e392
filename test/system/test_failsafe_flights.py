"""The supervisor and the leak debounce, on ArduPilot."""

import math
import time

from geofence_guard.wiring import topics
from test.system.sites import box

FIELD = [box(-80, -80, 80, 80)]
NOSE_NORTH = {"WP_YAW_BEHAVIOR": 0}


def taken(flight):
    return [action[1:] for action in flight.actions]


def test_a_masked_link_loss_is_caught_and_the_pilots_takeover_stands(fly):
    flight = fly("copter", FIELD, at=(40, 0, 20), autopilot={"FS_GCS_ENABLE": 1})
    told_before = len(flight.gcs.texts)
    flight.gcs.impostor = (255, 191, 18)
    flight.wait(3)
    flight.gcs.beating = False
    flight.until(lambda: flight.gcs.mode == "RTL", 10, "the return")
    late = flight.actions[0][0] - flight.gcs.last_beat - 5
    print(f"ordered {late:+.3f} s after the timeout")
    assert late >= -0.05
    assert not any("GCS Failsafe" in text for text in flight.gcs.texts[told_before:])

    flight.wait(0.5)  # A person's reaction time.
    flight.gcs.set_mode("GUIDED")
    flight.wait(12)
    assert (taken(flight), flight.gcs.mode) == ([("return", "gcs_loss")], "GUIDED")


def test_full_stick_in_loiter_stops_inside_and_flying_away_triggers_nothing(fly):
    flight = fly("copter", FIELD, at=(0, 0, 20), autopilot=NOSE_NORTH)
    flight.gcs.set_mode("LOITER")
    flight.gcs.sticks(forward=1)
    flight.until(lambda: flight.gcs.mode == "BRAKE", 40, "the hold")
    flight.until(lambda: flight.gcs.mode == "LOITER", 20, "the pilot's mode")
    # The stick stays full, through as many holds as that takes.
    flight.wait(40)
    flight.gcs.sticks()
    flight.wait(2)
    flight.until(lambda: flight.gcs.mode == "LOITER", 20, "the pilot's mode")
    closest = 80 - max(each.north for each in flight.track)
    print(f"from {max(each.speed for each in flight.track):.1f} m/s, closest {closest:.2f} m")
    assert closest > 0
    assert set(taken(flight)) == {("hold", "predicted_breach")}

    holds = len(flight.actions)
    flight.gcs.sticks(forward=-1)
    flight.until(lambda: flight.truth.north < 10, 30, "the way back")
    assert len(flight.actions) == holds


def test_a_mission_that_keeps_the_margin_flies_uninterrupted(fly):
    flight = fly("copter", FIELD, at=(0, 0, 20))
    corners = [(0, 76, 20), (76, 76, 20), (76, 0, 20)]
    flight.gcs.upload_mission(*corners)
    missions = flight.ros.collect(topics.MISSION)
    flight.until(lambda: missions and len(missions[-1]) == len(corners), 60, "the mission")
    flight.gcs.set_mode("AUTO")
    flight.until(lambda: flight.near(corners[-1], 2), 90, "the last waypoint")
    assert (taken(flight), flight.gcs.mode) == ([], "AUTO")
    assert min(math.dist(each[1:4], corners[1]) for each in flight.track) < 10


def test_a_sub_ignores_a_pulse_and_surfaces_on_a_leak(fly):
    flight = fly("sub", at=(0, 0, -5), parameters={"vehicle": "sub", "leak_probes": ["bow"]})
    states = flight.ros.collect(topics.leak_state("bow"))
    for wet, seconds in [(False, 5), (True, 0.9), (False, 7)]:
        flight.stream(topics.leak_raw("bow"), wet)
        flight.wait(seconds)
    assert (taken(flight), states[-1]) == ([], "dry")

    wetted = time.monotonic()
    flight.stream(topics.leak_raw("bow"), True)
    flight.until(lambda: flight.gcs.mode == "SURFACE", 10, "surfacing")
    print(f"ordered {flight.actions[0][0] - wetted:.2f} s after the probe got wet")
    flight.until(lambda: flight.gcs.mode == "ALT_HOLD", 60, "the surface")
    orders = flight.ros.collect(topics.ORDER)
    flight.wait(8)
    assert (flight.truth.up > -1, flight.gcs.mode) == (True, "ALT_HOLD")
    assert orders[-1].cause == "leak"
    assert taken(flight) == [("surface", "leak")]
    assert flight.actions[0][0] - wetted > 5
