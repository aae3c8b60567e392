"""What the nodes ask of Fast DDS."""

import os
import re
from pathlib import Path

import pytest

from geofence_guard.nodes.client import Client
from geofence_guard.nodes.processes import Processes
from geofence_guard.nodes.transport import PROFILES, RANGE, TRANSPORTS, transport_variables
from geofence_guard.wiring import topics


@pytest.fixture
def environment(monkeypatch):
    plain = {k: v for k, v in os.environ.items() if not re.match("FAST|ROS_(AUTO|STATIC|LOCAL)", k)}
    monkeypatch.setattr(os, "environ", plain)
    if not transport_variables():
        pytest.skip("the middleware is not Fast DDS")
    return plain


def shares_memory(process):
    return bool(re.search("/dev/shm/fast", Path(f"/proc/{process.pid}/maps").read_text()))


def udp_ports(process):
    owned = {os.path.realpath(each) for each in Path(f"/proc/{process.pid}/fd").iterdir()}
    rows = [line.split() for line in Path("/proc/net/udp").read_text().splitlines()[1:]]
    ours = [row for row in rows if any(name.endswith(f"socket:[{row[9]}]") for name in owned)]
    return {int(row[1].partition(":")[2], 16) for row in ours}


def test_a_node_shares_no_lock_with_others_and_stays_off_multicast(environment, monkeypatch):
    monkeypatch.undo()
    with Processes() as nodes, Client(nodes.domain) as client:
        nodes.start(["bounding_monitor", "bendy_ruler"])
        heard = client.collect(topics.HEALTH)
        assert client.wait_for(lambda: len({each.node for each in heard}) == 2, 30)
        monitor, planner = nodes.running.values()
        assert (shares_memory(monitor), shares_memory(planner)) == (False, True)
        multicast = 7400 + 250 * nodes.domain
        assert udp_ports(monitor)
        assert multicast not in udp_ports(monitor) | udp_ports(planner)
        assert "XMLPARSER" not in nodes.output("bounding_monitor") + nodes.output("bendy_ruler")


def test_on_a_subnet_the_range_is_left_as_it_is(environment):
    added = transport_variables()
    assert added[TRANSPORTS].startswith("UDPv4")
    assert RANGE not in added


def test_localhost_is_given_up_only_with_no_transport_but_the_profiles(environment):
    environment[RANGE] = "LOCALHOST"
    assert transport_variables()[TRANSPORTS] == "NONE"
    for name in ("ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY", TRANSPORTS):
        environment[name] = "1"
        assert RANGE not in transport_variables()
        del environment[name]


def test_a_users_own_profile_stands(environment):
    environment["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(PROFILES / "announcing.xml")
    assert TRANSPORTS in transport_variables()
    environment["FASTRTPS_DEFAULT_PROFILES_FILE"] = "mine.xml"
    assert transport_variables() == {}
