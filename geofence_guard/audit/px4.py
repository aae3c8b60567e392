"""PX4's failsafe parameters."""

import math
from collections.abc import Iterator

from geofence_guard.audit.policy import BatteryLimit, FenceLimits, Policy, Response, Rule, set_or
from geofence_guard.world.site import Floats
from geofence_guard.world.state import Control

THRESHOLDS = {"low": "BAT_LOW_THR", "critical": "BAT_CRIT_THR", "emergency": "BAT_EMERGEN_THR"}
EXCEPTIONS = {Control.MISSION: 1, Control.HOLD: 2, Control.SETPOINTS: 4}
"""The bits of COM_RCL_EXCEPT and COM_DLL_EXCEPT."""
HEARTBEAT_LIFE = 2.5
"""Seconds for which PX4 goes on reporting a heartbeat, before its timeout starts to count."""


class Px4(Policy):
    def link(self, t: float) -> Rule:
        rule = self.rule(t, "NAV_DLL_ACT", "COM_DL_LOSS_T", 10.0)
        onboard = self.log.lists_all_senders
        return self._excepted(rule, t, "COM_DLL_EXCEPT")._replace(
            slack=0.0 if onboard else HEARTBEAT_LIFE
        )

    def radio(self, t: float) -> Rule:
        rule = self.rule(t, "NAV_RCL_ACT", "COM_RC_LOSS_T", 0.5)
        return self._excepted(rule, t, "COM_RCL_EXCEPT")

    def battery(self, t: float, pack: int, level: str) -> Rule:
        rule = self.rule(t, "COM_LOW_BAT_ACT", off=(), warn=(0,))
        threshold = self.shown(t, THRESHOLDS.get(level, THRESHOLDS["low"]))
        response = Response.WARN if level == "low" else rule.response
        return rule._replace(response=response, parameters=rule.parameters + threshold)

    def battery_limits(self, pack: int, samples: Floats) -> Iterator[BatteryLimit]:
        for level, name in THRESHOLDS.items():
            yield BatteryLimit(level, samples[:, 4] - self.series(samples[:, 0], name))

    def fence(self, t: float) -> Rule:
        return self.rule(t, "GF_ACTION", warn=(1,))

    def fence_limits(self, times: Floats) -> FenceLimits:
        ceiling = set_or(self.series(times, "GF_MAX_VER_DIST"), math.inf)
        return FenceLimits(ceiling, set_or(self.series(times, "GF_MAX_HOR_DIST"), math.inf), True)

    def _excepted(self, rule: Rule, t: float, name: str) -> Rule:
        mode = self.log.mode.at(t)
        if not self.bits(t, name) & EXCEPTIONS.get(mode.control, 0):
            return rule
        return rule._replace(
            response=Response.OFF,
            reason_off=f"{name} switches it off in {mode.name}",
            parameters=rule.parameters + self.shown(t, name),
        )
