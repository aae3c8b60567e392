"""Picks the one action, and knows when to keep its hands off."""

import math

from geofence_guard.failsafe.abilities import within_ability
from geofence_guard.failsafe.episodes import Episode, Episodes, Notice
from geofence_guard.failsafe.settings import Clears, Policy
from geofence_guard.failsafe.situation import JOURNEYS, Fault, Situation, Trust
from geofence_guard.world.actions import Action, Demand, Memory, Order
from geofence_guard.world.events import Level
from geofence_guard.world.state import Control, Link, VehicleState

SEVERITY = {action: rank for rank, action in enumerate(Action)}
ARRIVED = 2.5
"""Metres from the end of a route."""
LONGEST_STOP = 6.0
STUCK = 20.0
"""Seconds at rest on a route after which it is given up."""


class Arbiter:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.order = Order()
        self.episodes = Episodes()
        self._demand: Demand | None = None
        """The most severe since the last takeover. It outlives its cause."""
        self._before: VehicleState | None = None
        self._interrupted: VehicleState | None = None
        self._resuming = ""
        self._last_moved = -math.inf
        self._notices: list[Notice] = []

    def update(self, now: float, situation: Situation) -> list[Notice]:
        """Bring `order` up to date, and return what there is to say."""
        self._notices = []
        vehicle = situation.vehicle
        if self._before:
            self._follow(now, self._before, situation)
        self._before = vehicle
        self._notices += self.episodes.update(now, situation, self.policy)
        if not vehicle.armed:
            self._withdraw(now)
        elif situation.under_way:
            self._decide(now, situation)
        return self._notices

    def memory(self) -> Memory:
        overruled = tuple(cause for cause, each in self.episodes.open.items() if each.overruled)
        mode = self._before.mode if self._before else ""
        wetted = tuple(sorted(self.episodes.places))
        return Memory(0, self.order, self._demand, overruled, mode, wetted=wetted)

    def recall(self, now: float, memory: Memory) -> None:
        self.order, self._demand = memory.order, memory.demand
        self._last_moved = now
        self._before = VehicleState(mode=memory.mode)
        self.episodes.places = set(memory.wetted)
        for cause in memory.overruled:
            self.episodes.open[cause] = Episode(Fault(cause), now, now, overruled=True)
        if memory.demand:
            cause = memory.demand.cause
            self.episodes.open[cause] = Episode(Fault(cause), now, now)

    def _follow(self, now: float, before: VehicleState, situation: Situation) -> None:
        """Notice what others did to the vehicle."""
        vehicle = situation.vehicle
        if vehicle.armed != before.armed:
            self.episodes.start_afresh(now, situation.faults)
        if vehicle.rc is Link.LOST and before.rc is Link.UP and "gcs_loss" in self.episodes.open:
            # The pilot who chose to fly on without the ground link is gone too.
            self.episodes.open["gcs_loss"].overruled = False
        if before.connected and not vehicle.connected and vehicle.obeying is None:
            # The position went quiet only because the whole link did.
            self.episodes.open.pop("position_loss", None)
            if self.order.cause == "position_loss":
                self._withdraw(now)
        if vehicle.mode != before.mode:
            resumed, self._resuming = vehicle.mode == self._resuming, ""
            if vehicle.obeying is None and not resumed:
                self._give_way(now, _who_changed_mode(before, situation), situation)

    def _give_way(self, now: float, who: str, situation: Situation) -> None:
        vehicle = situation.vehicle
        if who == "pilot" and situation.under_way:
            self.episodes.overrule(self.policy)
        elif _same_return(self.order, vehicle):
            return
        if self.order.action:
            self._notices.append(Notice("takeover", f"the {who} chose {vehicle.mode}", Level.WARN))
        self._withdraw(now)

    def _decide(self, now: float, situation: Situation) -> None:
        if not (self.order.route and situation.at_rest):
            self._last_moved = now
        kind = situation.vehicle.kind
        demands = [self._demand] if self._demand else []
        for action, cause in self.episodes.demands(now, self.policy):
            demands.append(Demand(within_ability(action, kind), cause))
        if not demands:
            return
        # Of two holds, the one that outlasts its cause is the more severe.
        demand = max(demands, key=lambda each: (SEVERITY[each.action], not self._ends_alone(each)))
        if self._ends_alone(demand) and self._is_over(demand, situation):
            self._hand_back(now)
            return
        if _has_surfaced(situation.vehicle) and demand.cause not in self.episodes.open:
            self._withdraw(now)
            return
        plan = self._plan(now, demand, situation)
        if plan is None:
            return
        if _would_undo(plan, situation):
            if _in_own_failsafe(situation.vehicle) and not self.order.cause:
                self._issue(now, Order(cause=plan.cause, withheld=plan.action))
            return
        self._carry_out(now, demand, plan, situation)

    def _carry_out(self, now: float, demand: Demand, plan: Order, situation: Situation) -> None:
        assert plan.action
        # A journey that turns into a landing stays one.
        self._demand = demand if plan.action is not Action.LAND else Demand(plan.action, plan.cause)
        if (plan.action, plan.route) == (self.order.action, self.order.route):
            return
        if self.order.action is None and not self._resuming:
            self._interrupted = situation.vehicle
        self._issue(now, plan)
        way = " by the guard's own route" if plan.route else ""
        if plan.action is Action.DIVERT:
            way = f" to {situation.ways.divert_name}"
        text = f"{plan.action.value}{way}: {plan.cause.replace('_', ' ')}"
        self._notices.append(Notice("action", text, Level.ERROR))

    def _plan(self, now: float, demand: Demand, situation: Situation) -> Order | None:
        """How to meet a demand from here, or None to wait."""
        action, cause = demand
        if demand == (Action.HOLD, "node_loss") and self._is_finishing_a_stop(now, situation):
            return None
        if action is Action.SURFACE and self._must_hold_afloat(now, situation.vehicle):
            return Order(action=Action.HOLD, cause="predicted_breach")
        if action is not Action.RETURN:
            return Order(action=action, cause=cause)
        land = Order(action=within_ability(Action.LAND, situation.vehicle.kind), cause=cause)
        if situation.trust is Trust.NONE or self.episodes.acting("position_loss", self.policy):
            return self._wait_out("position_loss") or land
        if situation.trust is Trust.DOUBTFUL:
            return None
        ways = situation.ways
        if self.order.route and situation.can_fly_routes:
            arrived = math.dist(situation.position, self.order.route[-1]) < ARRIVED
            stuck = now - self._last_moved > STUCK
            return land if (arrived and situation.at_rest) or stuck else self.order
        if ways.direct_open:
            return Order(action=Action.RETURN, cause=cause)
        if not situation.can_fly_routes or self.episodes.acting("node_loss", self.policy):
            return self._wait_out("node_loss") or land
        if ways.detour:
            return Order(action=Action.RETURN, cause=cause, route=ways.detour)
        return Order(action=Action.DIVERT, cause=cause, route=ways.divert) if ways.divert else land

    def _must_hold_afloat(self, now: float, vehicle: VehicleState) -> bool:
        """A sub that has surfaced is driven home by hand, so the fence must still stop it."""
        surfacing = self._demand and self._demand.action is Action.SURFACE
        if surfacing and self.order.action is Action.HOLD:
            return self.episodes.acting("predicted_breach", self.policy)
        hold = Demand(Action.HOLD, "predicted_breach")
        return _has_surfaced(vehicle) and hold in self.episodes.demands(now, self.policy)

    def _is_finishing_a_stop(self, now: float, situation: Situation) -> bool:
        """A hold mode begun late in a stop lets go of the brakes, and takes up the whole margin."""
        braking = situation.limited and not situation.at_rest and self.order.action is None
        return braking and now - self.episodes.open["node_loss"].began < LONGEST_STOP

    def _wait_out(self, cause: str) -> Order | None:
        """A hold, provided that the cause's own row will end it in a landing."""
        if self.episodes.acting(cause, self.policy) and self.policy[cause].land_after:
            return Order(action=Action.HOLD, cause=cause)
        return None

    def _ends_alone(self, demand: Demand) -> bool:
        return demand.action is Action.HOLD and self.policy[demand.cause].clears is Clears.WHEN_GONE

    def _is_over(self, demand: Demand, situation: Situation) -> bool:
        # A mission or a return would only fly the same line again, so they stay held.
        was = self._interrupted
        if was is None or (was.needs_rc and situation.vehicle.rc is Link.LOST):
            return False
        steered = was.control in (Control.PILOT, Control.SETPOINTS)
        return steered and situation.at_rest and demand.cause not in self.episodes.open

    def _hand_back(self, now: float) -> None:
        assert self._interrupted
        self._demand, self._resuming = None, self._interrupted.mode
        self._issue(now, Order(resume=True))
        self._notices.append(Notice("resumed", f"back to {self._resuming}", Level.WARN))

    def _withdraw(self, now: float) -> None:
        self._demand, self._resuming = None, ""
        if self.order != Order(self.order.serial):
            self._issue(now, Order())

    def _issue(self, now: float, order: Order) -> None:
        # Counted from the clock, so that a restarted supervisor repeats no serial.
        self.order = order._replace(serial=max(self.order.serial + 1, int(now * 1000)))


def _in_own_failsafe(vehicle: VehicleState) -> bool:
    automatic = vehicle.control in (Control.HOLD, Control.RETURN, Control.LAND)
    return vehicle.own_failsafe and automatic and vehicle.obeying is None


def _has_surfaced(vehicle: VehicleState) -> bool:
    return vehicle.obeying is Action.SURFACE and vehicle.control is Control.PILOT


def _who_changed_mode(before: VehicleState, situation: Situation) -> str:
    vehicle = situation.vehicle
    # The autopilot's flag stays up long after it has acted, while a pilot changes modes.
    just_acted = not before.own_failsafe or vehicle.control is Control.LAND
    if _in_own_failsafe(vehicle) and (just_acted or not situation.attended):
        return "autopilot"
    return "pilot" if situation.attended or vehicle.control is Control.PILOT else "software"


def _same_return(order: Order, vehicle: VehicleState) -> bool:
    return order.action is Action.RETURN and not order.route and vehicle.control is Control.RETURN


def _would_undo(plan: Order, situation: Situation) -> bool:
    """Whether a plan would end a landing, or weaken the autopilot's own failsafe."""
    if plan.action is Action.DISARM:
        return False
    if situation.landing:
        return True
    if not _in_own_failsafe(situation.vehicle):
        return False
    if situation.vehicle.control is Control.HOLD:
        return plan.action in JOURNEYS
    return plan.action is Action.HOLD and plan.cause != "predicted_breach"
