"""Rewrites a bag with rosbags, in the containers that ROS itself writes."""

import sqlite3
from contextlib import closing

from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore


def rewritten(source, target, storage="MCAP", compression="NONE", rename=lambda topic: topic):
    """A topic that `rename` turns into None is left out."""
    writer = rosbag2.Writer(target, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with AnyReader([source]) as reader, writer:
        added = {
            each.id: writer.add_connection(name, each.msgtype, typestore=reader.typestore)
            for each in reader.connections
            if (name := rename(each.topic))
        }
        for connection, time, data in reader.messages():
            if connection.id in added:
                writer.write(added[connection.id], time, data)
    return target


def as_humble(source, target):
    """SQLite, with no definitions of its types."""
    rewritten(source, target, "SQLITE3")
    with closing(sqlite3.connect(next(target.glob("*.db3")))) as database:
        database.execute("DROP TABLE message_definitions")
    return target


def as_ros1(source, target, compression=None, rename=lambda topic: topic):
    store, writer = get_typestore(Stores.EMPTY), rosbag1.Writer(target)
    header = "uint32 seq\ntime stamp\nstring frame_id"
    store.register(get_types_from_msg(header, "std_msgs/msg/Header"))
    writer.chunk_threshold = 2**14
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with AnyReader([source]) as reader, writer:
        store.register(
            {k: v for k, v in reader.typestore.fielddefs.items() if k not in store.fielddefs}
        )
        added = {
            each.id: writer.add_connection(rename(each.topic), each.msgtype, typestore=store)
            for each in reader.connections
        }
        for connection, time, data in reader.messages():
            converted = reader.typestore.cdr_to_ros1(data, connection.msgtype)
            writer.write(added[connection.id], time, converted)
    return target
