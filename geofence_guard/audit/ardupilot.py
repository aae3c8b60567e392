"""ArduPilot's failsafe parameters, which differ from vehicle to vehicle."""

import math
from collections.abc import Iterator

import numpy as np

from geofence_guard.audit.policy import BatteryLimit, FenceLimits, Policy, Response, Rule, set_or
from geofence_guard.autopilot.own_fence import CEILING, HOME_CIRCLE, UNION, UPLOADED
from geofence_guard.formats.logs.model import Sender
from geofence_guard.world.site import Floats
from geofence_guard.world.state import Control, VehicleKind

LEVELS = {"low": "LOW", "critical": "CRT"}
FULL_LIST = 500
"""With more parameters than this, one that is absent does not exist."""
CONTINUE_MISSION = 2
"""A value of FS_GCS_ENABLE and FS_THR_ENABLE."""


class ArduPilot(Policy):
    ground_station_id = ("MAV_GCS_SYSID", "SYSID_MYGCS")
    fence_types = CEILING | HOME_CIRCLE | UPLOADED
    throttle_limit = "FS_THR_VALUE"
    battery_lands: tuple[int, ...] = ()
    fence_lands: tuple[int, ...] = ()

    def counts(self, sender: Sender) -> bool:
        lowest = self.bits(self.log.end, self.name(*self.ground_station_id), 255)
        highest = max(lowest, self.bits(self.log.end, "MAV_GCS_SYSID_HI"))
        return sender.system is None or lowest <= sender.system <= highest

    def low_throttle(self, times: Floats) -> tuple[Floats, float]:
        return self.series(times, self.throttle_limit), 0.0

    def battery(self, t: float, pack: int, level: str) -> Rule:
        prefix, kind = _prefix(pack), LEVELS.get(level, "LOW")
        switch = self.name(f"{prefix}_FS_{kind}_ACT", "FS_BATT_ENABLE")
        rule = self.rule(t, switch, f"{prefix}_LOW_TIMER", 10.0, land=self.battery_lands)
        volts, _ = self._battery_limit_names(pack, kind)
        return rule._replace(parameters=rule.parameters + self.shown(t, volts))

    def battery_limits(self, pack: int, samples: Floats) -> Iterator[BatteryLimit]:
        t, raw, resting, used, _ = samples.T
        prefix = _prefix(pack)
        volts = np.where(self.series(t, f"{prefix}_FS_VOLTSRC") == 1, resting, raw)
        volts = np.where(self.series(t, f"{prefix}_LOW_TIMER") == 0, np.nan, set_or(volts, np.nan))
        left = self.series(t, f"{prefix}_CAPACITY") - used
        for level, kind in LEVELS.items():
            least_volts, least_left = (
                set_or(self.series(t, name), np.nan)
                for name in self._battery_limit_names(pack, kind)
            )
            yield BatteryLimit(level, volts - least_volts, timer=True)
            yield BatteryLimit(level, left - least_left)

    def fence(self, t: float) -> Rule:
        rule = self.rule(t, "FENCE_ACTION", land=self.fence_lands)
        rule = rule._replace(parameters=self.shown(t, "FENCE_ENABLE") + rule.parameters)
        on: float | None = self.log.fence_on.at(t)
        if on is None:
            on = self.get(t, "FENCE_ENABLE")
        if rule.response is Response.OFF:
            return rule._replace(reason_off="the fence is set only to report")
        if on is None:
            return rule._replace(response=Response.UNKNOWN)
        if not on:
            return rule._replace(response=Response.OFF, reason_off="the autopilot's fence was off")
        return rule

    def fence_limits(self, times: Floats) -> FenceLimits:
        types = self.bits(self.log.end, "FENCE_TYPE", self.fence_types)
        # The default circle and ceiling are nobody's intent while the fence is off. An upload is.
        switched = np.array(self.log.fence_on.values, float)[self.log.fence_on.indices(times)]
        report_only = self.series(times, "FENCE_ACTION") == 0
        enabled = self.series(times, "FENCE_ENABLE")
        on = np.where(np.isnan(switched) | report_only, enabled, switched) > 0
        ceiling, radius = (
            set_or(self.series(times, name) * on * bool(types & bit), math.inf)
            for name, bit in (("FENCE_ALT_MAX", CEILING), ("FENCE_RADIUS", HOME_CIRCLE))
        )
        if self.get(self.log.end, "FENCE_ALT_MAX_TP") not in (None, 1):  # Not a height above home.
            ceiling[:] = math.inf
        union = bool(self.bits(self.log.end, "FENCE_OPTIONS") & UNION)
        return FenceLimits(ceiling, radius, bool(types & UPLOADED), union)

    def _battery_limit_names(self, pack: int, kind: str) -> tuple[str, str]:
        volts, charge = f"{_prefix(pack)}_{kind}_VOLT", f"{_prefix(pack)}_{kind}_MAH"
        if pack or kind != "LOW":
            return volts, charge
        return self.name(volts, "FS_BATT_VOLTAGE"), self.name(charge, "FS_BATT_MAH")

    def _exempt(self, rule: Rule, t: float, name: str, applies: object) -> Rule:
        if not applies:
            return rule
        return rule._replace(
            exemption=f"{name} tells it to carry on in {self.log.mode.at(t).name}",
            parameters=tuple(dict.fromkeys(rule.parameters + self.shown(t, name))),
        )

    def _continuing_mission(self, rule: Rule, t: float, switch: str) -> Rule:
        applies = self.log.mode.at(t).name == "AUTO" and self.get(t, switch) == CONTINUE_MISSION
        return self._exempt(rule, t, switch, applies)


class Copter(ArduPilot):
    battery_lands = (1,)
    fence_lands = (2,)

    def link(self, t: float) -> Rule:
        rule = self.rule(t, "FS_GCS_ENABLE", "FS_GCS_TIMEOUT", 5.0, land=(5,))
        rule = self._optional(rule, t, {Control.MISSION: 2, Control.PILOT: 16})
        return self._continuing_mission(rule, t, "FS_GCS_ENABLE")

    def radio(self, t: float) -> Rule:
        rule = self.rule(t, "FS_THR_ENABLE", "RC_FS_TIMEOUT", 1.0, land=(3,))
        rule = self._optional(rule, t, {Control.MISSION: 1, Control.SETPOINTS: 4})
        return self._continuing_mission(rule, t, "FS_THR_ENABLE")

    def _optional(self, rule: Rule, t: float, bits: dict[Control, int]) -> Rule:
        bit = bits.get(self.log.mode.at(t).control, 0)
        return self._exempt(rule, t, "FS_OPTIONS", self.bits(t, "FS_OPTIONS") & bit)


class Sub(ArduPilot):
    def link(self, t: float) -> Rule:
        # Releases that lack the parameter wait 2.5 s.
        default = 2.5 if len(self.log.parameters) > FULL_LIST else 5.0
        rule = self.rule(t, "FS_GCS_ENABLE", "FS_GCS_TIMEOUT", default, warn=(1,))
        return rule._replace(modes=("ALT_HOLD",) if self.get(t, "FS_GCS_ENABLE") == 3 else ())

    def radio(self, t: float) -> Rule:
        if not self.get(t, "FS_THR_ENABLE"):
            return self.joystick(t)
        return self.rule(t, "FS_THR_ENABLE", "RC_FS_TIMEOUT", 1.0, warn=(1,))

    def joystick(self, t: float) -> Rule:
        return self.rule(t, "FS_PILOT_INPUT", "FS_PILOT_TIMEOUT", 3.0, warn=(1,))

    def low_throttle(self, times: Floats) -> tuple[Floats, float]:
        limits, delay = super().low_throttle(times)
        return np.where(self.series(times, "FS_THR_ENABLE") > 0, limits, np.nan), delay

    def fence(self, t: float) -> Rule:
        rule = super().fence(t)
        if rule.response is Response.OFF:
            return rule
        return rule._replace(response=Response.OFF, reason_off="ArduSub never acts on a breach")

    def leak(self, t: float) -> Rule:
        return self.rule(t, "FS_LEAK_ENABLE", warn=(1,))


class Rover(ArduPilot):
    fence_types = HOME_CIRCLE | UPLOADED

    def link(self, t: float) -> Rule:
        return self._delayed(
            self.rule(t, "FS_GCS_ENABLE", "FS_GCS_TIMEOUT", 5.0), t, "FS_GCS_ENABLE"
        )

    def radio(self, t: float) -> Rule:
        return self._delayed(self.rule(t, "FS_THR_ENABLE", default_delay=0.5), t, "FS_THR_ENABLE")

    def low_throttle(self, times: Floats) -> tuple[Floats, float]:
        return self.series(times, self.throttle_limit), self._wait(self.log.end)

    def fence_limits(self, times: Floats) -> FenceLimits:
        return super().fence_limits(times)._replace(ceiling=np.full(len(times), math.inf))

    def _wait(self, t: float) -> float:
        return self.rule(t, "FS_TIMEOUT", "FS_TIMEOUT").delay or 1.5

    def _delayed(self, rule: Rule, t: float, switch: str) -> Rule:
        """Both failsafes wait a further FS_TIMEOUT, and then share one action."""
        rule = rule._replace(
            delay=None if rule.delay is None else rule.delay + self._wait(t),
            parameters=rule.parameters + self.shown(t, "FS_TIMEOUT", "FS_ACTION"),
        )
        mode = self.log.mode.at(t).name
        if mode == "RTL" or (mode == "HOLD" and not self.bits(t, "FS_OPTIONS") & 1):
            return rule._replace(response=Response.OFF, reason_off=f"Rover has none in {mode}")
        if self.get(t, "FS_ACTION") == 0:
            return rule._replace(response=Response.OFF)
        return self._continuing_mission(rule, t, switch)


class Plane(ArduPilot):
    fence_types = UPLOADED
    throttle_limit = "THR_FS_VALUE"
    glide = ("FBWA", "FBWB", "AUTO")

    def link(self, t: float) -> Rule:
        rule = self.rule(t, "FS_GCS_ENABL", "FS_LONG_TIMEOUT", 5.0)._replace(modes=self.glide)
        if self.get(t, "FS_GCS_ENABL") == 3 and self.log.mode.at(t).name != "AUTO":
            return rule._replace(response=Response.OFF, reason_off="it is set to act only in AUTO")
        return self._guided(rule, t, "FS_LONG_ACTN")

    def radio(self, t: float) -> Rule:
        rule = self.rule(t, "THR_FAILSAFE", default_delay=1.0, off=(0, 2))
        rule = rule._replace(modes=self.glide, slack=self._long_wait(t))
        return self._guided(rule, t, "FS_SHORT_ACTN")

    def low_throttle(self, times: Floats) -> tuple[Floats, float]:
        return self.series(times, self.throttle_limit), 0.2

    def battery(self, t: float, pack: int, level: str) -> Rule:
        rule = super().battery(t, pack, level)
        if (volts := self.get(t, "FS_BATT_VOLTAGE")) is None:
            return rule
        # Early releases have no action to choose: any limit returns.
        acts = volts or self.get(t, "FS_BATT_MAH")
        response = Response.ACT if acts else Response.OFF
        return Rule(response, rule.delay or 10.0, self.shown(t, "FS_BATT_VOLTAGE", "FS_BATT_MAH"))

    def fence(self, t: float) -> Rule:
        return super().fence(t)._replace(modes=("GUIDED",))

    def _long_wait(self, t: float) -> float:
        """With the short failsafe off, the first action is the long one."""
        return (self.get(t, "FS_LONG_TIMEOUT") or 5.0) if self.get(t, "FS_SHORT_ACTN") == 3 else 0.0

    def _guided(self, rule: Rule, t: float, action: str) -> Rule:
        flies_itself = self.log.mode.at(t).control in (Control.MISSION, Control.SETPOINTS)
        return self._exempt(rule, t, action, flies_itself and self.get(t, action) == 0)


POLICIES = {
    VehicleKind.COPTER: Copter,
    VehicleKind.SUB: Sub,
    VehicleKind.ROVER: Rover,
    VehicleKind.PLANE: Plane,
}


def _prefix(pack: int) -> str:
    return f"BATT{pack + 1}" if pack else "BATT"
