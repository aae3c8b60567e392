"""Mode, arming, phase and health, pieced together from MAVROS's status topics."""

import math

from geofence_guard.autopilot.limits import Values
from geofence_guard.autopilot.link import AutopilotLink
from geofence_guard.autopilot.modes import (
    AFLOAT,
    SURFACING,
    TABLES,
    Firmware,
    Mode,
    ModeTable,
    table_for,
)
from geofence_guard.wiring.topic import Message
from geofence_guard.world.actions import Action
from geofence_guard.world.state import Control, Link, Phase, VehicleKind, VehicleState
from geofence_guard.world.vectors import Vec

PHASE_TIMEOUT = 3.0
HEALTH_PATIENCE = 0.5
"""Seconds to wait for the first sys_status."""
REQUEST_LIFE = 6.0
"""Seconds after which a mode that was asked for can no longer be the answer."""
SHALLOW = 1.5
"""Metres of depth. ArduSub's SURFACE_DEPTH can be set to as much as 1 m."""
LEAK_TEXT = "Leak Detected"
LEAK_HOLD = 3.0
"""ArduSub's alarm lasts at least this long, and the text can come before the status."""

STANDBY, ACTIVE, CRITICAL, EMERGENCY = 3, 4, 5, 6
"""MAV_STATE. Every failsafe sets CRITICAL."""
LANDED_STATES = {1: Phase.GROUND, 2: Phase.UNDER_WAY, 3: Phase.TAKEOFF, 4: Phase.LANDING}
RC_RECEIVER = 1 << 16
OTHER_POSITION_SENSORS = 1 << 6 | 1 << 7
"""Optical flow, and vision or a DVL."""


class Status:
    def __init__(self, kind: VehicleKind) -> None:
        self.table = table_for(Firmware.ARDUPILOT, kind)
        self.identified = False
        """Whether the autopilot has said what it is. Until then `table` is a guess."""
        self.link = AutopilotLink()
        self.heard = False
        self.armed = False
        self.mode = Mode("", -1, Control.UNKNOWN)
        self.obeying: Action | None = None
        self.aided = False
        """Whether a healthy sensor other than GPS gives the autopilot a position."""
        self.shallow = False
        self._beat_at = self._landed_at = self._leak_at = -math.inf
        self._health_due = math.inf
        self._reported_mode = ""
        self._system_status = 0
        self._landed = Phase.UNKNOWN
        self._rc = Link.NEVER_HEARD
        self._channels: tuple[int, ...] = ()
        self._leaking = False
        self._asked: dict[Mode, tuple[float, Action | None]] = {}

    def identify(self, table: ModeTable) -> None:
        self.table, self.identified = table, True
        if self._reported_mode:
            self.mode = table.find(self._reported_mode)

    def expect(self, now: float, mode: Mode, action: Action | None) -> None:
        """The guard is asking for `mode`, so showing it is obedience and not a pilot's doing."""
        if mode == self.mode:
            self.obeying = action
        else:
            self._asked[mode] = (now + REQUEST_LIFE, action)
        if mode == SURFACING and self.shallow:  # It may be over before any heartbeat shows it.
            self.expect(now, AFLOAT, action)

    def on_state(self, now: float, message: Message) -> None:
        if not message.connected:
            # MAVROS fills the other fields with blanks, "disarmed" among them.
            self.link.drop()
            return
        self.link.beat(now)
        self._health_due = min(self._health_due, now + HEALTH_PATIENCE)
        self.heard, self._beat_at = True, now
        self.armed = bool(message.armed)
        self._system_status = getattr(message, "system_status", 0)  # Early ROS 1 bags lack it.
        self._reported_mode = message.mode
        mode = self._recognise(message.mode)
        if mode != self.mode:
            until, action = self._asked.pop(mode, (now, None))
            if self.shallow and (self.mode, mode) == (SURFACING, AFLOAT):
                until, action = math.inf, self.obeying or Action.SURFACE
            self.mode, self.obeying = mode, action if now < until else None
        if self._system_status != CRITICAL and now - self._leak_at > LEAK_HOLD:
            self._leaking = False

    def on_extended_state(self, now: float, message: Message) -> None:
        self._landed, self._landed_at = LANDED_STATES.get(message.landed_state, Phase.UNKNOWN), now

    def on_sys_status(self, now: float, message: Message) -> None:
        self.link.sign_of_life(now)
        self._health_due = now
        healthy = message.sensors_present & message.sensors_health
        self.aided = bool(healthy & OTHER_POSITION_SENSORS)
        # The channels themselves keep their last values when the radio is lost.
        if healthy & RC_RECEIVER:
            self._rc = Link.UP
        elif self._rc is Link.UP:
            self._rc = Link.LOST

    def on_depth(self, _now: float, message: Message) -> None:
        self.shallow = message.data > -SHALLOW

    def on_rc(self, _now: float, message: Message) -> None:
        self._channels = tuple(map(int, message.channels))

    def on_text(self, now: float, message: Message) -> None:
        if message.text == LEAK_TEXT:
            self._leaking, self._leak_at = True, now

    def state(
        self, now: float, position_ok: bool, local_offset: Vec, values: Values
    ) -> VehicleState:
        # Else a bridge that restarts would seem to have lost the RC that the last one had.
        informed = now >= self._health_due
        return VehicleState(
            kind=self.table.kind,
            connected=self.link.connected(now, self.armed, position_ok and informed),
            armed=self.armed,
            mode=self.mode.name,
            control=self.mode.control,
            phase=self._phase(),
            position_ok=position_ok,
            rc=self._rc if self._watches_rc(values) else Link.NEVER_HEARD,
            rc_channels=self._channels if self._rc is Link.UP else (),
            own_failsafe=self._system_status in (CRITICAL, EMERGENCY),
            own_leak_alarm=self._leaking,
            obeying=self.obeying,
            local_offset=local_offset,
        )

    def _watches_rc(self, values: Values) -> bool:
        """With its RC failsafe off, as a sub's is by default, ArduPilot never calls RC lost."""
        default = self.table.kind is not VehicleKind.SUB
        return bool(values.get("FS_THR_ENABLE", values.get("THR_FAILSAFE", default)))

    def _recognise(self, name: str) -> Mode:
        if not self.identified and self.table.find(name).control is Control.UNKNOWN:
            # Without raw frames, as in most bags, a mode's name is the only hint at the autopilot.
            knowing = [each for each in TABLES if name in (mode.name for mode in each.modes)]
            knowing.sort(key=lambda each: each.kind is not self.table.kind)
            self.table = next(iter(knowing), self.table)
        return self.table.find(name)

    def _phase(self) -> Phase:
        if not self.heard:
            return Phase.UNKNOWN
        if not self.armed:
            return Phase.GROUND
        if self.table.kind in (VehicleKind.SUB, VehicleKind.ROVER):
            return Phase.UNDER_WAY
        if self._beat_at - self._landed_at < PHASE_TIMEOUT:
            return self._landed
        if self.table.firmware is Firmware.PX4:  # It is "active" from the moment it arms.
            return Phase.UNKNOWN
        return {STANDBY: Phase.GROUND, ACTIVE: Phase.UNDER_WAY}.get(
            self._system_status, Phase.UNKNOWN
        )
