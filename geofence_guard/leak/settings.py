"""The leak debounce's parameters."""

import re
from dataclasses import dataclass

from geofence_guard.errors import InputError
from geofence_guard.world.settings import setting

PROBE_NAME = r"[A-Za-z_]\w*"


@dataclass(frozen=True)
class LeakSettings:
    leak_probes: tuple[str, ...] = setting(
        (), "Probes that must speak. Any other `leak/<probe>/raw` is used too.", fixed=True
    )
    leak_gpio: tuple[str, ...] = setting(
        (), "Probes on the companion's pins, each as `bow=/dev/gpiochip0:17`.", fixed=True
    )
    leak_wet_when_low: tuple[str, ...] = setting((), "Probes of the opposite polarity.")
    leak_threshold: float = setting(2.0, "Volts above which an analog probe is high.")
    leak_wet_time: float = setting(5.0, "Seconds wet before the alarm.", 0.1, 600)
    leak_hold_time: float = setting(3.0, "Seconds dry before the alarm ends.", 0, 600)
    leak_silence: float = setting(2.0, "Seconds with no sample that make a fault.", 0.1, 600)

    def __post_init__(self) -> None:
        for name in (*self.leak_probes, *self.pins):
            if not re.fullmatch(PROBE_NAME, name, re.ASCII):
                raise InputError(f"the probe name '{name}' may hold only letters, digits and _")

    @property
    def pins(self) -> dict[str, tuple[str, int]]:
        """The chip and line of each GPIO probe."""
        pins = {}
        for entry in self.leak_gpio:
            if not (match := re.fullmatch(r"(.+)=(.+):(\d+)", entry)):
                raise InputError(f"leak_gpio '{entry}' must look like bow=/dev/gpiochip0:17")
            pins[match[1]] = match[2], int(match[3])
        return pins
