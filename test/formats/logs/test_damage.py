import json
import random

import pytest

from geofence_guard.formats.logs import dataflash_records
from test.audit.logs import GUIDED, LINK_FAILSAFE, RTL, DataFlash, Tlog, ULog, every

FENCE = {"FENCE_ENABLE": 1, "FENCE_RADIUS": 50, "BATT_LOW_VOLT": 11, "FS_THR_VALUE": 975}


def onboard():
    log = DataFlash(20, LINK_FAILSAFE | FENCE).port(every(1, 0, 10)).failsafe(15.2, 8, RTL, 5)
    for t in every(0.1, 0, 20):
        log.add(t, "IMU", 0.0, 0.0, 0.0)
    return log


SAVERS = {
    "bin": lambda folder: onboard().fly(lambda t: (t, t, t)).battery(lambda t: 12).save(folder),
    "log": lambda folder: onboard().fly(lambda t: (t, t, t)).save(folder, ".log"),
    "tlog": lambda folder: (
        Tlog(20, modes={0: GUIDED, 15.2: RTL}).beats(every(1, 0, 10)).save(folder)
    ),
    "ulg": lambda folder: ULog(20, {"NAV_DLL_ACT": 2}).flag("gcs_connection_lost", 9).save(folder),
}


def verdicts(run, path):
    return [each["verdict"] for each in json.loads(run("audit", path, "--json").stdout)["findings"]]


@pytest.mark.parametrize("kind", SAVERS)
def test_damage_gives_a_result_or_one_message(run, tmp_path, kind):
    path, chance = SAVERS[kind](tmp_path), random.Random(kind)
    whole = path.read_bytes()
    for _ in range(30):
        data = bytearray(whole[: chance.choice([len(whole), chance.randrange(len(whole))])])
        for _ in range(chance.choice([1, 10, 100]) * bool(data)):
            data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
        path.write_bytes(data)
        result = run("audit", path, "--json")
        if result.exit_code == 2:
            assert result.output.startswith(f"Error: {path}: ")
        else:
            assert "findings" in json.loads(result.stdout)


@pytest.mark.parametrize("kind", ["bin", "log", "tlog"])
def test_a_log_reads_past_rubbish_and_up_to_a_cut(run, tmp_path, kind):
    path = SAVERS[kind](tmp_path)
    data = path.read_bytes()
    path.write_bytes(data[:-400] + b"\xa3\xfd\xfe rubbish" * 9 + data[-400:-5])
    assert verdicts(run, path) == ["on_time"]


def test_records_may_straddle_the_blocks_that_are_read(tmp_path, monkeypatch):
    def records():
        reader = dataflash_records.BinaryRecords(path, {"MAV", "POS", "MSG"}, shares.append)
        return list(reader), reader.damaged

    path, shares = SAVERS["bin"](tmp_path), []
    whole = records()
    monkeypatch.setattr(dataflash_records, "BLOCK", 301)
    assert records() == whole
    assert (whole[1], shares[-1]) == (0, 1)
    assert len(shares) > 10


def test_a_log_is_known_by_its_content(run, tmp_path):
    assert verdicts(run, SAVERS["bin"](tmp_path).rename(tmp_path / "00000012.log")) == ["on_time"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"hello", "not a flight log"), (None, "No such file")],
)
def test_what_is_no_log_is_named(run, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "x.bin").write_bytes(content)
    result = run("audit", tmp_path / "x.bin")
    assert result.exit_code == 2
    assert cause in result.output
