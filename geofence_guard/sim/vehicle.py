"""The built-in vehicle as a node. It stands where the bridge stands."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from geofence_guard.autopilot.deadman import Deadman
from geofence_guard.errors import InputError
from geofence_guard.formats.files import expanded
from geofence_guard.guard.sim_settings import SimSettings
from geofence_guard.leak.settings import LeakSettings
from geofence_guard.sim.craft import Craft
from geofence_guard.sim.cues import SIM_EVENT, Cue
from geofence_guard.sim.guidance import STEP
from geofence_guard.sim.instruments import Instruments
from geofence_guard.sim.scenario import SUB_PROBES, Scenario, cue_reader, fence_files, read_scenario
from geofence_guard.sim.scene import Scene
from geofence_guard.sim.stack import Stack
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.events import Health, Level
from geofence_guard.world.setpoints import STOP, Setpoint
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import Link, VehicleKind, VehicleState
from geofence_guard.world.vehicle import VehicleSettings

STATE_PERIOD = 0.2
LONGEST_CATCH_UP = 2.0
RC_CENTRE, RC_THROW = 1500, 500
SLACK = 1e-4
"""For rounding in sums of times."""


class SimVehicle(Component):
    name = "sim_vehicle"
    period = STEP
    outputs = (
        *(topics.ODOM, topics.BATTERY, topics.VEHICLE, topics.HEARTBEAT),
        *(topics.SITE, topics.LIMITS, topics.MISSION),
        *Stack.TOPICS,
    )

    def __init__(
        self, driver: Driver, parameters: Parameters, scenario: Scenario | None = None
    ) -> None:
        super().__init__(driver, parameters)
        self._unannounced = scenario is None
        scenario = scenario or _live_scenario(parameters)
        self._reader = cue_reader(scenario.parameters)
        self.scene = scene = Scene(scenario)
        self.craft = Craft(scene.build, scene.kind, scene.ground_under)
        self._instruments = Instruments(
            driver, self.craft, scene.build, scenario.parameters[LeakSettings], scenario.obstacles
        )
        self._stack, self._deadman = Stack(driver), Deadman()
        self._cues = deque(scenario.cues)
        self._in_transit: deque[tuple[float, Callable[[], None]]] = deque()
        self._start: float | None = None
        self._steps = 0
        self._state = VehicleState(scene.kind, rc=Link.UP)
        self._sent, self._state_due = self._state, -math.inf
        self._order, self._interrupted = Order(), ""

        driver.publish(topics.SITE, scene.site)
        driver.publish(topics.LIMITS, {"vehicle": scene.kind.value, **asdict(scene.build.limits)})
        for topic in topics.SAFE:
            driver.subscribe(topic, self._on_setpoint)
        driver.subscribe(topics.ORDER, self._on_order)
        driver.subscribe(SIM_EVENT, self._on_event)

    def tick(self, now: float) -> None:
        if self._start is None or now - self._clock() > LONGEST_CATCH_UP:
            self._start = now - self._steps * STEP
        while self._clock() + STEP < now + SLACK:
            while self._in_transit and self._in_transit[0][0] < self._clock() + STEP / 2:
                self._in_transit.popleft()[1]()
            self.craft.step()
            self._steps += 1
        if self._unannounced:
            self._unannounced = False
            place = ", ".join(f"{each:.0f}" for each in self.craft.position)
            self.announce(now, "simulated", f"{self.health(now).message}; it is at ({place})")
        self._send_state(now)
        self._instruments.tick(min(now, round(self._clock(), 6)))
        while self._cues and self._cues[0].t < self._steps * STEP + SLACK:
            self._play(now, self._cues.popleft())
        self._stack.tick(now)
        if self._deadman.stop_due(now, self._state):
            self._send(now, partial(self.craft.command, STOP))
            if self._deadman.just_tripped and not self._holding():
                self.announce(now, "setpoints_stopped", "safe setpoints ceased: stop", Level.WARN)

    def health(self, now: float) -> Health:
        return Health(Level.OK, f"simulated {self.scene.kind.value}: no real vehicle is guarded")

    def play(self, now: float, event: object) -> None:
        """Carry out a scenario event at once. Raises InputError for a bad one."""
        for cue in self._reader.read(event, "the event"):
            self._play(now, cue)

    def _clock(self) -> float:
        return (self._start or 0.0) + self._steps * STEP

    def _send(self, now: float, arrive: Callable[[], None]) -> None:
        self._in_transit.append((now + self.scene.build.delay, arrive))

    def _send_state(self, now: float) -> None:
        craft, state = self.craft, self._state
        if (craft.armed, craft.mode, craft.phase) != (state.armed, state.mode, state.phase):
            self._note(armed=craft.armed, mode=craft.mode, control=craft.control, phase=craft.phase)
        if self._state is not self._sent or now > self._state_due:
            self._sent, self._state_due = self._state, now + STATE_PERIOD - STEP / 2
            self.driver.publish(topics.VEHICLE, self._state)

    def _note(self, **changes: Any) -> None:
        self._state = self._state._replace(**changes)

    def _holding(self) -> bool:
        """A sub holds in its setpoint mode, so there a hold is kept by passing nothing on."""
        return self._order.action is Action.HOLD and self._state.obeying is Action.HOLD

    def _on_setpoint(self, now: float, setpoint: Setpoint) -> None:
        if not self._holding():
            self._deadman.forwarded(now, setpoint)
            self._send(now, partial(self.craft.command, setpoint))

    def _on_order(self, now: float, order: Order) -> None:
        if order[:2] != self._order[:2]:
            self._send(now, partial(self._obey, order))
        self._order = order

    def _obey(self, order: Order) -> None:
        craft, obeying = self.craft, self._state.obeying
        if order.action is None:
            if order.resume and obeying is Action.HOLD:
                craft.set_mode(self._interrupted)
                self._note(obeying=None)
            return
        if order.action is Action.HOLD and obeying is not Action.HOLD:
            self._interrupted = craft.mode
        if order.action is Action.DISARM:
            craft.armed = False
        elif order.route:
            craft.set_mode(craft.modes.setpoint_mode)
        else:
            last_resort = ("SURFACE" if craft.is_sub else "LAND",)
            craft.set_mode(craft.modes.responses.get(order.action, last_resort)[0])
        self._note(obeying=order.action)

    def _on_event(self, now: float, event: dict[str, Any]) -> None:
        try:
            self.play(now, event)
        except InputError as error:
            self.announce(now, "bad_message", f"{SIM_EVENT.name}: {error}", Level.WARN)

    def _play(self, now: float, cue: Cue) -> None:
        if cue.kind in Stack.KINDS:
            self._stack.play(now, cue)
        elif cue.kind in Instruments.KINDS:
            self._instruments.play(now, cue)
        else:
            self._play_aboard(*cue[1:])
            self._send_state(now)

    def _play_aboard(self, kind: str, value: Any) -> None:
        craft = self.craft
        match kind:
            case "pilot_mode" | "own_failsafe":
                craft.set_mode(value)
                self._note(obeying=None, own_failsafe=kind == "own_failsafe")
            case "rc_link":
                self._note(rc=Link.UP if value else Link.LOST)
            case "rc_channels" | "position_ok":
                self._note(**{kind: value})
            case "mission":
                craft.mission = value
                self.driver.publish(topics.MISSION, value)
            case "takeoff":
                craft.take_off(value)
            case "wind":
                craft.body.wind = complex(*value)
            case "sticks":
                craft.sticks = value
                pulses = tuple(round(RC_CENTRE + RC_THROW * stick) for stick in value)
                self._note(rc_channels=pulses + self._state.rc_channels[3:])
            case "armed":
                craft.armed = value


def _live_scenario(parameters: Parameters) -> Scenario:
    if path := parameters[SimSettings].scenario:
        return read_scenario(expanded(path), parameters.chosen)
    if parameters[VehicleSettings].vehicle is VehicleKind.SUB:
        parameters = parameters.with_reported({"leak_probes": SUB_PROBES})
    return Scenario(parameters, fence_files(parameters))
