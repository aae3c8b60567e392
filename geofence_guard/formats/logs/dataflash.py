"""ArduPilot's onboard log."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from geofence_guard.autopilot import fence_items
from geofence_guard.autopilot.items import Item
from geofence_guard.errors import InputError
from geofence_guard.formats.logs.dataflash_records import BinaryRecords, TextRecords
from geofence_guard.formats.logs.fixes import Fixes
from geofence_guard.formats.logs.model import Alarm, Cause, Contact, FlightLog, Moment, Sender, Step
from geofence_guard.formats.logs.texts import read_text
from geofence_guard.formats.logs.uploads import set_fence
from geofence_guard.formats.mapped import Progress
from geofence_guard.world.zones import Kind

GCS_LOSS, RC_LOSS, BATTERY, FENCE, LEAK = Cause
SUBSYSTEMS = {5: RC_LOSS, 6: BATTERY, 8: GCS_LOSS, 9: FENCE, 27: LEAK, 28: RC_LOSS}
MODE_REASONS = {3: RC_LOSS, 4: BATTERY, 5: GCS_LOSS, 10: FENCE, 29: LEAK}
VAGUE_REASONS = (0, 25)
"""Unknown, and the one reason that Rover gives for every failsafe."""
DISARM_METHODS = {7: BATTERY, 15: FENCE, 16: RC_LOSS, 29: RC_LOSS} | dict.fromkeys(
    (18, 25, 26), GCS_LOSS
)
ARMING_EVENTS = {10: True, 11: False}
FENCE_EVENTS = dict.fromkeys((41, 76, 78, 82), True) | dict.fromkeys((42, 77, 79, 83), False)
FENCE_COMMANDS = {
    98: fence_items.VERTEX[Kind.INCLUSION],
    97: fence_items.VERTEX[Kind.EXCLUSION],
    **dict.fromkeys((92, 94), fence_items.CIRCLE[Kind.INCLUSION]),
    **dict.fromkeys((93, 96), fence_items.CIRCLE[Kind.EXCLUSION]),
}
GPS_FIX = 3
GPS_EPOCH = 315_964_800 - 18
"""As Unix time, less the leap seconds since."""
WEEK = 7 * 86400
LONGEST_RUN = 60 * 86400.0
"""Seconds. A time past this is a damaged record."""

Fields = dict[str, Any]


def read_dataflash(path: Path, progress: Progress, *, binary: bool) -> FlightLog:
    reader = _Reader()
    records = (BinaryRecords if binary else TextRecords)(path, reader.handlers.keys(), progress)
    for name, fields in records:
        try:
            reader.take(name, fields)
        except (KeyError, TypeError, ValueError, OverflowError, AttributeError):
            records.damaged += 1
    if records.damaged:
        reader.log.notes.append(f"Damaged parts of the log were skipped: {records.damaged}.")
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self.log = FlightLog("the autopilot's start", start=math.inf)
        self.handlers: dict[str, Callable[[Fields], None]] = {
            "PARM": lambda row: self.log.set_parameter(self.t, row["Name"].upper(), row["Value"]),
            "MSG": lambda row: read_text(self.log, self.t, row["Message"]),
            "MODE": self._mode,
            "ERR": self._error,
            "EV": self._event,
            "ARM": self._arm,
            "MAV": self._port,
            "RCIN": self._sticks,
            "BAT": self._battery,
            "BAT2": lambda row: self._battery(row | {"Inst": 1}),
            "CURR": self._battery,
            "ORGN": self._origin,
            "POS": self._position,
            "GPS": self._gps,
            "FNCE": self._fence,
        }
        self.t = 0.0
        self._offset: float | None = None
        self._estimates, self._gps_fixes = Fixes(), Fixes()
        self._ports: dict[Sender, tuple[float, float]] = {}
        self._fence_items: list[Item] = []
        self._arming_logged = False
        self._only_gps_is_timed = True
        self._home_amsl = math.nan

    def take(self, name: str, row: Fields) -> None:
        if "TimeUS" in row:
            self._set_time(row["TimeUS"] / 1e6, 0.0)
        elif (since_boot := row.get("T" if name == "GPS" else "TimeMS")) is not None:
            self.log.clock = "the log's start"
            self._set_time(since_boot / 1e3, -since_boot / 1e3)
            self._only_gps_is_timed &= name == "GPS"
            if self._only_gps_is_timed and row["Status"] >= GPS_FIX:
                self._follow_gps(since_boot / 1e3, row["Week"] * WEEK + row["TimeMS"] / 1e3)
        # Before 2015 many records had no time, and take that of the one before.
        self.handlers[name](row)

    def finish(self) -> FlightLog:
        log = self.log
        if self._offset is None:
            raise InputError("no record with a time can be read; download the log again")
        log.end = self.t
        if not self._arming_logged:
            disarmed_too = log.parameters.get("LOG_DISARMED")
            log.armed.values[0] = not (disarmed_too and disarmed_too.values[0])
        (self._estimates if len(self._estimates.samples) else self._gps_fixes).place(log)
        return log

    def _set_time(self, since_boot: float, first_offset: float) -> None:
        if not 0 <= since_boot < LONGEST_RUN:
            raise ValueError
        if self._offset is None:
            self._offset = first_offset
            self.log.start = since_boot + first_offset
        self.t = since_boot + self._offset

    def _follow_gps(self, since_boot: float, gps_time: float) -> None:
        """Log viewers go by GPS time in the earliest logs, and it can leap ahead of the board's."""
        if self.log.epoch is None and math.isfinite(gps_time):
            self.log.epoch = GPS_EPOCH + gps_time - self.t
        elif self.log.epoch and 1 < (t := GPS_EPOCH + gps_time - self.log.epoch) - self.t < 3600:
            self.t, self._offset = t, t - since_boot

    def _mode(self, row: Fields) -> None:
        logged = row["ModeNum" if "ModeNum" in row else "Mode"]
        mode = self.log.table.find(
            logged.upper().replace("ALTHOLD", "ALT_HOLD")
            if isinstance(logged, str)
            else int(logged)
        )
        reason = row.get("Rsn", 0)
        cause = MODE_REASONS.get(reason)
        asked_for = not cause and reason not in VAGUE_REASONS and not math.isnan(reason)
        self.log.set_mode(Step(Moment.exactly(self.t), mode, cause, asked_for))

    def _error(self, row: Fields) -> None:
        if cause := SUBSYSTEMS.get(row["Subsys"]):
            if row["ECode"]:
                self.log.raise_alarm(Alarm(Moment.exactly(self.t), cause))
            else:
                self.log.clear_alarms(cause)

    def _event(self, row: Fields) -> None:
        if row["Id"] in ARMING_EVENTS:
            self._set_armed(ARMING_EVENTS[row["Id"]], None)
        elif row["Id"] in FENCE_EVENTS:
            self.log.fence_on.set(self.t, FENCE_EVENTS[row["Id"]])

    def _arm(self, row: Fields) -> None:
        self._set_armed(bool(row["ArmState"]), DISARM_METHODS.get(row.get("Method", 0)))

    def _set_armed(self, armed: bool, cause: Cause | None) -> None:
        if not self._arming_logged:  # A log that starts on arming may have missed the arming.
            self._arming_logged, self.log.armed.values[0] = True, not armed
        self.log.set_armed(Moment.exactly(self.t), armed, cause)

    def _port(self, row: Fields) -> None:
        """`mgs` is when the ground station's id was last heard. Older firmware only counts."""
        identified = self.log.lists_all_senders = "mgs" in row
        port = Sender(f"port {int(row['chan'])}", identified=identified)
        reading = row["mgs" if identified else "rxp"]
        before, last = self._ports.get(port, (self.t, 0 if identified else reading))
        self._ports[port] = self.t, reading
        if reading == last or not math.isfinite(reading):
            return
        heard = min(reading / 1e3, self.t) if identified else self.t
        self.log.contacts[port].append(Contact(heard, min(before, heard), heard))

    def _sticks(self, row: Fields) -> None:
        self.log.throttle.add(_numbers(self.t, row.get(f"C{self.log.throttle_channel}", math.nan)))

    def _battery(self, row: Fields) -> None:
        volts = row["Volt"] / (1 if "TimeUS" in row else 100)
        resting, used = row.get("VoltR", volts), row.get("CurrTot", math.nan)
        pack = int(row.get("Inst") or row.get("Instance", 0))
        self.log.batteries[pack].add(_numbers(self.t, volts, resting, used, math.nan))

    def _origin(self, row: Fields) -> None:
        for fixes in (self._estimates, self._gps_fixes):
            if row["Type"]:
                fixes.set_home(self.t, row["Lat"], row["Lng"])
            else:
                fixes.set_origin(row["Lat"], row["Lng"])
        if row["Type"]:
            self._home_amsl = row["Alt"]

    def _position(self, row: Fields) -> None:
        up = row["RelHomeAlt" if "RelHomeAlt" in row else "RelAlt"]
        self._estimates.samples.add(_numbers(self.t, row["Lat"], row["Lng"], up, row["Alt"]))

    def _gps(self, row: Fields) -> None:
        if row.get("I") or row["Status"] < GPS_FIX:
            return
        if self.log.epoch is None and row.get("GWk", 0) > 0 and row["GMS"] >= 0:
            self.log.epoch = GPS_EPOCH + row["GWk"] * WEEK + row["GMS"] / 1e3 - self.t
        if math.isnan(self._home_amsl):
            self._home_amsl = row["Alt"]
        if not len(self._estimates.samples):
            up = row.get("RelAlt", row["Alt"] - self._home_amsl)
            self._gps_fixes.samples.add(_numbers(self.t, row["Lat"], row["Lng"], up, row["Alt"]))

    def _fence(self, row: Fields) -> None:
        if row["Seq"] == 0:
            self._fence_items = []
        if command := FENCE_COMMANDS.get(row["Type"]):
            size = row["Count" if command in fence_items.VERTEX.values() else "Radius"]
            place = _numbers(row["Lat"], row["Lng"], 0)
            item = Item(int(row["Seq"]), 0, command, (float(size), 0, 0, 0), *place)
            self._fence_items.append(item)
        if row["Seq"] == row["Tot"] - 1:
            set_fence(self.log, self.t, self._fence_items)


def _numbers(*values: Any) -> tuple[float, ...]:
    """Fails whole, so that a damaged record leaves no part of a row behind."""
    return tuple(map(float, values))
