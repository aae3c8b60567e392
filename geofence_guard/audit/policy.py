"""What a vehicle's parameters say that each failsafe should do."""

import math
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from geofence_guard.formats.logs.model import FlightLog, Sender
from geofence_guard.formats.logs.timeline import Timeline
from geofence_guard.world.site import Floats
from geofence_guard.world.zones import ZoneSet


class Response(Enum):
    OFF = auto()
    WARN = auto()
    ACT = auto()
    UNKNOWN = auto()


class Rule(NamedTuple):
    response: Response
    delay: float | None
    """From the onset to the action. None when the parameters do not say."""
    parameters: tuple[str, ...] = ()
    slack: float = 0.0
    """How much later than that the autopilot may notice, by design."""
    exemption: str = ""
    """Why it is set to raise the alarm but carry on, in the mode that it is in."""
    reason_off: str = ""
    modes: tuple[str, ...] = ()
    """Modes that carry it out, besides those that hold, return or land."""
    lands: bool = False
    """Then holding or returning already is not enough."""


class BatteryLimit(NamedTuple):
    level: str
    margins: Floats
    """For each sample of the pack: negative past the limit, and NaN when there is none."""
    timer: bool = False
    """Whether the rule's delay applies."""


class FenceLimits(NamedTuple):
    """For each time asked about. A limit that is off is infinite."""

    ceiling: Floats
    radius: Floats
    zones: bool
    union: bool = False


class Policy:
    """One autopilot's failsafes. `overrides` stand in for the log's parameters."""

    ground_station_id: tuple[str, ...] = ()
    """The parameter that says whose heartbeats count."""
    zones: ZoneSet | None = None
    """A fence that is judged whole, with its heights and times, like one that the user gives."""

    def __init__(self, log: FlightLog, overrides: Mapping[str, float]) -> None:
        self.log = log
        self._values = log.parameters | {name: Timeline(each) for name, each in overrides.items()}

    def counts(self, sender: Sender) -> bool:
        """Whether hearing this sender keeps the link failsafe off."""
        return sender.is_ground_station

    def link(self, t: float) -> Rule:
        raise NotImplementedError

    def radio(self, t: float) -> Rule:
        raise NotImplementedError

    def joystick(self, t: float) -> Rule:
        return self.radio(t)

    def low_throttle(self, times: Floats) -> tuple[Floats, float]:
        """The pulse width below which the radio counts as lost, and for how many seconds."""
        return np.full(len(times), np.nan), 0.0

    def battery(self, t: float, pack: int, level: str) -> Rule:
        raise NotImplementedError

    def battery_limits(self, pack: int, samples: Floats) -> Iterator[BatteryLimit]:
        """In rising severity."""
        raise NotImplementedError

    def fence(self, t: float) -> Rule:
        raise NotImplementedError

    def fence_limits(self, times: Floats) -> FenceLimits:
        raise NotImplementedError

    def leak(self, t: float) -> Rule:
        return Rule(Response.UNKNOWN, None)

    def name(self, *spellings: str) -> str:
        """The spelling that this firmware uses, or else the first."""
        return next((each for each in spellings if each in self._values), spellings[0])

    def get(self, t: float, name: str) -> float | None:
        return self._values[name].at(t) if name in self._values else None

    def bits(self, t: float, name: str, default: int = 0) -> int:
        value = self.get(t, name)
        return default if value is None else int(value)

    def series(self, times: Floats, name: str) -> Floats:
        timeline = self._values.get(name, Timeline(math.nan))
        values: Floats = np.array(timeline.values, float)[timeline.indices(times)]
        return values

    def shown(self, t: float, *names: str) -> tuple[str, ...]:
        values = (self.get(t, name) for name in names)
        return tuple(
            name if value is None else f"{name}={value:g}"
            for name, value in zip(names, values, strict=True)
        )

    def rule(
        self,
        t: float,
        switch: str,
        timer: str | None = None,
        default_delay: float = 0.0,
        *,
        off: tuple[int, ...] = (0,),
        warn: tuple[int, ...] = (),
        land: tuple[int, ...] = (),
    ) -> Rule:
        """A timer takes its default only where the switch shows that the parameters are known."""
        value = self.get(t, switch)
        responses = dict.fromkeys(off, Response.OFF) | dict.fromkeys(warn, Response.WARN)
        response = Response.UNKNOWN if value is None else responses.get(int(value), Response.ACT)
        delay = self.get(t, timer) if timer else default_delay
        if delay is None and value is not None:
            delay = default_delay
        shown = self.shown(t, switch, *([timer] if timer else []))
        return Rule(response, delay, shown, lands=value in land)


def set_or(values: Floats, otherwise: float) -> Floats:
    """Autopilots switch a limit off with 0."""
    return np.where(values > 0, values, otherwise)
