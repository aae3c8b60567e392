"""A ground station's telemetry log."""

import math
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import common as mavlink

from geofence_guard.autopilot.items import Item
from geofence_guard.autopilot.modes import Firmware, ModeTable, identify
from geofence_guard.errors import InputError
from geofence_guard.formats.logs.fixes import Fixes
from geofence_guard.formats.logs.model import Cause, FlightLog, Moment, Spell
from geofence_guard.formats.logs.telemetry import Telemetry
from geofence_guard.formats.logs.texts import read_text
from geofence_guard.formats.logs.tlog_frames import messages
from geofence_guard.formats.logs.uploads import set_fence
from geofence_guard.formats.mapped import Mapped, Progress
from geofence_guard.world.state import Heartbeat

MODE_COMMANDS = (
    mavlink.MAV_CMD_DO_SET_MODE,
    mavlink.MAV_CMD_NAV_RETURN_TO_LAUNCH,
    mavlink.MAV_CMD_NAV_LAND,
)
UNKNOWN_VOLTAGE = 0xFFFF
STICK_PAUSE = 1.0
"""Seconds without a joystick message that may be the start of a loss."""
SAME_PACE = 1.1

Message = Any
Vehicle = tuple[int, int]


def read_tlog(data: Mapped, progress: Progress, system: int | None = None) -> FlightLog:
    """`system` picks one vehicle from a log of several."""
    vehicles, readings = _survey(data, lambda share: progress(share / 3))
    chosen = [each for each in vehicles if system in (None, each[0])]
    if not chosen:
        whose = "an ArduPilot or PX4 vehicle" if system is None else f"system {system}"
        raise InputError(f"it holds no heartbeat from {whose}, so there is no flight to audit")
    first, _ = next(messages(data, ()))
    reader = _Reader(chosen[0], vehicles[chosen[0]], first)
    if others := sorted({each[0] for each in vehicles} - {chosen[0][0]}):
        reader.log.notes.append(
            f"Only system {chosen[0][0]} was audited. Use --system for {str(others)[1:-1]}."
        )
    clock = _clock(reader.log, first, readings.get(chosen[0], []))
    wanted = {getattr(mavlink, f"MAVLINK_MSG_ID_{name}") for name in reader.kinds}
    t = 0.0
    for stamp, message in messages(data, wanted, lambda share: progress((1 + 2 * share) / 3)):
        t = max(t, clock(stamp))
        reader.take(t, message)
    return reader.finish(t)


def _survey(
    data: Mapped, progress: Progress
) -> tuple[dict[Vehicle, ModeTable], dict[Vehicle, list[tuple[float, float]]]]:
    """The vehicles, and readings of each one's clock against the recorder's."""
    vehicles: dict[Vehicle, ModeTable] = {}
    readings: dict[Vehicle, list[tuple[float, float]]] = {}
    wanted = (mavlink.MAVLINK_MSG_ID_HEARTBEAT, mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT)
    for stamp, message in messages(data, wanted, progress):
        source = message.get_srcSystem(), message.get_srcComponent()
        if message.get_type() == "GLOBAL_POSITION_INT":
            readings.setdefault(source, []).append((stamp, message.time_boot_ms / 1e3))
        elif message.get_type() == "HEARTBEAT" and (
            table := identify(message.autopilot, message.type)
        ):
            vehicles.setdefault(source, table)
    return vehicles, readings


def _clock(
    log: FlightLog, first: float, readings: list[tuple[float, float]]
) -> Callable[[float], float]:
    """Timeouts run on the vehicle's clock, which a simulator or a replay runs at another pace."""
    stamps, own = np.reshape(readings, (-1, 2)).T
    steady = len(own) > 1 and (np.diff(own) > 0).all() and stamps[-1] - stamps[0] > 1
    pace = float((own[-1] - own[0]) / (stamps[-1] - stamps[0])) if steady else 1.0
    if 1 / SAME_PACE < pace < SAME_PACE or pace < 0.05:
        return lambda stamp: stamp - first
    log.notes.append(
        f"The vehicle's clock ran {pace:.1f} times as fast as the log's; times use it."
    )
    stamps, ahead = np.maximum.accumulate(stamps), own - own[0] - (stamps - stamps[0])
    return lambda stamp: stamp - first + float(np.interp(stamp, stamps, ahead))


class _Reader:
    def __init__(self, vehicle: Vehicle, table: ModeTable, epoch: float) -> None:
        self.log = FlightLog("the log's start", table, epoch=epoch)
        self._vehicle = vehicle
        self._telemetry = Telemetry(self.log)
        self._fixes = Fixes()
        self._senders: dict[Vehicle, Heartbeat] = {}
        self._sticks_at: float | None = None
        self._fence: dict[int, Item] = {}
        self._fence_size = -1
        self._detailed_battery = False
        transfer = {"MISSION_COUNT": self._fence_count, "MISSION_ITEM_INT": self._fence_item}
        self._from_vehicle: dict[str, Callable[[float, Message], None]] = transfer | {
            "HEARTBEAT": self._state,
            "STATUSTEXT": lambda t, message: read_text(self.log, t, message.text),
            "PARAM_VALUE": self._parameter,
            "SYS_STATUS": self._sys_status,
            "BATTERY_STATUS": self._battery,
            "RC_CHANNELS": self._channels,
            "GLOBAL_POSITION_INT": self._position,
            "HOME_POSITION": lambda t, message: self._fixes.set_home(t, *_degrees(message)),
            "GPS_GLOBAL_ORIGIN": lambda _t, message: self._fixes.set_origin(*_degrees(message)),
            "FENCE_STATUS": lambda t, message: self.log.breach_flag.add((t, message.breach_status)),
        }
        self._to_vehicle: dict[str, Callable[[float, Message], None]] = transfer | {
            "HEARTBEAT": self._heartbeat,
            "MANUAL_CONTROL": self._sticks,
            "RC_CHANNELS_OVERRIDE": self._sticks,
            "SET_MODE": self._request,
            "COMMAND_LONG": self._request,
            "COMMAND_INT": self._request,
        }
        self.kinds = self._from_vehicle.keys() | self._to_vehicle.keys()

    def take(self, t: float, message: Message) -> None:
        if (message.get_srcSystem(), message.get_srcComponent()) == self._vehicle:
            handle = self._from_vehicle.get(message.get_type())
        else:
            target = getattr(message, "target_system", getattr(message, "target", 0))
            ours = target in (0, self._vehicle[0])
            handle = self._to_vehicle.get(message.get_type()) if ours else None
        if handle:
            handle(t, message)

    def finish(self, end: float) -> FlightLog:
        self._telemetry.finish(end)
        self._note_stick_pause(end)
        self._fixes.place(self.log)
        return self.log

    def _state(self, t: float, message: Message) -> None:
        armed = bool(message.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)
        mode = self.log.table.find(message.custom_mode)
        self._telemetry.on_state(t, mode, armed, message.system_status)

    def _heartbeat(self, t: float, message: Message) -> None:
        source = message.get_srcSystem(), message.get_srcComponent()
        self._senders[source] = Heartbeat(*source, message.type)
        self._telemetry.on_sender(t, self._senders[source])

    def _sticks(self, t: float, message: Message) -> None:
        self._note_stick_pause(t)
        self._sticks_at = t
        if self.log.table.firmware is Firmware.ARDUPILOT:  # It takes these as a heartbeat too.
            source = message.get_srcSystem(), message.get_srcComponent()
            self._telemetry.on_sender(t, self._senders.get(source, Heartbeat(*source)))

    def _note_stick_pause(self, t: float) -> None:
        if self._sticks_at is not None and t - self._sticks_at > STICK_PAUSE:
            what, onset = "The joystick was silent", Moment.exactly(self._sticks_at)
            self.log.spells.append(Spell(Cause.RC_LOSS, what, onset, t, joystick=True))

    def _request(self, t: float, message: Message) -> None:
        if message.get_type() == "SET_MODE" or message.command in MODE_COMMANDS:
            self._telemetry.mode_asked_at = t

    def _parameter(self, t: float, message: Message) -> None:
        value = message.param_value
        whole = message.param_type == mavlink.MAV_PARAM_TYPE_INT32
        if whole and self.log.table.firmware is Firmware.PX4:  # It sends the integer's own bytes.
            (value,) = struct.unpack("<i", struct.pack("<f", value))
        self.log.set_parameter(t, message.param_id, value)

    def _sys_status(self, t: float, message: Message) -> None:
        present = message.onboard_control_sensors_present
        self._telemetry.on_sensors(t, present, message.onboard_control_sensors_enabled)
        if not self._detailed_battery:
            self._add_battery(t, 0, [message.voltage_battery], -1, message.battery_remaining)

    def _battery(self, t: float, message: Message) -> None:
        self._detailed_battery |= message.id == 0
        used, left = message.current_consumed, message.battery_remaining
        self._add_battery(t, message.id, message.voltages + message.voltages_ext, used, left)

    def _add_battery(self, t: float, pack: int, cells: list[int], used: int, left: int) -> None:
        volts = sum(cell for cell in cells if cell != UNKNOWN_VOLTAGE) / 1e3
        self.log.batteries[pack].add(
            (t, volts, math.nan, *(each if each >= 0 else math.nan for each in (used, left / 100)))
        )

    def _channels(self, t: float, message: Message) -> None:
        self.log.throttle.add((t, getattr(message, f"chan{self.log.throttle_channel}_raw")))

    def _position(self, t: float, message: Message) -> None:
        place = message.lat / 1e7, message.lon / 1e7, message.relative_alt / 1e3, message.alt / 1e3
        self._fixes.samples.add((t, *place))

    def _fence_count(self, t: float, message: Message) -> None:
        if message.mission_type == mavlink.MAV_MISSION_TYPE_FENCE:
            self._fence, self._fence_size = {}, message.count
            self._end_transfer(t)

    def _fence_item(self, t: float, item: Message) -> None:
        if item.mission_type == mavlink.MAV_MISSION_TYPE_FENCE:
            sizes, place = (item.param1, 0.0, 0.0, 0.0), (item.x / 1e7, item.y / 1e7, item.z)
            self._fence[item.seq] = Item(item.seq, item.frame, item.command, sizes, *place)
            self._end_transfer(t)

    def _end_transfer(self, t: float) -> None:
        if len(self._fence) == self._fence_size:
            set_fence(self.log, t, sorted(self._fence.values()))


def _degrees(message: Message) -> tuple[float, float]:
    return message.latitude / 1e7, message.longitude / 1e7
