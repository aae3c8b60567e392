"""Turns MAVROS's topics into the guard's. It sends nothing, so it also runs over a bag."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from geofence_guard.autopilot import frames
from geofence_guard.autopilot.datums import Datums, GeoPoint
from geofence_guard.autopilot.link import HEARTBEAT_TIMEOUT
from geofence_guard.autopilot.locator import Locator
from geofence_guard.autopilot.mavros_topics import MavrosTopics
from geofence_guard.autopilot.mission_items import item_point, waypoints
from geofence_guard.autopilot.modes import Firmware, identify
from geofence_guard.autopilot.settings import BridgeSettings
from geofence_guard.autopilot.status import Status
from geofence_guard.guard.mavros_setpoints import SetpointForms
from geofence_guard.guard.mavros_setup import AutopilotSetup
from geofence_guard.wiring import codecs, topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE
from geofence_guard.wiring.topic import Message, Topic
from geofence_guard.world.events import Health, Level
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Site
from geofence_guard.world.state import Heartbeat, Motion, VehicleKind
from geofence_guard.world.vectors import LEVEL, ZERO, Vec, add, subtract
from geofence_guard.world.vehicle import VehicleSettings

VEHICLE_PERIOD = 0.2
AUTOPILOT_COMPONENT = 1
CARRIED = 0.5
"""Metres that a disarmed vehicle can seem to drift without having been moved."""


def _geo_point(message: Message) -> GeoPoint | None:
    point = GeoPoint(message.latitude, message.longitude, message.altitude)
    return point if point.valid else None


class MavrosListener(Component):
    name = "mavros_bridge"
    period = 0.025
    reports_absence: ClassVar[bool] = False
    """Whether to report a vehicle that was never heard. A bag may simply lack its state."""
    origin_patience: ClassVar[float] = 1.0
    """A bag that has the latched origin at all has it early."""
    outputs: ClassVar[tuple[Topic[Any], ...]] = (
        *(topics.ODOM, topics.BATTERY, topics.VEHICLE, topics.HEARTBEAT, topics.SITE),
        *(topics.LIMITS, topics.MISSION, topics.CMD_OTHER, AUTOPILOT_FENCE),
    )

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        self.mavros = mavros = MavrosTopics(parameters[BridgeSettings])
        self.status = status = Status(parameters[VehicleSettings].vehicle)
        self.datums = Datums()
        self.locator = Locator(self.datums, self.origin_patience)
        self.site = Site()
        self.state = status.state(-math.inf, False, ZERO, {})
        self._state_due = -math.inf
        self._mission: Sequence[Message] = ()
        self._latched: dict[Topic[Any], object] = {topics.SITE: self.site, topics.MISSION: ()}
        self._autopilot_system = parameters[BridgeSettings].autopilot_system
        self._first_state = True
        self._velocity: Vec | None = None
        self._dive = Motion(0.0, ZERO, ZERO, LEVEL, math.inf)
        self.setup = AutopilotSetup(self, mavros, self.latch)
        SetpointForms(driver, self.locator, lambda: self.site)
        receivers: dict[Topic[Any], Callable[[float, Any], None]] = {
            mavros.state: self._on_state,
            mavros.extended_state: status.on_extended_state,
            mavros.sys_status: status.on_sys_status,
            mavros.rc: status.on_rc,
            mavros.texts: status.on_text,
            mavros.battery: lambda _now, battery: driver.publish(topics.BATTERY, battery),
            mavros.frames: self.on_frame,
            mavros.odom: self._on_odom,
            mavros.fix: self._on_fix,
            mavros.depth: self._on_depth,
            mavros.depth_rate: self._on_depth_rate,
            mavros.origin: self._on_origin,
            mavros.home: self._on_home,
            mavros.mission: self._on_mission,
        }
        for topic, receive in receivers.items():
            driver.subscribe(topic, receive)

    def listen_to_pose(self) -> None:
        """For a bag that has `local_position/pose` and not `local_position/odom`."""
        self.driver.subscribe(self.mavros.pose, self._on_pose)
        self.driver.subscribe(self.mavros.velocity, self._on_velocity)

    def tick(self, now: float) -> None:
        if self.status.heard or self.reports_absence:
            self.report(now)
        known = self.status.identified or (self.status.heard and self.setup.values)
        self.setup.publish(now, self.status.table if known else None, self.site)

    def health(self, now: float) -> Health:
        if self.status.heard and not self.state.connected:
            return Health(Level.ERROR, "the autopilot is silent")
        return Health(Level.OK, self.state.mode)

    def report(self, now: float) -> None:
        """Publish the vehicle's state, if it has changed or is due."""
        if not self.status.armed:
            self.locator.forget_gps(now)
        position_ok = self.locator.position_ok(now, self.status.aided)
        state = self.status.state(now, position_ok, self.locator.offset, self.setup.values)
        before, self.state = self.state, state
        if now >= self._state_due or state != before._replace(local_offset=state.local_offset):
            self._state_due = now + VEHICLE_PERIOD - self.period / 2
            self.driver.publish(topics.VEHICLE, state)

    def from_autopilot(self, frame: Message) -> bool:
        return bool(frame.sysid == self._autopilot_system and frame.compid == AUTOPILOT_COMPONENT)

    def latch(self, topic: Topic[Any], value: object) -> None:
        """Publish on a latched topic, unless it holds this already."""
        if self._latched.get(topic) != value:
            self._latched[topic] = value
            self.driver.publish(topic, value)

    def on_frame(self, now: float, message: Message) -> None:
        if message.framing_status != frames.FRAMING_OK:
            return
        if message.msgid == frames.HEARTBEAT:
            beat = frames.read_heartbeat(message)
            if not self.from_autopilot(message):
                self.driver.publish(
                    topics.HEARTBEAT, Heartbeat(message.sysid, message.compid, beat.type)
                )
            elif table := identify(beat.autopilot, beat.type):
                self.status.identify(table)
        elif message.msgid == frames.GPS_GLOBAL_ORIGIN and self.from_autopilot(message):
            self.datums.origin_amsl = frames.read_origin_height(message)
            self._refresh_site()

    def _on_state(self, now: float, message: Message) -> None:
        first, self._first_state = self._first_state, False
        stamp, date = codecs.seconds(message.header.stamp), self.driver.utc()
        # The topic is latched, so the first message may be from a link that has since died.
        if not (first and stamp and date and date - stamp > HEARTBEAT_TIMEOUT):
            self.status.on_state(now, message)
            if self.status.heard:
                self.report(now)

    def _on_odom(self, now: float, message: Message) -> None:
        self._on_local(now, codecs.decode_motion(message))

    def _on_velocity(self, _now: float, message: Message) -> None:
        # East, north, up, although its frame_id says base_link.
        self._velocity = codecs.vector(message.twist.linear)

    def _on_pose(self, now: float, message: Message) -> None:
        stamp, position = codecs.seconds(message.header.stamp), codecs.vector(message.pose.position)
        velocity, last = self._velocity, self.locator.local
        if velocity is None and last and stamp > last.stamp:
            velocity = add(ZERO, subtract(position, last.position), 1 / (stamp - last.stamp))
        attitude = codecs.quaternion(message.pose.orientation)
        self._on_local(now, Motion(stamp, position, velocity or ZERO, attitude))

    def _on_local(self, now: float, local: Motion) -> None:
        self.status.link.position_came(now)
        if (motion := self.locator.on_local(now, local)) is None:
            return
        if not self._depth_only(now):
            self.driver.publish(topics.ODOM, motion)
        # Until the autopilot names a home, it is where the vehicle stands to be armed.
        standing = self.status.heard and not self.status.armed and local.valid
        carried = not self.site.home or math.dist(self.site.home, motion.position) > CARRIED
        if standing and carried and self.datums.home is None:
            self.datums.local_home = motion.position
            self._refresh_site()

    def _depth_only(self, now: float) -> bool:
        sub = self.status.table.kind is VehicleKind.SUB
        return sub and not self.locator.position_ok(now, self.status.aided)

    def _on_depth_rate(self, _now: float, message: Message) -> None:
        # Alone among MAVROS's velocities, this one counts downward.
        climb, attitude = -message.twist.twist.linear.z, message.pose.pose.orientation
        self._dive = self._dive._replace(
            velocity=(0.0, 0.0, climb), attitude=codecs.quaternion(attitude)
        )

    def _on_depth(self, now: float, message: Message) -> None:
        self.status.on_depth(now, message)
        if not self._depth_only(now) or (self.status.heard and not self.state.connected):
            return
        if self.site.home is None:
            self.datums.local_home = ZERO
            self._refresh_site()
        last = self.locator.local
        east, north, _ = add(last.position, self.locator.offset) if last else ZERO
        up = message.data + (self.site.home or ZERO)[2]
        self.driver.publish(topics.ODOM, self._dive._replace(stamp=now, position=(east, north, up)))

    def _on_fix(self, now: float, message: Message) -> None:
        self.status.link.sign_of_life(now)
        origin = self.datums.origin
        self.locator.on_fix(now, message)
        if self.datums.origin is not origin:
            self._refresh_site()

    def _on_origin(self, _now: float, message: Message) -> None:
        self.datums.origin = _geo_point(message.position) or self.datums.origin
        self._refresh_site()

    def _on_home(self, _now: float, message: Message) -> None:
        self.datums.home = _geo_point(message.geo)
        self.datums.local_home = codecs.vector(message.position)
        self._refresh_site()

    def _on_mission(self, _now: float, message: Message) -> None:
        self._mission = message.waypoints
        if self._mission and self.status.table.firmware is Firmware.ARDUPILOT:
            home, *self._mission = self._mission
            self.datums.mission_home = item_point(home)
        self._refresh_site()
        self.latch(topics.MISSION, waypoints(self._mission, self.site))

    def _refresh_site(self) -> None:
        if (site := self.datums.site()) != self.site:
            self.site = site
            self.latch(topics.SITE, site)
            self.latch(topics.MISSION, waypoints(self._mission, site))
