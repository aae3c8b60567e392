"""What range sensors report, and what the planner tells the monitor about it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Readings = NDArray[np.floating[Any]]


class Scan(NamedTuple):
    """A planar lidar's ranges: +inf is no return, -inf too close, NaN an error (REP 117)."""

    stamp: float
    angle_min: float
    """Radians counter-clockwise from the sensor's nose."""
    angle_step: float
    range_min: float
    range_max: float
    ranges: Readings
    fault: str = ""
    """Why the message was unusable. To drop it would pass for having no sensor, and fly blind."""


class Cloud(NamedTuple):
    stamp: float
    points: Readings
    """Rows of x, y, z in the sensor's frame."""
    in_site_frame: bool = False
    fault: str = ""


class Ping(NamedTuple):
    """One reading of a rangefinder or a sonar, whose cone is `field_of_view` radians wide."""

    stamp: float
    field_of_view: float
    range_min: float
    range_max: float
    range: float
    fault: str = ""


class SensorReport(NamedTuple):
    """Sent when anything but `sight` changes, and twice a second once there is a sensor."""

    silent: tuple[str, ...] = ()
    """Sensors that were heard or are required, and give nothing usable now."""
    sight: float = math.inf
    """How far the sensors that look ahead can see, in metres."""
    block_return: bool = False
    """Something that they have seen stands in the way of a straight return."""
