"""The planner's topics as real ROS messages."""

import math
from array import array

import numpy as np
import pytest

from geofence_guard.planning.steering import Probes
from geofence_guard.wiring import topics
from geofence_guard.wiring.probe_topic import PROBES
from geofence_guard.wiring.sensor_topics import OBSTACLES, POINTS, RANGE, SCAN
from geofence_guard.world.obstacles import Cloud, Ping, Scan
from test.planning.bench import Bench
from test.wiring.test_wiring import encoded

ROWS = np.array([[1.0, 2, 3], [4, 5, 6], [7, 8, 9], [10, 11, 12]])
BEAMS = Scan(2.5, -1, 0.5, 0.25, 30, np.array([1.5, math.inf, -math.inf, math.nan]))
PING = Ping(2.5, 0.5, 0.25, 12, math.inf)


@pytest.mark.parametrize(
    ("topic", "value"),
    [
        (SCAN, BEAMS),
        (RANGE, PING),
        (POINTS, Cloud(2.5, ROWS)),
        (POINTS, Cloud(2.5, ROWS[:0], in_site_frame=True)),
        (OBSTACLES, ROWS),
        (PROBES, Probes((1, 2, 3), ((4, 5, 6), (7, 8, 9)), (True, False))),
    ],
)
def test_a_value_survives_the_wire(topic, value):
    np.testing.assert_equal(topic.codec.decode(encoded(topic, value)), value)


@pytest.mark.parametrize("kind", ["<f4", ">f4", "<f8"])
def test_a_cloud_is_read_whatever_its_layout(kind):
    """Two padded rows of two points, each with a colour and with z first."""
    point = np.dtype([("rgb", "u1", 3), ("z", kind), ("x", kind), ("y", kind)])
    rows = np.zeros(2, [("points", point, 2), ("padding", "u1", 5)])
    message = encoded(POINTS, Cloud(0.0, ROWS))
    for field, column in zip(message.fields, ROWS.T, strict=True):
        rows["points"][field.name] = column.reshape(2, 2)
        field.offset, field.datatype = point.fields[field.name][1], 8 if "8" in kind else 7
    message.height = message.width = 2
    message.point_step, message.row_step = point.itemsize, rows.itemsize
    message.is_bigendian, message.data = ">" in kind, array("B", rows.tobytes())
    np.testing.assert_equal(POINTS.codec.decode(message).points, ROWS)


@pytest.mark.parametrize(
    ("topic", "value", "field", "wrong", "words"),
    [
        (SCAN, BEAMS, "range_max", 0.0, "range limits"),
        (SCAN, BEAMS, "range_min", math.nan, "range limits"),
        (SCAN, BEAMS, "angle_increment", 0.0, "no angles"),
        (SCAN, BEAMS, "ranges", [], "no beams"),
        (RANGE, PING, "field_of_view", 30.0, "radians"),
        (POINTS, Cloud(0.0, ROWS), "width", 5, "shorter"),
        (POINTS, Cloud(0.0, ROWS), "fields", [], "x, y and z"),
    ],
)
def test_a_senseless_message_stops_the_vehicle_and_says_why(topic, value, field, wrong, words):
    message = encoded(topic, value)
    setattr(message, field, wrong)
    bench = Bench()
    bench.send(topics.GOAL, (100.0, 0.0, 20.0))
    bench.send(topic, topic.codec.decode(message), 15)
    assert bench.command.velocity == (0, 0, 0)
    assert words in bench.said("sensor_silent")[0]
