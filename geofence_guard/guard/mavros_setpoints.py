"""Passes the setpoints that only MAVROS's own message types can carry to the monitor."""

import math
from collections.abc import Callable

from geofence_guard.autopilot import mavros_topics as forms
from geofence_guard.autopilot import setpoint_forms as read
from geofence_guard.autopilot.locator import Locator
from geofence_guard.wiring import codecs, topics
from geofence_guard.wiring.component import Driver
from geofence_guard.wiring.topic import Message, Topic
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.site import Site
from geofence_guard.world.vectors import Vec

NOWHERE: Vec = (math.nan, math.nan, math.nan)
THRUST_TIMEOUT = 0.5


class SetpointForms:
    def __init__(self, driver: Driver, locator: Locator, site: Callable[[], Site]) -> None:
        self._driver, self._locator = driver, locator
        self._thrust, self._thrust_at = 0.0, -math.inf
        self._relay(forms.RAW_LOCAL, lambda each: read.read_local(each, self._here()))
        self._relay(
            forms.RAW_GLOBAL,
            lambda each: read.read_global(each, site(), self._here()[2] + locator.offset[2]),
        )
        self._relay(forms.RAW_ATTITUDE, read.read_attitude)
        self._relay(forms.GEO_POSE, lambda each: read.read_geo_pose(each, site()))
        self._relay(
            forms.GEO_POSE_TO_LOCAL,
            lambda each: read.read_geo_pose(each, site(), above_ellipsoid=True),
        )
        self._relay(forms.BODY_RATES, lambda _each: Setpoint(unchecked="body rates"))
        driver.subscribe(forms.THRUST, self._on_thrust)
        driver.subscribe(forms.ATTITUDE, self._on_attitude)

    def _relay(self, topic: Topic[Message], convert: Callable[[Message], Setpoint]) -> None:
        self._driver.subscribe(
            topic, lambda _now, message: self._driver.publish(topics.CMD_OTHER, convert(message))
        )

    def _here(self) -> Vec:
        return self._locator.local.position if self._locator.local else NOWHERE

    def _on_thrust(self, now: float, message: Message) -> None:
        self._thrust, self._thrust_at = float(message.thrust), now

    def _on_attitude(self, now: float, message: Message) -> None:
        # Like MAVROS, wait until both halves of the command have come.
        if now - self._thrust_at < THRUST_TIMEOUT:
            attitude = codecs.quaternion(message.pose.orientation)
            self._driver.publish(topics.CMD_OTHER, Setpoint(attitude=attitude, thrust=self._thrust))
