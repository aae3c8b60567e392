import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from geofence_guard.errors import InputError
from geofence_guard.formats.bags.mavros_types import FIELDS
from geofence_guard.formats.bags.message_types import new_message, pack, standard_types
from geofence_guard.formats.bags.reader import open_bag
from test.conftest import ROOT
from test.replay.bags import as_humble, as_ros1, rewritten

OURS = ROOT / "test/data/bags/first_release"
CONTAINERS = {
    "ours": lambda to: shutil.copytree(OURS, to),
    "mcap": lambda to: rewritten(OURS, to),
    "mcap, chunks compressed": lambda to: rewritten(OURS, to, compression="STORAGE"),
    "mcap, file compressed": lambda to: rewritten(OURS, to, compression="FILE"),
    "sqlite": lambda to: rewritten(OURS, to, "SQLITE3"),
    "sqlite, messages compressed": lambda to: rewritten(OURS, to, "SQLITE3", "MESSAGE"),
    "sqlite of Humble": lambda to: as_humble(OURS, to),
    "ros1": lambda to: as_ros1(OURS, to.with_suffix(".bag")),
    "ros1, lz4": lambda to: as_ros1(OURS, to.with_suffix(".bag"), "LZ4"),
    "ros1, bz2": lambda to: as_ros1(OURS, to.with_suffix(".bag"), "BZ2"),
}
ODOM = "/geofence_guard/odom"


def read(path):
    with open_bag(path) as bag:
        return [(t, each.pose.pose.position.x) for t, _, each in bag.messages([ODOM])], bag.warnings


def storage(bag):
    return bag if bag.is_file() else max(bag.iterdir(), key=lambda each: each.stat().st_size)


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_messages(tmp_path, container):
    bag = CONTAINERS[container](tmp_path / "bag")
    assert read(bag) == read(storage(bag)) == read(OURS / "metadata.yaml")
    assert len(read(bag)[0]) > 30


@pytest.mark.parametrize("container", ["ours", "mcap", "sqlite", "ros1", "ros1, lz4"])
@pytest.mark.parametrize("tail", [b"", bytes(5000)], ids=["cut", "zeroed"])
def test_a_bag_cut_short_is_read_as_far_as_it_goes(tmp_path, container, tail):
    bag = CONTAINERS[container](tmp_path / "bag")
    data = storage(bag).read_bytes()
    storage(bag).write_bytes(data[: len(data) * 3 // 4] + tail)
    (tmp_path / "bag/metadata.yaml").unlink(missing_ok=True)
    (part, warnings), (whole, _) = read(bag), read(OURS)
    assert len(whole) / 2 < len(part) < len(whole)
    assert part[:-1] == whole[: len(part) - 1]
    assert "cut short" in warnings[0]


def test_a_sqlite_bag_that_lost_its_inner_pages_keeps_its_long_messages(tmp_path):
    with Writer(tmp_path / "bag", version=9) as writer:
        message = new_message("nav_msgs/msg/Odometry")
        odom = writer.add_connection(ODOM, message.__msgtype__, typestore=standard_types())
        for time in range(1500):
            message.child_frame_id, message.pose.pose.position.x = "x" * (7 * time), float(time)
            writer.write(odom, time * 10**9, pack(message))
    path = storage(tmp_path / "bag")
    path.write_bytes(path.read_bytes()[: 4 * 10**6])
    part, warnings = read(path)
    assert part == [(time, time) for time in range(len(part))]
    assert (len(part) > 800, len(warnings)) == (True, 1)


def test_messages_still_in_the_write_ahead_log_are_read(tmp_path):
    bag = rewritten(OURS, tmp_path / "bag", "SQLITE3")
    with closing(sqlite3.connect(storage(bag), isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(
            "INSERT INTO messages (topic_id, timestamp, data)"
            " SELECT topic_id, timestamp + 9e9, data FROM messages"
        )
        left_by_power_loss = shutil.copytree(bag, tmp_path / "copy")
    assert len(read(left_by_power_loss)[0]) == 2 * len(read(OURS)[0])


def test_split_files_and_messages_out_of_order_come_in_order(tmp_path):
    for name, times in (("b", [4, 1]), ("a", [3, 0, 2])):
        with Writer(tmp_path / name, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
            message = new_message("nav_msgs/msg/Odometry")
            odom = writer.add_connection(ODOM, message.__msgtype__, typestore=standard_types())
            for time in times:
                message.pose.pose.position.x = float(time)
                writer.write(odom, time * 10**9, pack(message))
        storage_file = tmp_path / name / f"{name}.mcap"
        storage_file.rename(tmp_path / storage_file.name)
    assert read(tmp_path) == ([(t, t) for t in range(5)], [])
    (tmp_path / "c.mcap").write_bytes(bytes(4096))
    messages, (warning,) = read(tmp_path)
    assert (len(messages), "cut short" in warning) == (5, True)


@pytest.mark.parametrize("container", ["ours", "mcap, chunks compressed", "sqlite", "ros1"])
def test_damage_gives_a_result_or_one_message(run, tmp_path, container):
    path, chance = storage(CONTAINERS[container](tmp_path / "bag")), random.Random(container)
    whole = path.read_bytes()
    for _ in range(6):
        data = bytearray(whole)
        for _ in range(chance.choice([3, 30, 300])):
            data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
        path.write_bytes(data)
        for command in ("replay", "audit"):
            result = run(command, path, "--json")
            assert f"Error: {path}: " in result.output or json.loads(result.stdout.splitlines()[-1])


def test_a_folder_with_no_bag_says_so(tmp_path):
    with pytest.raises(InputError, match=r"no \.mcap"):
        read(tmp_path)


def test_our_layouts_of_mavros_messages_are_the_real_ones(shared):
    graph = json.loads((shared / "mavros/graph.json").read_text())
    hashes = {each["type"]: each["type_hash"] for each in graph["topics"].values()}
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, fields in FIELDS.items():
        store.register(get_types_from_msg(fields.replace(", ", "\n"), name))
    checked = FIELDS.keys() & hashes.keys()
    assert {name: store.hash_rihs01(name) for name in checked} == {n: hashes[n] for n in checked}
    assert len(checked) > 10
