"""The mavros_bridge node: the listener, and everything that is sent to the autopilot."""

import math
from functools import partial
from typing import cast

from geofence_guard.autopilot import frames, services
from geofence_guard.autopilot.deadman import Deadman
from geofence_guard.autopilot.mavros_topics import READINESS
from geofence_guard.autopilot.modes import SUB, Firmware, Mode
from geofence_guard.autopilot.orders import DISARM, Orders, Request
from geofence_guard.autopilot.pilot_texts import PilotTexts
from geofence_guard.autopilot.services import Call
from geofence_guard.autopilot.setpoint_forms import in_local_frame
from geofence_guard.autopilot.settings import BridgeSettings
from geofence_guard.autopilot.streams import Streams, wanted_rates
from geofence_guard.guard.mavros_listener import MavrosListener
from geofence_guard.guard.mavros_port import MavrosPort
from geofence_guard.guard.mavros_readiness import ReadinessWatch
from geofence_guard.guard.mavros_transfers import Transfers
from geofence_guard.guard.mavros_upload import FenceUpload
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Driver
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.wiring.topic import Message
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.events import Health, Level
from geofence_guard.world.reports import LeakReport
from geofence_guard.world.setpoints import STOP, Setpoint
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import Control, VehicleKind, VehicleState
from geofence_guard.world.zones import ZoneSet

LEAK_REPORTER = 194
"""MAV_COMP_ID_ONBOARD_COMPUTER4. MAVROS is 191."""
LEAK_PERIOD = 0.5
HICCUP = 1.0
"""A link that is back within this many seconds is not worth alarming the pilot."""
CATCH_UP = 3.0
"""The most seconds that a bridge started in flight waits for the autopilot's parameters."""


def _ignore(_now: float, _response: Message | None) -> None:
    pass


class MavrosBridge(MavrosListener):
    outputs = (*MavrosListener.outputs, READINESS)
    reports_absence = True
    origin_patience = 10.0

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        self._port = port = cast(MavrosPort, driver)
        self._deadman = Deadman()
        self._orders = Orders(self.announce)
        self._streams = Streams(wanted_rates(parameters[BridgeSettings].position_rate))
        self._texts = PilotTexts()
        self._transfers = Transfers(port, self.setup)
        self._watch = ReadinessWatch(self, port, self._transfers)
        self._fence = ZoneSet()
        self._command: object = None
        self._before = self.state
        self._alive = self._ever_connected = False
        self._leak_due, self._alarm_due = -math.inf, math.inf
        self._started = math.inf
        FenceUpload(self, port, self._transfers, lambda: self._fence)
        for topic in topics.SAFE:
            driver.subscribe(topic, self._on_safe)
        driver.subscribe(topics.ORDER, self._on_order)
        driver.subscribe(topics.EVENTS, self._texts.take)
        driver.subscribe(topics.LEAK_STATUS, self._on_leak)
        driver.subscribe(self.mavros.parameter, self._transfers.on_parameter)
        driver.subscribe(FENCE, self._on_fence)

    def tick(self, now: float) -> None:
        self.setup.withheld = self._catching_up(now)
        super().tick(now)
        self._notice_changes(now, self._before, self.state)
        self._before = self.state
        if self._deadman.stop_due(now, self.state):
            self.driver.publish(self.mavros.send_target, STOP)
            if self._deadman.just_tripped and not self._holding():
                self.announce(now, "setpoints_stopped", "setpoints stopped: braking", Level.WARN)
        self._obey(now)
        self._keep_up(now)
        self._watch.step(now, bool(self._fence.zones), self._orders.failure)

    def health(self, now: float) -> Health:
        problems = self._watch.readiness.problems
        level = max((each.level for each in problems), default=Level.OK)
        return Health(level, "; ".join(each.message for each in problems) or "ready")

    def configure(self, parameters: Parameters) -> None:
        super().configure(parameters)
        self._streams.rates = wanted_rates(parameters[BridgeSettings].position_rate)

    def on_frame(self, now: float, message: Message) -> None:
        super().on_frame(now, message)
        if self.from_autopilot(message):
            self._watch.frame_at = now
            self._streams.heard(message.msgid)

    def _catching_up(self, now: float) -> bool:
        """After a restart, a half-read fence or limits would replace the whole ones in force."""
        self._started = min(self._started, now)
        may_be_flying = self.status.armed or not self.status.heard
        unread = not self._transfers.parameters_read
        return may_be_flying and unread and now - self._started < CATCH_UP

    def _keep_up(self, now: float) -> None:
        was_alive, self._alive = self._alive, self.status.link.alive(now)
        if not self._alive:
            self._transfers.abandon(now)
            return
        if not was_alive:
            self._command = None
            self._streams.restart(now)
            self._transfers.restart(now)
        idle = not self._command and not self._orders.busy
        if idle and (wanted := self._streams.next_request(now)):
            self._send_command(services.stream(*wanted))
        self._transfers.step(now, self.parameters[BridgeSettings].fence_pull_period)
        for text in self._texts.due(now):
            self.driver.publish(self.mavros.send_text, text)

    def _notice_changes(self, now: float, before: VehicleState, state: VehicleState) -> None:
        if state.connected and not before.connected:
            again, self._ever_connected = " again" * self._ever_connected, True
            self.announce(now, "autopilot_connected", f"connected to the autopilot{again}")
        elif before.connected and not state.connected:
            self._alarm_due = now + HICCUP
        elif not state.connected and now >= self._alarm_due:
            self._alarm_due = math.inf
            self.announce(now, "autopilot_lost", "lost MAVROS or the autopilot", Level.ERROR)
        elif state.armed > before.armed or (
            state.control is Control.MISSION and state.mode != before.mode
        ):
            self._transfers.hasten(now)

    def _holding(self) -> bool:
        """A sub holds in its setpoint mode, and must then follow no setpoint."""
        return self._orders.order.action is Action.HOLD and self.state.obeying is Action.HOLD

    def _on_safe(self, now: float, setpoint: Setpoint) -> None:
        state, table = self.state, self.status.table
        # PX4 enters OFFBOARD only once setpoints flow.
        taken = state.control is Control.SETPOINTS or table.firmware is Firmware.PX4
        if not taken or table.kind is VehicleKind.PLANE or self._holding():
            return
        topic = self.mavros.send_attitude if setpoint.attitude else self.mavros.send_target
        self.driver.publish(topic, in_local_frame(setpoint, self.locator.offset))
        self._deadman.forwarded(now, setpoint)

    def _on_order(self, now: float, order: Order) -> None:
        self._orders.take(order)
        self._obey(now)

    def _obey(self, now: float) -> None:
        self._orders.keep_afloat(self.state, shallow=self.status.shallow)
        if request := self._orders.step(now, self.status.table, self.state):
            self._ask(now, request)

    def _ask(self, now: float, request: Request) -> None:
        mode, action = request
        if mode is DISARM:
            self._send_command(services.disarm(), mode)
            return
        self.status.expect(now, mode, action)
        command = services.command_mode(self.status.table.firmware, mode)
        if mode == self.status.mode:
            self.report(now)
        elif not self.status.identified:  # On another kind of vehicle, a number is another mode.
            self._port.request(services.send_mode(mode.name), _ignore)
        elif self._command or not self._send_command(command, mode):
            self._port.request(services.send_mode(mode.number), _ignore)

    def _send_command(self, call: Call, mode: Mode | None = None) -> bool:
        sent = self._port.request(call, partial(self._on_answer, call, mode))
        self._command = call if sent else None
        return sent

    def _on_answer(
        self, call: Call, mode: Mode | None, now: float, response: Message | None
    ) -> None:
        if self._command is call:
            self._command = None
        if mode and (accepted := services.verdict(response)) is not None:
            self._orders.answered(now, mode, accepted)

    def _on_leak(self, now: float, report: LeakReport) -> None:
        """Trip ArduSub's own alarm, which ground stations show and its leak failsafe acts on."""
        ardusub = self.status.identified and self.status.table is SUB
        if report.leaking and ardusub and now >= self._leak_due:
            self._leak_due = now + LEAK_PERIOD
            system = self.parameters[BridgeSettings].autopilot_system
            self.driver.publish(self.mavros.send_frame, frames.leak_frame(system, LEAK_REPORTER))

    def _on_fence(self, _now: float, fence: ZoneSet) -> None:
        self._fence = fence
