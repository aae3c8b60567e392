"""Debounces every leak probe."""

import math
from functools import partial

from geofence_guard.errors import InputError
from geofence_guard.leak import wet_test
from geofence_guard.leak.probe import Probe, ProbeState
from geofence_guard.leak.settings import LeakSettings
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.world.events import Health, Level
from geofence_guard.world.reports import LeakReport
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import VehicleState

NEWS = {
    ProbeState.LEAK: ("leak", "leak at probe {}", Level.ERROR),
    ProbeState.FAULT: ("probe_fault", "leak probe {} is not working", Level.WARN),
    ProbeState.NOISY: ("probe_noisy", "noisy probe {}: check its wiring", Level.WARN),
}
REPEAT = 1.0


class LeakDebounce(Component):
    name = "leak_debounce"
    period = 0.1
    outputs = (topics.LEAK_STATUS,)

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        self._settings = parameters[LeakSettings]
        self._names: list[str] = []
        self._probes: dict[str, Probe] = {}
        self._states: dict[str, ProbeState] = {}
        self._test: wet_test.WetTest | None = None
        self._testing = False
        self._own_alarm = False
        self._report = LeakReport()
        self._report_due = -math.inf
        for name in (*self._settings.leak_probes, *self._settings.pins):
            self.watch(name)
        driver.subscribe(topics.VEHICLE, self._on_vehicle)
        driver.offer("wet_test", self._start_test)

    def watch(self, name: str) -> None:
        if name not in self._names:
            self._names.append(name)
            self.driver.subscribe(topics.leak_raw(name), partial(self.sample, name=name))

    def sample(self, now: float, level: float, name: str) -> None:
        if math.isnan(level):
            return
        high = level if isinstance(level, bool) else level > self._settings.leak_threshold
        wet = high != (name in self._settings.leak_wet_when_low)
        self._probe(now, name).sample(now, wet)
        if self._test:
            self._test.sample(name, wet)

    def configure(self, parameters: Parameters) -> None:
        super().configure(parameters)
        self._settings = parameters[LeakSettings]
        for probe in self._probes.values():
            probe.settings = self._settings

    def tick(self, now: float) -> None:
        stuck = self._stuck(now)
        for name in self._names:
            state = self._probe(now, name).state(now)
            if name in stuck and state is not ProbeState.LEAK:
                state = ProbeState.FAULT
            if state is not self._states.get(name):
                self._change(now, name, state)
        if now >= self._report_due:
            self._report_due = now + REPEAT
            self._report = LeakReport(
                *map(self._probes_in, (ProbeState.LEAK, ProbeState.FAULT, ProbeState.NOISY))
            )
            self.driver.publish(topics.LEAK_STATUS, self._report)

    def health(self, now: float) -> Health:
        troubles = [
            Health(NEWS[state][2], NEWS[state][1].format(name))
            for name, state in self._states.items()
            if state in NEWS
        ]
        if self._own_alarm:
            troubles.append(Health(Level.WARN, "the autopilot reports a leak"))
        dry = f"dry: {', '.join(self._names)}" if self._names else "no probes, so no leak detection"
        return Health.worst(troubles, otherwise=dry)

    def _probe(self, now: float, name: str) -> Probe:
        if name not in self._probes:
            self._probes[name] = Probe(now, self._settings)
        return self._probes[name]

    def _probes_in(self, state: ProbeState) -> tuple[str, ...]:
        return tuple(name for name, present in self._states.items() if present is state)

    def _change(self, now: float, name: str, state: ProbeState) -> None:
        if self._states.get(name) is ProbeState.LEAK:
            self.announce(now, "leak_cleared", f"probe {name} is dry again")
        elif name in self._states and state is ProbeState.DRY:
            self.announce(now, "probe_ok", f"leak probe {name} is working")
        if state in NEWS:
            kind, text, level = NEWS[state]
            self.announce(now, kind, text.format(name), level)
        self._states[name] = state
        self._report_due = now
        self.driver.publish(topics.leak_state(name), state.value)

    def _on_vehicle(self, now: float, vehicle: VehicleState) -> None:
        if vehicle.own_leak_alarm and not self._own_alarm:
            self.announce(now, "autopilot_leak", "the autopilot reports a leak", Level.WARN)
        self._own_alarm = vehicle.own_leak_alarm

    def _start_test(self, now: float) -> str:
        if not self._names:
            raise InputError("there are no probes to test; set leak_probes or leak_gpio")
        self._test, self._testing = wet_test.WetTest(now, self._names), True
        return f"wet {', '.join(self._names)} within {wet_test.DURATION:g} s"

    def _stuck(self, now: float) -> list[str]:
        """The probes that failed the wet test and have not changed since."""
        if self._test is None or now < self._test.ends:
            return []
        stuck = self._test.unchanged()
        if self._testing and stuck:
            self.announce(now, "wet_test_failed", f"no change on {', '.join(stuck)}", Level.ERROR)
        elif self._testing:
            self.announce(now, "wet_test_passed", "every leak probe answered")
        self._testing = False
        return stuck
