"""What the autopilot's telemetry shows, whether a ground station or MAVROS recorded it."""

import math

from geofence_guard.autopilot.modes import Mode
from geofence_guard.autopilot.status import CRITICAL
from geofence_guard.formats.logs.model import Alarm, Cause, Contact, FlightLog, Moment, Sender, Step
from geofence_guard.world.state import GROUND_STATION, Heartbeat

FENCE_SENSOR = 1 << 20
BLACKOUT = 2.5
"""Seconds of silence from an autopilot that beats once a second."""
COMMAND_DELAY = 1.0
"""A mode that follows a request within this many seconds was asked for."""
ROLES = {GROUND_STATION: "ground station", 18: "onboard computer"}


class Telemetry:
    def __init__(self, log: FlightLog) -> None:
        self.log = log
        self.mode_asked_at = -math.inf
        self._beat_at: float | None = None
        self._critical = False

    def on_sender(self, t: float, sender: Heartbeat) -> None:
        role = ROLES.get(sender.type, f"type {sender.type}")
        name = f"system {sender.system}, component {sender.component} ({role})"
        known = Sender(name, sender.system, sender.component, sender.type == GROUND_STATION)
        self.log.contacts[known].append(Contact(t, t, t))

    def on_state(self, t: float, mode: Mode, armed: bool, status: int) -> None:
        log, before = self.log, t if self._beat_at is None else self._beat_at
        self._beat_at = t
        sampled = Moment(t, before, t)
        if blackout := t - before > BLACKOUT:
            log.blackouts.append((before, t))
        # A change of mode sends a heartbeat at once. The rest waits for the next one.
        when = sampled if blackout else Moment.exactly(t)
        log.set_mode(Step(when, mode, asked_for=t - self.mode_asked_at < COMMAND_DELAY))
        log.set_armed(sampled, armed)
        if status == CRITICAL and not self._critical:
            log.raise_alarm(Alarm(sampled, None))
        elif status != CRITICAL and self._critical:
            log.clear_alarms(*Cause)
        self._critical = status == CRITICAL

    def on_sensors(self, t: float, present: int, enabled: int) -> None:
        if present & FENCE_SENSOR:
            self.log.fence_on.set(t, bool(enabled & FENCE_SENSOR))

    def finish(self, end: float) -> None:
        self.log.end = end
        if self._beat_at is not None and end - self._beat_at > BLACKOUT:
            self.log.blackouts.append((self._beat_at, end))
