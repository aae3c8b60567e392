"""Fetches the autopilot's parameters and lists, and runs the transfers that others queue.

One transfer runs at a time. Each holds one of MAVROS's four threads until it ends.
"""

import math
from functools import partial
from typing import Any

from geofence_guard.autopilot import services
from geofence_guard.autopilot.services import Call
from geofence_guard.guard.mavros_port import Answered, MavrosPort
from geofence_guard.guard.mavros_setup import WANTED, AutopilotSetup
from geofence_guard.wiring.topic import Message

RETRY_PERIOD = 2.0
HEAD_START = 1.0
"""Seconds for the stream requests to go through, before parameters fill the link."""
FEWEST_PARAMETERS = 100
"""Every autopilot has more, so fewer means that MAVROS has not yet asked for them."""
SLOW_LISTS = ("mission", "rallypoint")
LIST_SIZES = ("FENCE_TOTAL", "MIS_TOTAL", "RALLY_TOTAL")
"""ArduPilot announces these after an upload."""
SLOWER = 6
"""Missions can be long, so they are pulled this many times less often than the fence."""
MAVROS_PARAMETERS = {
    "mavros": "system_id",
    "": "system_id",  # The node's name differs between releases.
    "setpoint_velocity": "mav_frame",
    "setpoint_raw": "thrust_scaling",
}


class Transfers:
    def __init__(self, port: MavrosPort, setup: AutopilotSetup) -> None:
        self.parameters_read = False
        self.mavros_parameters: dict[str, Any] = {}
        self._port, self._setup = port, setup
        self._running: object = None
        self._due: dict[str, float] = {}
        self._jobs: list[tuple[Call, Answered]] = []

    def restart(self, now: float) -> None:
        """On connecting. Whatever was under way has died with the link."""
        self._running = None
        self._due = dict.fromkeys(("geofence", "param", *SLOW_LISTS), now + HEAD_START)

    def hasten(self, now: float) -> None:
        """A list has changed, or a mission may be about to start."""
        self._due |= dict.fromkeys(("geofence", *SLOW_LISTS), now)

    def on_parameter(self, now: float, message: Message) -> None:
        if message.param_id in LIST_SIZES:
            self.hasten(now)

    def queue(self, call: Call, answered: Answered) -> None:
        self._jobs.append((call, answered))

    def abandon(self, now: float) -> None:
        """With the link down. What was asked for must not surprise anyone when it is back."""
        while self._jobs:
            self._jobs.pop(0)[1](now, None)

    def step(self, now: float, period: float) -> None:
        if self._running:
            return
        if self._jobs:
            self._start(now, *self._jobs.pop(0))
            return
        name = min(self._due, key=self._due.__getitem__)
        if now < self._due[name]:
            return
        self._due[name] = math.inf
        if name == "param":
            self._start(now, services.pull_parameters(force=False), self._on_parameters_pulled)
        else:
            wait = period * (SLOWER if name in SLOW_LISTS else 1)
            self._start(now, services.pull(name), partial(self._on_pulled, name, wait))

    def _start(self, now: float, call: Call, answered: Answered) -> None:
        def finish(then: float, response: Message | None) -> None:
            if self._running is finish:
                self._running = None
            answered(then, response)

        self._running = finish
        if not self._port.request(call, finish):
            finish(now, None)

    def _on_pulled(self, name: str, wait: float, now: float, response: Message | None) -> None:
        again = now + (wait if response and response.success else RETRY_PERIOD)
        self._due[name] = min(self._due[name], again)

    def _on_parameters_pulled(self, now: float, response: Message | None) -> None:
        self._due["param"] = now + RETRY_PERIOD
        if response and response.success and response.param_received < FEWEST_PARAMETERS:
            self._start(now, services.pull_parameters(force=True), self._list_parameters)
        else:
            self._list_parameters(now, response)

    def _list_parameters(self, now: float, response: Message | None) -> None:
        if response and response.success:
            self._start(now, services.LIST_PARAMETERS, self._on_listed)
        for node, name in MAVROS_PARAMETERS.items():
            call = services.get_parameters(node, [name])
            self._port.request(call, partial(self._on_mavros_parameter, name))

    def _on_listed(self, now: float, response: Message | None) -> None:
        # MAVROS logs a warning for each name that it is asked for and lacks.
        if response and (names := sorted(WANTED.intersection(response.result.names))):
            self._start(now, services.get_parameters("param", names), partial(self._on_read, names))

    def _on_read(self, names: list[str], _now: float, response: Message | None) -> None:
        values = list(map(services.parameter_value, response.values)) if response else []
        if len(values) == len(names) and None not in values:
            self._setup.take(dict(zip(names, values, strict=True)))
            # From here on, the autopilot announces each change.
            self.parameters_read, self._due["param"] = True, math.inf

    def _on_mavros_parameter(self, name: str, _now: float, response: Message | None) -> None:
        for value in map(services.parameter_value, response.values if response else ()):
            if value is not None:
                self.mavros_parameters[name] = value
