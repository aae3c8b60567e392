"""What a log says about its failsafes, whatever its format. Times are in seconds."""

import math
from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np

from geofence_guard.autopilot.modes import COPTER, Mode, ModeTable
from geofence_guard.formats.logs.timeline import Timeline
from geofence_guard.world.site import Floats, Site
from geofence_guard.world.state import Control
from geofence_guard.world.vectors import ZERO, Vec
from geofence_guard.world.zones import ZoneSet

NO_MODE = Mode("", -1, Control.UNKNOWN)
DISARM = Mode("disarm", -1, Control.LAND)
SIMULATOR_PREFIX = "SIM_"


class Cause(Enum):
    GCS_LOSS = "gcs_loss"
    RC_LOSS = "rc_loss"
    BATTERY = "battery"
    FENCE = "fence"
    LEAK = "leak"


class Moment(NamedTuple):
    """A time that is known only to the log's sampling."""

    seen: float
    earliest: float
    latest: float

    @classmethod
    def exactly(cls, t: float) -> "Moment":
        return cls(t, t, t)


class Alarm(NamedTuple):
    """The autopilot saying that a failsafe began."""

    when: Moment
    cause: Cause | None
    """None where it shows only that some failsafe did."""
    detail: str = ""
    """Tells a battery's pack and level apart, as in `battery 1 low`."""
    carries_on: bool = False
    """It also said that its options tell it to stay in its mode."""


class Step(NamedTuple):
    """A change of mode, or a disarm."""

    when: Moment
    mode: Mode
    cause: Cause | None = None
    asked_for: bool = False
    """The log gives a reason that is none of the causes, such as a pilot's switch."""


class Spell(NamedTuple):
    """A lost radio or a wet probe, in the few logs that show when one began."""

    cause: Cause
    what: str
    """As in `The radio was lost`."""
    onset: Moment
    end: float
    joystick: bool = False
    """A joystick may not be the only control, so its silence need not call for an action."""


class Sender(NamedTuple):
    """A source of the messages that keep a link alive. A DataFlash log knows only its port."""

    name: str
    system: int | None = None
    component: int | None = None
    is_ground_station: bool = True
    identified: bool = True
    """False where the log only counts a port's packets, whoever sent them."""


class Contact(NamedTuple):
    """A sender was heard at `t`. Others of its messages may lie between the two bounds."""

    t: float
    silent_until: float
    silent_from: float


class Samples:
    """Rows of numbers, with the time first, kept compactly."""

    def __init__(self, width: int) -> None:
        self._width, self._numbers = width, array("d")
        self.add = self._numbers.extend

    def __len__(self) -> int:
        return len(self._numbers) // self._width

    def table(self) -> Floats:
        return np.array(self._numbers).reshape(-1, self._width)


@dataclass
class FlightLog:
    clock: str
    """What the times count from, in words."""
    table: ModeTable = COPTER
    firmware: str = ""
    start: float = 0.0
    end: float = 0.0
    epoch: float | None = None
    """The Unix time at 0."""
    notes: list[str] = field(default_factory=list)

    parameters: dict[str, Timeline[float]] = field(default_factory=dict)
    armed: Timeline[bool] = field(default_factory=lambda: Timeline(False))
    mode: Timeline[Mode] = field(default_factory=lambda: Timeline(NO_MODE))
    steps: list[Step] = field(default_factory=list)
    alarms: list[Alarm] = field(default_factory=list)
    blackouts: list[tuple[float, float]] = field(default_factory=list)
    """When a log that was made off the autopilot heard nothing from it."""

    contacts: dict[Sender, list[Contact]] = field(default_factory=lambda: defaultdict(list))
    lists_all_senders: bool = False
    """Whether a sender that is absent from `contacts` was surely never heard."""
    spells: list[Spell] = field(default_factory=list)
    throttle: Samples = field(default_factory=lambda: Samples(2))
    """Pulse width, which some receivers drop when they lose the transmitter."""
    batteries: dict[int, Samples] = field(default_factory=lambda: defaultdict(lambda: Samples(5)))
    """By pack from 0: volts, volts at rest, mAh used, share left. NaN where unknown."""

    site: Site = field(default_factory=Site)
    home: Timeline[Vec] = field(default_factory=lambda: Timeline(ZERO))
    track: Floats = field(default_factory=lambda: np.empty((0, 4)))
    """Rows of time, east, north and up."""
    zones: Timeline[ZoneSet] = field(default_factory=lambda: Timeline(ZoneSet()))
    """The polygons and circles on the autopilot."""
    fence_on: Timeline[bool | None] = field(default_factory=lambda: Timeline(None))
    """As switched in flight, which the parameters do not show."""
    breach_flag: Samples = field(default_factory=lambda: Samples(2))
    """1 while the autopilot holds that it is in breach."""

    _raised: set[Cause] = field(default_factory=set)

    @property
    def throttle_channel(self) -> int:
        mapping = self.parameters.get("RCMAP_THROTTLE")
        return int(mapping.values[-1]) if mapping and 1 <= mapping.values[-1] <= 14 else 3

    def set_parameter(self, t: float, name: str, value: float) -> None:
        """The first value holds from the start, since a download takes a while."""
        if math.isfinite(value) and not name.startswith(SIMULATOR_PREFIX):
            self.parameters.setdefault(name, Timeline(value)).set(t, value)

    def set_mode(self, step: Step) -> None:
        known = self.mode.values[-1] is not NO_MODE
        if self.mode.set(step.when.seen, step.mode) and (known or step.cause):
            self.steps.append(step)

    def set_armed(self, when: Moment, armed: bool, cause: Cause | None = None) -> None:
        if self.armed.set(when.seen, armed) and not armed:
            self.steps.append(Step(when, DISARM, cause))

    def raise_alarm(self, alarm: Alarm, *, lasting: bool = False) -> None:
        """A `lasting` alarm is repeated until it clears, and only its first report counts."""
        if not (lasting and alarm.cause in self._raised):
            self.alarms.append(alarm)
        if alarm.cause:
            self._raised.add(alarm.cause)

    def clear_alarms(self, *causes: Cause) -> None:
        self._raised.difference_update(causes)
