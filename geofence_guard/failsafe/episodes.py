"""Joins the comings and goings of a fault into one episode."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from geofence_guard.failsafe.settings import CAUSES, Clears, Policy, Response
from geofence_guard.failsafe.situation import Fault, Situation
from geofence_guard.world.actions import Action, Demand
from geofence_guard.world.events import Level

SETTLE = 3.0
"""Seconds that a fault must stay away for its episode to end."""


class Notice(NamedTuple):
    kind: str
    message: str
    level: Level


@dataclass
class Episode:
    fault: Fault
    began: float
    last_seen: float
    overruled: bool = False


class Episodes:
    def __init__(self) -> None:
        self.open: dict[str, Episode] = {}
        self.places: set[str] = set()
        """All that a fault has reached in this flight."""

    def update(self, now: float, situation: Situation, policy: Policy) -> Iterator[Notice]:
        vehicle = situation.vehicle
        for cause, fault in situation.faults.items():
            episode = self.open.get(cause)
            spread = not self.places.issuperset(fault.places)
            self.places.update(fault.places)
            if episode is None or spread:
                serious = fault.acts and policy[cause].action is not Response.WARN
                yield Notice("fault", fault.detail, Level.ERROR if serious else Level.WARN)
                self.open[cause] = Episode(fault, now, now)
                continue
            episode.last_seen = now
            if not episode.fault.acts:
                episode.began, episode.fault = now, fault
            elif not fault.early:
                episode.fault = fault
        for cause, episode in list(self.open.items()):
            latched = policy[cause].clears is Clears.ON_DISARM and episode.fault.acts
            # With no link to the autopilot, nothing is seen to have ended.
            if (latched and vehicle.armed) or not vehicle.connected:
                episode.last_seen = now
            elif now - episode.last_seen >= SETTLE:
                del self.open[cause]
                yield Notice("fault_cleared", f"over: {episode.fault.detail}", Level.OK)

    def start_afresh(self, now: float, faults: dict[str, Fault]) -> None:
        """Forget the last flight, without announcing again what is still wrong."""
        self.open = {each: Episode(faults[each], now, now) for each in self.open if each in faults}
        self.places = {place for fault in faults.values() for place in fault.places}

    def overrule(self, policy: Policy) -> None:
        """A mere warning may still become a fault. But a pilot knows of a lost ground link."""
        for cause, episode in self.open.items():
            if episode.fault.acts or cause == "gcs_loss":
                episode.overruled = policy[cause].takeover

    def acting(self, cause: str, policy: Policy) -> bool:
        episode = self.open.get(cause)
        if episode is None or episode.overruled:
            return False
        return episode.fault.acts and policy[cause].action is not Response.WARN

    def demands(self, now: float, policy: Policy) -> Iterator[Demand]:
        """What each fault that is present now asks for."""
        for cause in CAUSES:
            if self.acting(cause, policy) and self.open[cause].last_seen == now:
                row = policy[cause]
                waited = 0 < row.land_after <= now - self.open[cause].began
                lands = waited and row.action is Response.HOLD
                yield Demand(Action.LAND if lands else Action(row.action.value), cause)
