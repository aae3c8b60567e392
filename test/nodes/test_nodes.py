"""The nodes as processes, over real topics."""

import itertools
import signal

import pytest
from rclpy.parameter import Parameter

from geofence_guard.nodes.client import Client
from geofence_guard.nodes.names import GUARD
from geofence_guard.nodes.processes import Processes
from geofence_guard.nodes.shell import DIAGNOSTICS
from geofence_guard.sim.cues import SIM_EVENT
from geofence_guard.wiring import topics
from geofence_guard.wiring.codecs import set_stamp
from geofence_guard.wiring.topic import Codec, Delivery, Topic
from geofence_guard.world.actions import Action
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.state import Motion
from test.nodes.live import live

CLOCK = Topic(
    "/clock",
    Codec("rosgraph_msgs/msg/Clock", float, lambda t, message, _new: set_stamp(message.clock, t)),
    Delivery.STREAM,
    "",
)


@pytest.fixture
def nodes():
    with Processes() as processes:
        yield processes


@pytest.fixture
def client(nodes):
    with Client(nodes.domain) as talking:
        yield talking


@pytest.fixture
def fence(tmp_path):
    path = tmp_path / "field.yaml"
    path.write_text(
        "zones: [{name: field, kind: inclusion, polygon: [[0, 0], [400, 0], [400, 300], [0, 300]]}]"
    )
    return str(path)


def safe_east_speed(client, safe, position, stamp=None):
    """What the monitor makes of 5 m/s east from rest, once it has had time to hear both."""

    def send():
        if stamp:
            client.publish(CLOCK, stamp())
        client.publish(topics.ODOM, Motion(stamp() if stamp else client.now(), position))
        client.publish(topics.CMD_VEL, Setpoint((5.0, 0.0, 0.0)))

    safe.clear()
    assert client.wait_for(lambda: len(safe) > 40, 30, send)
    return safe[-1].velocity[0]


def change(client, node, **values):
    asked = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
    kind = "rcl_interfaces/srv/SetParametersAtomically"
    return client.request(f"{node}/set_parameters_atomically", kind, parameters=asked).result


def read(client, node, name):
    answer = client.request(
        f"{node}/get_parameters", "rcl_interfaces/srv/GetParameters", names=[name]
    )
    return answer.values[0].double_value


def test_the_checker_and_the_monitor_work_on_odometry_alone(nodes, client, fence):
    nodes.start(["fence_checker", "bounding_monitor"], {"fence": fence})
    safe, status = client.collect(topics.SAFE_VEL), client.collect(topics.FENCE_STATUS)
    assert client.wait_for(lambda: status, 30)
    assert safe_east_speed(client, safe, (398.5, 150.0, 20.0)) <= 0
    assert (status[-1].status, status[-1].distance) == ("margin", pytest.approx(1.5))


def test_a_parameter_change_is_whole_or_nothing_and_reaches_every_node(nodes, client, fence):
    nodes.start(["fence_checker", "bounding_monitor"], {"fence": fence, "margin": 3})
    refused = change(client, "fence_checker", margin=20.0, link_timeout=-1.0)
    assert (refused.successful, read(client, "fence_checker", "margin")) == (False, 3.0)
    assert "link_timeout must be from" in refused.reason
    # Only the supervisor reads this file, and yet the node that is asked refuses it.
    assert "absent.json" in change(client, "bounding_monitor", obstacles="absent.json").reason

    assert change(client, "fence_checker", margin=20.0).successful
    assert client.wait_for(lambda: read(client, "bounding_monitor", "margin") == 20, 20)
    assert safe_east_speed(client, client.collect(topics.SAFE_VEL), (385.0, 150.0, 20.0)) <= 0

    nodes.start(["leak_debounce"], {"margin": 3})
    assert client.wait_for(lambda: read(client, "leak_debounce", "margin") == 20, 20)


@pytest.mark.parametrize(
    ("node", "parameters", "words"),
    [
        ("bounding_monitor", {"margn": 2.0}, "did you mean 'margin'"),
        ("fence_checker", {"fence": "absent.yaml"}, "absent.yaml"),
        ("failsafe_supervisor", {"vehicle": "sub", "failsafe.leak.action": "land"}, "cannot land"),
    ],
)
def test_bad_input_ends_a_node_with_one_message(nodes, node, parameters, words):
    nodes.start([node], parameters)
    assert nodes.running[node].wait(30) == 2
    (line,) = nodes.output(node).splitlines()
    assert words in line


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_node_leaves_quietly_on_a_signal(nodes, client, number):
    nodes.start(["leak_debounce"])
    heard = client.collect(DIAGNOSTICS)
    assert client.wait_for(lambda: heard, 30)
    nodes.running["leak_debounce"].send_signal(number)
    assert (nodes.running["leak_debounce"].wait(10), nodes.output("leak_debounce")) == (0, "")


def test_probes_of_either_type_are_found_on_the_graph(nodes, client):
    nodes.start(["leak_debounce"], {"leak_wet_time": 0.5})
    events = client.collect(topics.EVENTS)

    def pins():
        client.publish(topics.leak_raw("bow"), True)
        client.publish(topics.leak_raw("mid"), False)
        client.publish(topics.leak_raw("stern", analog=True), 3.3)

    def leaks():
        return {event.message for event in events if event.kind == "leak"}

    assert client.wait_for(lambda: len(leaks()) == 2, 30, pins)
    assert leaks() == {"leak at probe bow", "leak at probe stern"}


def test_two_vehicles_do_not_hear_each_other(nodes, fence):
    with Client(nodes.domain, "one") as one, Client(nodes.domain, "two") as two:
        for namespace in ("one", "two"):
            nodes.start(["fence_checker", "bounding_monitor"], {"fence": fence}, namespace)
        safe, overheard = one.collect(topics.SAFE_VEL), two.collect(topics.SAFE_VEL)
        reports = [each.collect(topics.FENCE_STATUS) for each in (one, two)]
        assert one.wait_for(lambda: all(reports), 30, lambda: two.poll(0))
        assert safe_east_speed(one, safe, (100.0, 150.0, 20.0)) == 5.0
        two.wait_for(lambda: False, 0.5)
        assert (overheard, reports[1][-1].status) == ([], "unknown")


def test_nodes_follow_a_simulated_clock_that_pauses_and_jumps_back(nodes, client, fence):
    nodes.start(GUARD, {"fence": fence, "use_sim_time": True})
    safe, heard = client.collect(topics.SAFE_VEL), client.collect(DIAGNOSTICS)
    assert client.wait_for(lambda: len({each.node for each in heard}) == len(GUARD), 30)
    for start, east, speed in [(1000, 100.0, 5.0), (500, 398.0, 0.0), (500, 100.0, 5.0)]:
        clock = itertools.count(start, 0.02)
        got = safe_east_speed(client, safe, (east, 150.0, 20.0), clock.__next__)
        assert got == pytest.approx(speed, abs=0.05)
        heard.clear()
        client.wait_for(lambda: False, 0.5)
    assert client.wait_for(lambda: len({each.node for each in heard}) == len(GUARD), 10)
    assert nodes.ended() == []


def test_a_supervisor_killed_after_a_takeover_does_not_fight_the_pilot():
    # The test relays the odometry with Fast DDS's defaults, so a new node can miss it for 3 s.
    slow_restart = {"failsafe.node_loss.timeout": 20.0, "failsafe.position_loss.timeout": 20.0}
    with live(order=("sim_vehicle", *reversed(GUARD)), **slow_restart) as flight:
        client = flight.client
        orders, states = client.collect(topics.ORDER), client.collect(topics.VEHICLE)

        def play(until, **event):
            assert flight.wait_for(until, meanwhile=lambda: client.publish(SIM_EVENT, event))

        play(lambda: orders and orders[-1].action is Action.RETURN, battery=0.2)
        assert flight.wait_for(lambda: states and states[-1].obeying is Action.RETURN)
        play(lambda: orders[-1].action is None, pilot_mode="LOITER")
        flight.wait(0.5)
        flight.nodes.running["failsafe_supervisor"].kill()
        flight.wait(0.2)
        orders.clear()
        flight.start("failsafe_supervisor")
        assert flight.wait_for(lambda: len(orders) > 10)
        assert {order.action for order in orders} == {None}
        assert states[-1].mode == "LOITER"
