import json
import resource

import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from geofence_guard.formats.bags.message_types import standard_types
from geofence_guard.formats.bags.reader import open_bag
from geofence_guard.nodes.client import Client
from geofence_guard.nodes.processes import Processes
from geofence_guard.nodes.recorder import define
from geofence_guard.nodes.shell import DIAGNOSTICS
from geofence_guard.replay import replay
from geofence_guard.wiring import bag_topics, topics
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.world.events import Level
from geofence_guard.world.state import Motion
from geofence_guard.world.zones import Circle, Kind, Zone, ZoneSet

RECORDED = (*bag_topics.FROM_THE_STACK, *bag_topics.FROM_THE_VEHICLE, *bag_topics.FROM_THE_GUARD)
ODOM, FENCE_NAME = "/geofence_guard/odom", "/geofence_guard/fence"


@pytest.mark.parametrize("kind", sorted({topic.codec.message_type for topic in RECORDED}))
def test_a_recorded_definition_is_the_standard_one(kind):
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(define(kind), kind))
    assert store.hash_rihs01(kind) == standard_types().hash_rihs01(kind)


def recorded(folder):
    if not any(each.stat().st_size > 2000 for each in folder.glob("*.mcap")):
        return {}
    with open_bag(folder) as bag:
        return {topic: len(list(bag.messages([topic]))) for topic in bag.types}


def test_a_bag_outlives_a_full_disk_a_kill_and_a_restart(tmp_path):
    folder = tmp_path / "flight"
    with Processes() as nodes, Client(nodes.domain) as client:

        def fly_until(condition):
            def send():
                client.publish(topics.ODOM, Motion(client.now(), (30.0, 0.0, 5.0)))
                client.publish(topics.leak_raw("bow"), False)

            assert client.wait_for(condition, 30, send), nodes.output("recorder")

        reports = client.collect(DIAGNOSTICS)
        client.publish(FENCE, ZoneSet((Zone("pen", Kind.INCLUSION, Circle(0.0, 0.0, 20.0)),)))
        nodes.start(["recorder"], {"bag": str(folder), "margin": 7.0})
        fly_until(
            lambda: {ODOM, FENCE_NAME, "/geofence_guard/leak/bow/raw"} <= recorded(folder).keys()
        )

        # To the process, a limit on a file's size is a disk that has filled.
        process = nodes.running["recorder"]
        size = (folder / "flight.mcap").stat().st_size
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size + 1001, resource.RLIM_INFINITY))
        fly_until(lambda: reports and reports[-1].level is Level.ERROR)
        assert f"cannot record to {folder}: File too large" in reports[-1].message
        before = recorded(folder)[ODOM]
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        fly_until(lambda: reports[-1].level is Level.OK and recorded(folder)[ODOM] > before + 5)

        process.kill()
        process.wait()
        nodes.start(["recorder"], {"bag": str(folder)})
        second = tmp_path / "flight_2"
        fly_until(lambda: {ODOM, FENCE_NAME} <= recorded(second).keys())
        fenced = recorded(second)[ODOM]
        fly_until(lambda: recorded(second)[ODOM] > fenced + 5)

    killed, closed = replay(folder), replay(second)
    assert killed.margin == 7
    assert "cut short" in killed.notes[0]
    assert "cut short" not in json.dumps(closed.notes)
    assert (second / "metadata.yaml").exists()
    assert len(killed.events_of("breach")) == len(closed.events_of("breach")) == 1
