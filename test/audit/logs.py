"""Writes small flight logs, in which everything happens exactly when a test says."""

import struct

import numpy as np
from pymavlink.dialects.v20 import common as mavlink

from geofence_guard.formats.logs.dataflash_records import PACKINGS
from geofence_guard.world.site import Origin

HOME = Origin(-35.363261, 149.16523)
EPOCH = 1_800_000_000
STABILIZE, AUTO, GUIDED, LOITER, RTL, LAND = 0, 3, 4, 5, 6, 9
LINK_FAILSAFE = {"FS_GCS_ENABLE": 1, "FS_GCS_TIMEOUT": 5}


def every(period, start, end):
    return np.arange(start, end + period / 2, period).round(6).tolist()


class Tlog:
    """An armed vehicle that beats once a second, and at once on each change of mode."""

    def __init__(self, end, parameters=LINK_FAILSAFE, modes=None, kind=2, autopilot=3, mute=(0, 0)):
        self.frames = []
        modes = modes or {0: GUIDED}
        for t in sorted({*every(1, 0, int(end)), *modes}):
            mode = modes[max(each for each in modes if each <= t)]
            if not mute[0] < t < mute[1]:
                armed = 0 if mode is None else 128
                self.add(t, "heartbeat", kind, autopilot, armed + 1, mode or 0, 4, 3)
        for name, value in parameters.items():
            self.add(0, "param_value", name.encode(), value, 9, len(parameters), 0)

    def add(self, t, name, *fields, source=(1, 1)):
        link = mavlink.MAVLink(None, *source)
        self.frames.append((t, getattr(link, f"{name}_encode")(*fields).pack(link)))
        return self

    def beats(self, times, source=(255, 190), kind=6):
        for t in times:
            self.add(t, "heartbeat", kind, 8, 0, 0, 4, 3, source=source)
        return self

    def text(self, t, text):
        return self.add(t, "statustext", 4, text.encode())

    def save(self, folder):
        path = folder / "flight.tlog"
        ordered = sorted(self.frames, key=lambda frame: frame[0])
        path.write_bytes(
            b"".join(struct.pack(">Q", round((EPOCH + t) * 1e6)) + data for t, data in ordered)
        )
        return path


FORMATS = {
    "PARM": ("QNf", "TimeUS,Name,Value"),
    "MSG": ("QZ", "TimeUS,Message"),
    "MODE": ("QMBB", "TimeUS,Mode,ModeNum,Rsn"),
    "ERR": ("QBB", "TimeUS,Subsys,ECode"),
    "EV": ("QB", "TimeUS,Id"),
    "MAV": ("QBHI", "TimeUS,chan,rxp,mgs"),
    "BAT": ("QBfff", "TimeUS,Inst,Volt,VoltR,CurrTot"),
    "POS": ("QLLff", "TimeUS,Lat,Lng,Alt,RelHomeAlt"),
    "RCIN": ("QHHH", "TimeUS,C1,C2,C3"),
    "IMU": ("Qfff", "TimeUS,GyrX,GyrY,GyrZ"),
}


class DataFlash:
    def __init__(self, end, parameters, vehicle="Copter", mode=GUIDED):
        self.formats, self.records = dict(FORMATS), []
        self.add(0, "MSG", f"Ardu{vehicle} V4.7.0").add(0, "EV", 10).mode(0, mode, 2)
        for name, value in parameters.items():
            self.add(0, "PARM", name, value)
        self.end = end
        self.add(end, "MSG", "the end")

    def add(self, t, name, *fields):
        self.records.append((name, round(t * 1e6), *fields))
        return self

    def mode(self, t, number, reason):
        return self.add(t, "MODE", number, number, reason)

    def failsafe(self, t, subsystem, mode=None, reason=None):
        self.add(t, "ERR", subsystem, 1)
        return self.mode(t, mode, reason) if mode else self

    def port(self, beats, number=0, phase=0.05):
        for t in every(1, phase, self.end - 1 + phase):
            heard = [beat for beat in beats if beat <= t]
            self.add(t, "MAV", number, len(heard), round(max(heard, default=0) * 1000))
        return self

    def battery(self, volts, used=lambda t: 0, pack=0, period=0.2):
        for t in every(period, 0, self.end):
            self.add(t, "BAT", pack, volts(t), volts(t) + 1, used(t))
        return self

    def fly(self, place):
        for t in every(0.2, 0, self.end):
            east, north, up = place(t)
            self.add(t, "POS", *HOME.to_globe(east, north), 584 + up, up)
        return self

    def save(self, folder, suffix=".bin"):
        path = folder / f"flight{suffix}"
        records = sorted(self.records, key=lambda record: record[1])
        path.write_bytes(b"".join((self._binary if suffix == ".bin" else self._text)(records)))
        return path

    def _binary(self, records):
        packings = {}
        for number, (name, (codes, columns)) in enumerate(self.formats.items()):
            packing = struct.Struct("<2sB" + "".join(PACKINGS[code] for code in codes))
            packings[name] = number, codes, packing
            texts = (each.encode() for each in (name, codes, columns))
            yield struct.pack("<3sBB4s16s64s", b"\xa3\x95\x80", number, packing.size, *texts)
        for name, *fields in records:
            number, codes, packing = packings[name]
            values = (
                each.encode() if code in "NZ" else round(each * 1e7) if code == "L" else each
                for code, each in zip(codes, fields, strict=False)
            )
            yield packing.pack(b"\xa3\x95", number, *values)

    def _text(self, records):
        for number, (name, (codes, columns)) in enumerate(self.formats.items()):
            yield f"FMT, {number}, 0, {name}, {codes}, {columns}\r\n".encode()
        for record in records:
            yield (", ".join(map(str, record)) + "\r\n").encode()


ULOG_TYPES = {"B": "uint8_t", "d": "double", "Q": "uint64_t"}


class ULog:
    """A PX4 multicopter, armed from 0 to `end`."""

    START = 10_000_000

    def __init__(self, end, parameters, states=None):
        self.parameters, self.topics = parameters, {}
        states = states or {0: 2}
        for t in sorted({*every(0.5, 0, end), *states}):
            state = states[max(each for each in states if each <= t)]
            self.add(t, "vehicle_status", nav_state=state, arming_state=2, system_type=2)

    def add(self, t, topic, **fields):
        self.topics.setdefault(topic, []).append({"timestamp": self.stamp(t), **fields})
        return self

    def stamp(self, t):
        return self.START + round(t * 1e6)

    def flag(self, name, t):
        """PX4 publishes its flags at once on a change."""
        for when, raised in ((0, 0), (t - 0.2, 0), (t, 1)):
            self.add(when, "failsafe_flags", **{name: raised})
        return self

    def save(self, folder):
        def message(kind, content):
            return struct.pack("<H", len(content)) + kind + content

        definitions, data = [b"ULog\x01\x12\x35\x01" + struct.pack("<Q", self.START)], []
        for number, (topic, rows) in enumerate(self.topics.items()):
            codes = {
                name: "Q" if "timestamp" in name else "d" if isinstance(value, float) else "B"
                for name, value in rows[0].items()
            }
            fields = "".join(f"{ULOG_TYPES[code]} {name};" for name, code in codes.items())
            definitions.append(message(b"F", f"{topic}:{fields}".encode()))
            data.append(message(b"A", struct.pack("<BH", 0, number) + topic.encode()))
            layout = "<H" + "".join(codes.values())
            data += [message(b"D", struct.pack(layout, number, *row.values())) for row in rows]
        for name, value in self.parameters.items():
            key = f"float {name}".encode()
            definitions.append(message(b"P", bytes([len(key)]) + key + struct.pack("<f", value)))
        path = folder / "flight.ulg"
        path.write_bytes(b"".join(definitions + data))
        return path
