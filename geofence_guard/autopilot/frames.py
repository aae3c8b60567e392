"""Raw MAVLink frames, for the few facts that MAVROS puts on no topic of their own."""

import struct
from typing import NamedTuple

from geofence_guard.wiring.topic import Message, NewMessage

FRAMING_OK = 1
MAVLINK_2 = 0xFD

HEARTBEAT = 0
SYS_STATUS = 1
GPS_RAW_INT = 24
ATTITUDE = 30
LOCAL_POSITION_NED = 32
GLOBAL_POSITION_INT = 33
GPS_GLOBAL_ORIGIN = 49
RC_CHANNELS = 65
BATTERY_STATUS = 147
HOME_POSITION = 242
EXTENDED_SYS_STATE = 245

WATER_SENSOR = 0x20000000
"""The SYS_STATUS bit through which ArduSub hears of another computer's leak detector."""
SYS_STATUS_CRC_SEED = 124


class Frame(NamedTuple):
    system: int
    component: int
    message_id: int
    payload: bytes


class Beat(NamedTuple):
    type: int
    autopilot: int


def _unpack(layout: str, message: Message) -> tuple[int, ...]:
    # MAVLink 2 drops trailing zeros, and MAVROS leaves junk in their place.
    payload = struct.pack(f"<{len(message.payload64)}Q", *message.payload64)[: message.len]
    return struct.unpack_from(layout, payload.ljust(struct.calcsize(layout), b"\0"))


def read_heartbeat(message: Message) -> Beat:
    return Beat(*_unpack("<4xBB", message))


def read_origin_height(message: Message) -> float:
    """Metres above sea level, from a GPS_GLOBAL_ORIGIN."""
    return _unpack("<8xi", message)[0] / 1000


def leak_frame(system: int, component: int) -> Frame:
    """A SYS_STATUS whose water sensor is present, enabled and unhealthy."""
    return Frame(system, component, SYS_STATUS, struct.pack("<II", WATER_SENSOR, WATER_SENSOR))


def encode_sys_status(frame: Frame, message: Message, _new: NewMessage) -> None:
    """MAVROS sends a raw frame as it is given, so the checksum is ours to work out."""
    message.framing_status, message.magic, message.len = FRAMING_OK, MAVLINK_2, len(frame.payload)
    message.sysid, message.compid, message.msgid = frame.system, frame.component, frame.message_id
    message.payload64 = [word for (word,) in struct.iter_unpack("<Q", frame.payload)]
    header = bytes([len(frame.payload), 0, 0, 0, frame.system, frame.component])
    covered = header + frame.message_id.to_bytes(3, "little") + frame.payload
    message.checksum = _crc(covered + bytes([SYS_STATUS_CRC_SEED]))


def _crc(data: bytes) -> int:
    """CRC-16/MCRF4XX. pymavlink has one, but is too large to load into the bridge for it."""
    crc = 0xFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x8408 if crc & 1 else 0)
    return crc
