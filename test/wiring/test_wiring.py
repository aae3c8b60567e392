import math

import pytest

from geofence_guard.guard.parameters import parameters
from geofence_guard.wiring import records, topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.component import Component
from geofence_guard.world.actions import Action, Demand, Memory, Order
from geofence_guard.world.events import Event, Health, Level
from geofence_guard.world.reports import FenceReport
from geofence_guard.world.setpoints import STOP, Frame, Setpoint
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.state import Battery, Motion, VehicleState
from geofence_guard.world.vectors import from_euler
from geofence_guard.world.vehicle import VehicleSettings

NOSE_NORTH = from_euler(0.0, 0.0, math.pi / 2)


def encoded(topic, value):
    pytest.importorskip("rclpy")
    from rclpy.serialization import deserialize_message, serialize_message

    from geofence_guard.nodes.driver import new_message

    message = new_message(topic.codec.message_type)
    topic.codec.encode(value, message, new_message)
    return deserialize_message(serialize_message(message), type(message))


@pytest.mark.parametrize(
    ("topic", "value"),
    [
        (topics.ODOM, Motion(12.5, (1.0, 2.0, 3.0), (4.0, 5.0, 6.0), uncertainty=0.5)),
        (topics.ODOM, Motion(12.5, (0.0, 0.0, -7.0), uncertainty=math.inf)),
        (topics.BATTERY, Battery(0.5, 12.0, "id1")),
        (topics.VEHICLE, VehicleState(obeying=Action.HOLD, rc_channels=(1500, 1100))),
        (topics.SITE, Site(Origin(-35.0, 149.0), 584.0, None, (1.0, 2.0, 3.0))),
        (topics.CMD_VEL, Setpoint((1.0, 2.0, 3.0), yaw_rate=0.5)),
        (topics.CMD_POSITION, Setpoint(position=(1.0, 2.0, 3.0), yaw=0.0, frame=Frame.LOCAL)),
        (topics.CMD_ACCEL, Setpoint(acceleration=(1.0, 2.0, 3.0))),
        (topics.CMD_OTHER, Setpoint(attitude=NOSE_NORTH, thrust=0.5)),
        (topics.WAYPOINTS, ((1.0, 2.0, 3.0), (4.0, 5.0, 6.0))),
        (topics.FENCE_STATUS, FenceReport("ok", math.inf, "<b>ü</b>")),
        (topics.MEMORY, Memory(1, Order(2, Action.RETURN), Demand(Action.RETURN, "leak"))),
        (topics.EVENTS, Event(0.0, "node", "breach", "out", Level.ERROR)),
    ],
)
def test_a_value_survives_the_wire(topic, value):
    assert topic.codec.decode(encoded(topic, value)) == value


def test_the_twist_of_odom_is_in_the_body_frame():
    twist = encoded(topics.ODOM, Motion(0.0, (0, 0, 0), (5.0, 0.0, 0.0), NOSE_NORTH)).twist.twist
    assert (twist.linear.x, twist.linear.y) == pytest.approx((0, -5))


def test_a_goal_in_another_frame_is_refused():
    message = encoded(topics.GOAL, (1.0, 2.0, 3.0))
    message.header.frame_id = "base_link"
    with pytest.raises(ValueError, match="base_link"):
        topics.GOAL.codec.decode(message)


def test_a_record_from_another_release_still_opens():
    assert records.loads(Order, '{"serial": 3, "new": 1}') == Order(3)


@pytest.mark.parametrize(
    ("setpoint", "topic"),
    [
        (STOP, topics.SAFE_VEL),
        (STOP._replace(frame=Frame.BODY), topics.SAFE_OTHER),
        (STOP._replace(yaw=1.0), topics.SAFE_OTHER),
        (Setpoint(position=(0, 0, 0), yaw=1.0, frame=Frame.LOCAL), topics.SAFE_POSITION),
        (Setpoint(position=(0, 0, 0), frame=Frame.LOCAL), topics.SAFE_OTHER),
    ],
)
def test_a_safe_setpoint_takes_the_plainest_topic_that_loses_nothing(setpoint, topic):
    assert topics.safe_topic(setpoint) is topic


class Idle(Component):
    name, period = "idle", 0.1

    def tick(self, now):
        self.last_tick = now

    def health(self, now):
        return Health(Level.OK, "")


def test_ticks_do_not_drift_over_hours():
    bus = Bus()
    idle = bus.add(Idle(bus, parameters()))
    bus.advance(7200.05)
    assert idle.last_tick == 7200.0


def test_latched_limits_replace_defaults_but_not_the_users_choices():
    bus = Bus()
    bus.publish(topics.LIMITS, {"acceleration": 1.0, "jerk": 2.0})
    idle = bus.add(Idle(bus, parameters({"jerk": 3.0})))
    bus.advance(0)
    vehicle = idle.parameters[VehicleSettings]
    assert (vehicle.acceleration, vehicle.jerk) == (1.0, 3.0)
