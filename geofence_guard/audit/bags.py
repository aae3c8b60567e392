"""A bag as a flight log: the autopilot's failsafes in MAVROS's topics, the guard's in its own."""

import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from geofence_guard.audit.auditor import policy_for
from geofence_guard.audit.own_policy import OwnPolicy
from geofence_guard.audit.policy import Policy
from geofence_guard.autopilot.modes import Firmware, Mode, table_for
from geofence_guard.autopilot.services import parameter_value, read_items
from geofence_guard.formats.bags.reader import open_bag
from geofence_guard.formats.logs.model import Alarm, Cause, FlightLog, Moment, Samples, Spell, Step
from geofence_guard.formats.logs.telemetry import FENCE_SENSOR, Telemetry
from geofence_guard.formats.logs.texts import read_text
from geofence_guard.formats.logs.timeline import Timeline
from geofence_guard.formats.logs.uploads import set_fence
from geofence_guard.formats.mapped import Progress
from geofence_guard.guard.parameters import parameters
from geofence_guard.leak.settings import LeakSettings
from geofence_guard.replay.playback import Playback, sentences
from geofence_guard.replay.routes import find_routes
from geofence_guard.wiring import topics
from geofence_guard.wiring.bag_topics import PARAMETERS
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.wiring.topic import Message
from geofence_guard.world.actions import Order
from geofence_guard.world.events import Event
from geofence_guard.world.site import Site
from geofence_guard.world.state import Battery, Control, Link, Motion, Phase, VehicleState
from geofence_guard.world.zones import ZoneSet

CAUSES = {
    "gcs_loss": (Cause.GCS_LOSS, "", "ground link lost"),
    "rc_loss": (Cause.RC_LOSS, "", "RC lost"),
    "battery_low": (Cause.BATTERY, "battery 1 low", "battery low"),
    "battery_critical": (Cause.BATTERY, "battery 1 critical", "battery critical"),
    "fence_breach": (Cause.FENCE, "", "breach of"),
    "leak": (Cause.LEAK, "", "leak at"),
}
"""The supervisor's rows: the audit's cause, its detail, and how the fault's event starts."""
DRY_BLIP = 0.1


def read_bag(
    path: Path, overrides: Mapping[str, float], progress: Progress, namespace: str | None = None
) -> Policy:
    with open_bag(path) as bag:
        bus = Playback(bag, find_routes(bag.types, namespace))
        reader = _OfMavros(bus, overrides) if bus.routes.mavros else _OfGuard(bus, overrides)
        bus.play(progress)
    return reader.finish()


class _Reader:
    def __init__(self, bus: Playback, overrides: Mapping[str, float]) -> None:
        self.bus, self.overrides = bus, overrides
        self.log = FlightLog("the bag's start", epoch=bus.utc())
        self.telemetry = Telemetry(self.log)
        self._track = Samples(4)
        bus.subscribe(topics.ODOM, self._on_odom)
        bus.subscribe(topics.SITE, self._on_site)
        bus.subscribe(topics.HEARTBEAT, self.telemetry.on_sender)

    def complete_log(self) -> None:
        self.telemetry.finish(self.bus.now)
        self.log.track = self._track.table()
        self.log.notes += sentences(self.bus.notes)

    def assume_armed(self, missing: str) -> None:
        self.log.armed.values[0] = True
        self.log.notes.append(f"The bag lacks {missing}, so no mode or arming shows.")

    def _on_odom(self, now: float, motion: Motion) -> None:
        if motion.valid and motion.located:
            self._track.add((now, *motion.position))

    def _on_site(self, now: float, site: Site) -> None:
        self.log.site = site
        if site.home:
            self.log.home.set(now, site.home)


class _OfMavros(_Reader):
    def __init__(self, bus: Playback, overrides: Mapping[str, float]) -> None:
        super().__init__(bus, overrides)
        listener = bus.listen(parameters(bus.routes.settings))
        assert listener
        assert bus.routes.mavros
        self._status, mavros = listener.status, bus.routes.mavros
        if not bus.routes.has(mavros.state):
            self.assume_armed(mavros.state.name)
        bus.subscribe(mavros.state, self._on_state)
        bus.subscribe(mavros.texts, lambda now, each: read_text(self.log, now, each.text))
        bus.subscribe(mavros.sys_status, self._on_sys_status)
        bus.subscribe(mavros.parameter, self._on_parameter)
        bus.subscribe(mavros.fence, lambda now, each: set_fence(self.log, now, read_items(each)))
        bus.subscribe(topics.BATTERY, self._on_battery)

    def finish(self) -> Policy:
        self.complete_log()
        return policy_for(self.log, self.overrides)

    def _on_state(self, now: float, state: Message) -> None:
        if state.connected:
            if not self.log.firmware:
                self.log.table = self._status.table
            status = getattr(state, "system_status", 0)
            self.telemetry.on_state(now, self.log.table.find(state.mode), bool(state.armed), status)

    def _on_sys_status(self, now: float, status: Message) -> None:
        self.telemetry.on_sensors(now, status.sensors_present, status.sensors_enabled)
        breached = status.sensors_enabled & ~status.sensors_health & FENCE_SENSOR
        self.log.breach_flag.add((now, bool(breached)))

    def _on_parameter(self, now: float, event: Message) -> None:
        if isinstance(value := parameter_value(event.value), int | float):
            self.log.set_parameter(now, event.param_id, value)

    def _on_battery(self, now: float, battery: Battery) -> None:
        number = battery.pack.removeprefix("id")
        samples = self.log.batteries[int(number) if number.isdecimal() else 0]
        samples.add((now, battery.voltage, math.nan, math.nan, battery.level))


class _OfGuard(_Reader):
    def __init__(self, bus: Playback, overrides: Mapping[str, float]) -> None:
        super().__init__(bus, overrides)
        self.log.firmware, self.log.lists_all_senders = "geofence_guard", True
        if overrides:
            self.log.notes.append("The bag is the guard's, so --params was not used.")
        self._settings = Timeline(parameters(bus.recorded_parameters()))
        self._zones: ZoneSet | None = None
        self._order, self._answered = Order(), ""
        self._levels: dict[str, float] = {}
        self._spells: dict[str, int] = {}
        """The place in the log of the last spell of the radio and of each probe."""
        bus.routes.add(topics.ORDER)
        bus.routes.add(topics.EVENTS)
        if not bus.routes.has(topics.VEHICLE):
            self.assume_armed(f"{bus.routes.namespace}/{topics.VEHICLE.name}")
        bus.subscribe(PARAMETERS, self._on_parameters)
        bus.subscribe(FENCE, self._on_fence)
        bus.subscribe(topics.VEHICLE, self._on_vehicle)
        bus.subscribe(topics.ORDER, self._on_order)
        bus.subscribe(topics.EVENTS, self._on_event)
        bus.subscribe(topics.BATTERY, self._on_battery)
        for probe in self._settings.at(0)[LeakSettings].leak_probes:
            bus.subscribe(topics.leak_raw(probe), partial(self._on_probe, probe))

    def finish(self) -> Policy:
        self.complete_log()
        log = self.log
        log.spells = [each._replace(end=min(each.end, log.end)) for each in log.spells]
        policy = OwnPolicy(log, self._settings)
        policy.zones = self._zones
        return policy

    def _on_parameters(self, now: float, recorded: dict[str, Any]) -> None:
        self._settings.set(now, parameters(self.bus.usable(recorded)))

    def _on_fence(self, _now: float, zones: ZoneSet) -> None:
        self._zones = zones if zones.zones else None

    def _on_order(self, _now: float, order: Order) -> None:
        self._order = order

    def _on_event(self, now: float, event: Event) -> None:
        for cause, detail, words in CAUSES.values():
            if event.kind == "fault" and event.message.startswith(words):
                self.log.raise_alarm(Alarm(Moment.exactly(now), cause, detail))

    def _on_vehicle(self, now: float, vehicle: VehicleState) -> None:
        if not vehicle.connected:
            return
        log, when = self.log, Moment.exactly(now)
        log.table = table_for(Firmware.ARDUPILOT, vehicle.kind)
        row = CAUSES.get(self._order.cause) if vehicle.obeying is self._order.action else None
        mode = Mode(vehicle.mode, -1, vehicle.control)
        if row and self._order.cause == self._answered and mode != log.mode.values[-1]:
            row = None  # The landing at the end of a route or a hold is no new failsafe.
        self._answered = self._order.cause if vehicle.obeying else ""
        if vehicle.obeying and self._order.route:  # The guard flies it, in the setpoint mode.
            mode = Mode(f"{vehicle.obeying.value} by route", -1, Control.RETURN)
        asked_for = not row and not vehicle.own_failsafe
        log.set_mode(Step(when, mode, row[0] if row else None, asked_for))
        # The guard never acts on the ground.
        log.set_armed(when, vehicle.armed and vehicle.phase is not Phase.GROUND)
        self._follow(Cause.RC_LOSS, "The radio was lost", now, vehicle.rc is Link.LOST)

    def _on_battery(self, now: float, battery: Battery) -> None:
        if not math.isnan(battery.level):
            self._levels[battery.pack] = battery.level
            emptiest = min(self._levels.values())
            self.log.batteries[0].add((now, battery.voltage, math.nan, math.nan, emptiest))

    def _on_probe(self, probe: str, now: float, level: float) -> None:
        settings = self._settings.values[-1][LeakSettings]
        high = level if isinstance(level, bool) else level > settings.leak_threshold
        wet = high != (probe in settings.leak_wet_when_low)
        self._follow(Cause.LEAK, f"Probe {probe} was wet", now, wet)

    def _follow(self, cause: Cause, what: str, now: float, present: bool) -> None:
        spells, place = self.log.spells, self._spells.get(what)
        if place is not None and now - spells[place].end < DRY_BLIP:
            spells[place] = spells[place]._replace(
                end=math.inf if present else min(now, spells[place].end)
            )
        elif present:
            self._spells[what] = len(spells)
            spells.append(Spell(cause, what, Moment.exactly(now), math.inf))
