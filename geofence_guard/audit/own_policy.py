"""The guard's own failsafes, for a bag that it recorded."""

import math
from collections.abc import Iterator

import numpy as np

from geofence_guard.audit.policy import BatteryLimit, FenceLimits, Policy, Response, Rule
from geofence_guard.failsafe import settings as rows
from geofence_guard.failsafe.ground_link import ground_stations
from geofence_guard.formats.logs.model import FlightLog, Sender
from geofence_guard.formats.logs.timeline import Timeline
from geofence_guard.leak.settings import LeakSettings
from geofence_guard.world.settings import Parameters
from geofence_guard.world.site import Floats
from geofence_guard.world.state import Control, Heartbeat

SINGLE_PRECISION = 2e-6


class OwnPolicy(Policy):
    ground_station_id = ("gcs_system",)

    def __init__(self, log: FlightLog, settings: Timeline[Parameters]) -> None:
        self._settings = settings
        super().__init__(log, {"gcs_system": self._failsafes(log.end).gcs_system})

    def counts(self, sender: Sender) -> bool:
        beats = {
            each: Heartbeat(each.system or 0, each.component or 0)
            for each in self.log.contacts
            if each.is_ground_station
        }
        return beats.get(sender) in ground_stations(beats.values(), self._failsafes(self.log.end))

    def link(self, t: float) -> Rule:
        rule = self._row(t, "gcs_loss", "link_timeout", self._failsafes(t).link_timeout)
        piloted = self.log.mode.at(t).control is Control.PILOT
        return rule._replace(exemption="a pilot was flying" if piloted else "")

    def radio(self, t: float) -> Rule:
        timeout = self._failsafes(t).failsafe.rc_loss.timeout
        return self._row(t, "rc_loss", "failsafe.rc_loss.timeout", timeout)

    def battery(self, t: float, pack: int, level: str) -> Rule:
        name = f"battery_{level}"
        rule = self._row(t, name, f"failsafe.{name}.level", self._levels(t)[level])
        return rule._replace(delay=0.0)

    def battery_limits(self, pack: int, samples: Floats) -> Iterator[BatteryLimit]:
        for level, limit in self._levels(samples[-1, 0]).items():
            yield BatteryLimit(level, samples[:, 4] - limit - SINGLE_PRECISION)

    def fence(self, t: float) -> Rule:
        timeout = self._failsafes(t).failsafe.fence_breach.timeout
        return self._row(t, "fence_breach", "failsafe.fence_breach.timeout", timeout)

    def fence_limits(self, times: Floats) -> FenceLimits:
        unlimited = np.full(len(times), math.inf)
        return FenceLimits(unlimited, unlimited, zones=False)

    def leak(self, t: float) -> Rule:
        wet_time = self._settings.at(t)[LeakSettings].leak_wet_time
        return self._row(t, "leak", "leak_wet_time", wet_time)

    def _failsafes(self, t: float) -> rows.FailsafeSettings:
        return self._settings.at(t)[rows.FailsafeSettings]

    def _levels(self, t: float) -> dict[str, float]:
        policy = self._failsafes(t).failsafe
        return {"low": policy.battery_low.level, "critical": policy.battery_critical.level}

    def _row(self, t: float, cause: str, timer: str, delay: float) -> Rule:
        action = self._failsafes(t).failsafe[cause].action
        return Rule(
            Response.WARN if action is rows.Response.WARN else Response.ACT,
            delay,
            (f"failsafe.{cause}.action={action.value}", f"{timer}={delay:g}"),
            lands=action is rows.Response.LAND,
        )
