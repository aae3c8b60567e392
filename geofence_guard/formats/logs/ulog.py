"""PX4's onboard log."""

import io
import math
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pyulog import ULog

from geofence_guard.autopilot.modes import KINDS, Firmware, table_for
from geofence_guard.errors import InputError
from geofence_guard.formats.logs.fixes import Fixes
from geofence_guard.formats.logs.model import (
    Alarm,
    Cause,
    Contact,
    FlightLog,
    Moment,
    Sender,
    Spell,
    Step,
)
from geofence_guard.formats.mapped import Progress
from geofence_guard.world.site import Floats
from geofence_guard.world.state import VehicleKind

NAV_STATES = {
    0: "MANUAL",
    1: "ALTCTL",
    2: "POSCTL",
    3: "AUTO.MISSION",
    4: "AUTO.LOITER",
    5: "AUTO.RTL",
    10: "ACRO",
    14: "OFFBOARD",
    15: "STABILIZED",
    17: "AUTO.TAKEOFF",
    18: "AUTO.LAND",
    19: "AUTO.FOLLOW_TARGET",
    20: "AUTO.PRECLAND",
    **dict.fromkeys((12, 13), "AUTO.LAND"),  # Descend and terminate.
}
ARMED = 2
FLAGS = {
    Cause.GCS_LOSS: (
        ("failsafe_flags", "gcs_connection_lost"),
        ("vehicle_status", "data_link_lost"),
    ),
    Cause.RC_LOSS: (
        ("failsafe_flags", "manual_control_signal_lost"),
        ("vehicle_status", "rc_signal_lost"),
    ),
    Cause.FENCE: (
        ("failsafe_flags", "geofence_breached"),
        ("failsafe_flags", "primary_geofence_breached"),
        ("geofence_result", "geofence_violated"),
    ),
}
"""Where each cause's alarm is, from the newest release to the oldest."""
BATTERY_LEVELS = {1: "low", 2: "critical", 3: "emergency"}
TOPICS = [
    *("vehicle_status", "failsafe_flags", "geofence_result", "battery_status", "input_rc"),
    *("telemetry_status", "home_position", "vehicle_global_position"),
]
SHORTEST_RC_LOSS = 0.1


class _Watched(io.FileIO):
    """pyulog reads a file in one call, so progress is taken from the file."""

    def __init__(self, path: Path, progress: Progress) -> None:
        super().__init__(path)
        self._size, self._progress = path.stat().st_size, progress

    def readinto(self, buffer: Any) -> int:
        self._progress(self.tell() / self._size)
        return super().readinto(buffer) or 0


def read_ulog(path: Path, progress: Progress) -> FlightLog:
    # pyulog prints its complaints, which would spoil the JSON.
    with io.BufferedReader(_Watched(path, progress), 2**18) as file, redirect_stdout(io.StringIO()):
        try:
            ulog = ULog(file, TOPICS)
        except Exception as error:  # It lets out whatever a bad byte causes.
            raise InputError(f"the ULog is damaged ({error}); download it again") from error
    return _Reader(ulog).read()


class _Reader:
    def __init__(self, ulog: Any) -> None:
        self._ulog = ulog
        self.log = FlightLog("the log's start", firmware="PX4")

    def read(self) -> FlightLog:
        log, ulog = self.log, self._ulog
        if isinstance(ulog.msg_info_dict.get("ver_sw_release"), int):
            log.firmware = f"PX4 {ulog.get_version_info_str() or ''}"
        initial = [(0, *each) for each in ulog.initial_parameters.items()]
        for stamp, name, value in initial + ulog.changed_parameters:
            if isinstance(value, int | float):
                log.set_parameter(float(self._seconds(stamp)), name, value)
        if ulog.file_corruption:
            log.notes.append("Damaged parts of the log were skipped.")
        self._read_status()
        self._read_alarms()
        self._read_links()
        self._read_radio()
        self._read_batteries()
        self._read_track()
        return log

    def _seconds(self, stamps: Any) -> Floats:
        seconds: Floats = (np.asarray(stamps, float) - self._ulog.start_timestamp) / 1e6
        return seconds

    def _series(self, topic: str, *fields: str) -> Iterator[tuple[int, list[list[Any]]]]:
        """Each instance of a topic that has the fields: its number, its times and its columns."""
        for each in self._ulog.data_list:
            if each.name == topic and each.data.keys() >= {"timestamp", *fields}:
                columns = [self._seconds(each.data["timestamp"]), *map(each.data.get, fields)]
                yield each.multi_id, [column.tolist() for column in columns]

    def _rows(self, topic: str, *fields: str) -> list[tuple[Any, ...]]:
        """The rows of a topic's first instance."""
        for _, columns in self._series(topic, *fields):
            return list(zip(*columns, strict=True))
        return []

    def _read_status(self) -> None:
        log = self.log
        rows = self._rows("vehicle_status", "nav_state", "arming_state", "system_type")
        if not rows:
            raise InputError("it holds no vehicle_status, so there is no flight to audit")
        log.table = table_for(Firmware.PX4, KINDS.get(rows[0][3], VehicleKind.COPTER))
        log.start, log.end = rows[0][0], rows[-1][0]
        wanted = dict(self._rows("vehicle_status", "nav_state_user_intention"))
        for t, state, arming, _ in rows:  # The topic is published on every change.
            mode = log.table.find(NAV_STATES.get(state, f"state {state}"))
            log.set_mode(Step(Moment.exactly(t), mode, asked_for=wanted.get(t) == state))
            log.set_armed(Moment.exactly(t), arming == ARMED)

    def _read_alarms(self) -> None:
        for cause, places in FLAGS.items():
            rows = next(filter(None, (self._rows(*place) for place in places)), [])
            for (before, was), (t, raised) in pairwise(rows):
                if raised and not was:
                    self.log.raise_alarm(Alarm(Moment(t, before, t), cause))

    def _read_links(self) -> None:
        log = self.log
        for number, (times, heard) in self._series("telemetry_status", "heartbeat_type_gcs"):
            log.lists_all_senders = True
            # PX4 times the loss from the last of these reports, of which the log keeps only some.
            for place in np.flatnonzero(heard).tolist():
                t, before, after = (
                    times[min(max(place + n, 0), len(times) - 1)] for n in (0, -1, 1)
                )
                log.contacts[Sender(f"port {number}")].append(Contact(t, before, after))

    def _read_radio(self) -> None:
        log, lost, good = self.log, False, None
        fields = "timestamp_last_signal", "rc_lost", "rc_failsafe"
        for t, stamp, *bad in self._rows("input_rc", *fields):
            signal = float(self._seconds(stamp))
            if not any(bad) and t - signal < SHORTEST_RC_LOSS:
                if lost:
                    log.spells[-1] = log.spells[-1]._replace(end=t)
                lost, good = False, signal
            elif not lost and good is not None:
                # A receiver in failsafe goes on sending, so its last good frame is unknown.
                stopped = t - signal >= SHORTEST_RC_LOSS
                onset = Moment.exactly(signal) if stopped else Moment(t, good, t)
                log.spells.append(Spell(Cause.RC_LOSS, "The radio was lost", onset, log.end))
                lost = True

    def _read_batteries(self) -> None:
        fields = "voltage_v", "discharged_mah", "remaining", "warning", "connected"
        for pack, columns in self._series("battery_status", *fields):
            worst, before = 0, columns[0][0]
            for t, volts, used, left, warning, connected in zip(*columns, strict=True):
                if connected:
                    share = left if left >= 0 else math.nan
                    self.log.batteries[pack].add((t, volts, math.nan, used, share))
                if warning in BATTERY_LEVELS and warning > worst:
                    worst, detail = warning, f"battery {pack + 1} {BATTERY_LEVELS[warning]}"
                    self.log.raise_alarm(Alarm(Moment(t, before, t), Cause.BATTERY, detail))
                before = t

    def _read_track(self) -> None:
        fixes = Fixes()
        homes = self._rows("home_position", "lat", "lon", "alt")
        for t, lat, lon, _ in homes:
            fixes.set_home(t, lat, lon)
        if rows := self._rows("vehicle_global_position", "lat", "lon", "alt"):
            table, known = np.array(rows), np.array(homes or rows[:1])
            ground = known[np.searchsorted(known[1:, 0], table[:, 0]), 3]
            fixes.samples.add(np.insert(table, 3, table[:, 3] - ground, axis=1).ravel())
        fixes.place(self.log)
