"""Auditing a large Copter log, against a plain pymavlink read of it."""

import math
import struct
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from pymavlink import mavutil

from geofence_guard.audit.auditor import audit_flight
from geofence_guard.audit.reading import read_log

# fmt: off
READ = {
    "PARM": ("QNf", "Q16sf", "TimeUS,Name,Value"),
    "MODE": ("QMBB", "QBBB", "TimeUS,Mode,ModeNum,Rsn"),
    "MAV": ("QBHHHBHHI", "QBHHHBHHI", "TimeUS,chan,txp,rxp,rxdp,flags,ss,tf,mgs"),
    "BAT": ("QBfffff", "QBfffff", "TimeUS,Inst,Volt,VoltR,Curr,CurrTot,EnrgTot"),
    "POS": ("QLLfff", "Qiifff", "TimeUS,Lat,Lng,Alt,RelHomeAlt,RelOriginAlt"),
    "GPS": ("QBBIHLLe", "QBBIHiii", "TimeUS,I,Status,GMS,GWk,Lat,Lng,Alt"),
    "RCIN": ("Q" + "H" * 14, "Q14H", "TimeUS," + ",".join(f"C{n}" for n in range(1, 15))),
}
OTHER = ("Q" + "f" * 9, "Q9f", "TimeUS,A,B,C,D,E,F,G,H,I")
OTHERS = [f"X{number}" for number in range(70)]
"""What an audit skips, at 10 Hz each. A real log at default rates has a yet larger share of it."""
PARAMETERS = {
    "FS_GCS_ENABLE": 1, "FS_THR_ENABLE": 1, "FS_THR_VALUE": 975, "BATT_LOW_VOLT": 10.5,
    "FENCE_ENABLE": 1, "FENCE_ACTION": 1, "FENCE_RADIUS": 300, "FENCE_ALT_MAX": 100,
}
# fmt: on


def records(size: int) -> Iterator[bytes]:
    """A circling flight whose ground station falls silent after a minute."""
    packers = {}
    for number, (name, (codes, layout, columns)) in enumerate(
        (READ | dict.fromkeys(OTHERS, OTHER)).items()
    ):
        packers[name] = bytes([0xA3, 0x95, number]), struct.Struct(f"<{layout}")
        texts = (each.encode() for each in (name, codes, columns))
        yield struct.pack(
            "<3sBB4s16s64s", b"\xa3\x95\x80", number, packers[name][1].size + 3, *texts
        )

    def record(name: str, *fields: object) -> bytes:
        head, packer = packers[name]
        return head + packer.pack(*fields)

    yield from (record("PARM", 0, name.encode(), value) for name, value in PARAMETERS.items())
    yield record("MODE", 0, 4, 4, 2)
    tick = 0
    while size > 0:
        tick += 1
        us, angle = tick * 100_000, tick / 300
        lat, lon = int(-353e6 + 9e3 * math.sin(angle)), int(1491e6 + 9e3 * math.cos(angle))
        block = [record(name, us, *[angle] * 9) for name in OTHERS]
        block += [
            record("BAT", us, 0, 12 + math.sin(tick) / 10, 12.5, 20, tick / 20, 0),
            record("POS", us, lat, lon, 604, 20, 20),
            record("RCIN", us, *[1500] * 14),
            *[record("GPS", us, 0, 3, us // 1000, 2400, lat, lon, 60400)] * (tick % 2),
            *[record("MAV", us, 0, 0, 0, 0, 0, 0, 0, min(us // 1000, 60_000))] * (tick % 10 == 0),
        ]
        size -= sum(map(len, block))
        yield from block


def compare(path: Path) -> None:
    began = time.process_time()
    findings = audit_flight(read_log(path)).findings
    ours = time.process_time() - began

    began, count = time.process_time(), 0
    log = mavutil.mavlink_connection(str(path))
    while log.recv_msg():
        count += 1
    peer = time.process_time() - began

    tracemalloc.start()
    audit_flight(read_log(path))
    held = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{path.stat().st_size / 1e6:>6.0f}{count:>10}{len(findings):>10}{ours:>9.2f}"
        f"{peer:>13.2f}{ours / peer:>8.2f}{0.5:>8}{held / 1e6:>9.1f}"
    )


@click.command()
@click.option("--megabytes", default=100, show_default=True, help="The size of the larger log.")
@click.option("--log", type=click.Path(exists=True, path_type=Path), help="Time this log instead.")
def main(megabytes: int, log: Path | None) -> None:
    print("    MB   records  findings  audit s  pymavlink s   ratio  target  held MB")
    if log:
        compare(log)
        return
    with TemporaryDirectory() as folder:
        path = Path(folder, "flight.bin")
        for size in (max(megabytes // 20, 1), megabytes):
            with path.open("wb") as file:
                file.writelines(records(size * 10**6))
            compare(path)


if __name__ == "__main__":
    main()
