"""The texts by which autopilots announce their firmware and their failsafes."""

import re

from geofence_guard.autopilot import modes
from geofence_guard.formats.logs.model import Alarm, Cause, FlightLog, Moment

BANNER = re.compile(r"(?:Ardu|APM:)(Copter|Plane|Rover|Sub) V\d")
TABLES = {"Copter": modes.COPTER, "Plane": modes.PLANE, "Rover": modes.ROVER, "Sub": modes.SUB}

BATTERY_LEVEL = re.compile(r"battery \d+ is (?:low|critical)")
CLEARED = re.compile(r"\b(cleared|off|regained)\b")
SUBJECTS = {
    Cause.GCS_LOSS: r"gcs (\+ battery )?failsafe|mygcs: \d+, heartbeat lost|gcs connection regained"
    r"|connection to ground station lost|data link (lost|regained)",
    Cause.RC_LOSS: r"(radio|rc|throttle) (\+ battery |short |long )?failsafe|short failsafe cleared"
    r"|lost manual control|manual control (lost|regained)",
    Cause.BATTERY: r"battery failsafe|low battery|(critical|emergency) battery",
    Cause.FENCE: r"[\w ,]*fences? breach|geo-?fence (triggered|violat)",
    Cause.LEAK: r"leak detected",
}
"""How each cause's texts start. A refusal to arm starts otherwise, with `PreArm:`."""
PATTERNS = {cause: re.compile(pattern) for cause, pattern in SUBJECTS.items()}
REPEATED = re.compile(r"leak detected|mygcs|rc long|throttle failsafe|rc short")
"""Texts that come again, or follow another, while one failsafe lasts."""


def read_text(log: FlightLog, t: float, text: str) -> None:
    if banner := BANNER.match(text):
        log.firmware, log.table = text, TABLES[banner[1]]
        return
    text, when = text.lower(), Moment.exactly(t)
    if level := BATTERY_LEVEL.match(text):
        log.raise_alarm(Alarm(when, Cause.BATTERY, level[0].replace(" is ", " ")))
    for cause, pattern in PATTERNS.items():
        if not pattern.match(text):
            continue
        if CLEARED.search(text):
            log.clear_alarms(cause)
        else:
            alarm = Alarm(when, cause, carries_on="continuing" in text)
            log.raise_alarm(alarm, lasting=bool(REPEATED.match(text)))
