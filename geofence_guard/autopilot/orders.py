"""Carries out the supervisor's orders. A mode counts only once the autopilot's state shows it."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from geofence_guard.autopilot.modes import AFLOAT, HOVERING_PLANE, PLANE, Mode, ModeTable
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.events import Level
from geofence_guard.world.state import Control, Link, VehicleKind, VehicleState

ATTEMPTS = 3
RETRY_PERIOD = 0.5
"""Three of these outlast the one-second heartbeat that may be the first to show a new mode."""
AFTER_REFUSAL = 0.1
AFTER_ACCEPTANCE = 1.5
START_OVER_AFTER = 5.0
SETTLING = 0.5
"""Seconds after connecting, for the supervisor to see whether a pilot took over meanwhile."""

DISARM = Mode("disarm", -1, Control.UNKNOWN)
"""Stands in a list of modes for the one order that is not a mode."""

ALREADY_DOING = {
    Action.HOLD: Control.HOLD,
    Action.RETURN: Control.RETURN,
    Action.LAND: Control.LAND,
    Action.SURFACE: Control.LAND,
}
NEXT_SAFEST = {
    Action.HOLD: (Action.LAND, Action.SURFACE),
    Action.RETURN: (Action.LAND, Action.SURFACE, Action.HOLD),
    Action.DIVERT: (Action.LAND, Action.SURFACE, Action.HOLD),
    Action.LAND: (Action.SURFACE, Action.HOLD),
    Action.SURFACE: (Action.LAND, Action.HOLD),
    Action.DISARM: (Action.LAND, Action.SURFACE, Action.HOLD),
}


def choices(table: ModeTable, order: Order, state: VehicleState) -> list[Mode]:
    """The modes to try for an order, in turn."""
    assert order.action is not None
    if not order.route and state.control is ALREADY_DOING.get(order.action):
        return [table.find(state.mode)]
    if table is PLANE and state.mode.startswith("Q"):
        table = HOVERING_PLANE
    actions = (order.action, *NEXT_SAFEST[order.action])
    modes = [DISARM] if order.action is Action.DISARM else []
    if order.route:
        # The guard has a route because the autopilot's own return is not safe.
        modes, actions = [table.find(table.setpoint_mode)], (Action.HOLD, Action.LAND)
    elif table.kind is VehicleKind.PLANE and order.action is not Action.RETURN:
        actions = (order.action, Action.RETURN, *actions)  # Few planes can land unaided.
    for action in actions:
        modes += _responses(table, action, state)
    return list(dict.fromkeys(modes))


def _responses(table: ModeTable, action: Action, state: VehicleState) -> Iterator[Mode]:
    modes = [table.find(name) for name in table.responses.get(action, ())]
    steered = state.control in (Control.PILOT, Control.SETPOINTS)
    # Whoever steers in the present mode would go on steering, so any other holds better.
    for mode in sorted(modes, key=lambda each: steered and each.name == state.mode):
        blind = mode.name in table.needs_position and not state.position_ok
        unmanned = _needs_sticks(mode, state) and state.rc is not Link.UP
        if not blind and not unmanned:
            yield mode


def _needs_sticks(mode: Mode, state: VehicleState) -> bool:
    return state._replace(control=mode.control).needs_rc


class Request(NamedTuple):
    mode: Mode
    action: Action | None
    """None when handing back the mode that a hold interrupted."""


class Orders:
    def __init__(self, announce: Callable[[float, str, str, Level], None]) -> None:
        self.order = Order()
        self.failure = ""
        """Why the order in force has not been carried out, once every choice has failed."""
        self._announce = announce
        self._waiting = False
        self._choices: list[Mode] = []
        self._attempts = 0
        self._due = self._trusted_from = -math.inf
        self._refused = self._accepted = self._afloat = False
        self._last_mode = ""
        self._interrupted = ""

    @property
    def busy(self) -> bool:
        return bool(self._choices)

    def take(self, order: Order) -> None:
        if order[:2] != self.order[:2] or order.resume != self.order.resume:
            self._waiting, self._choices, self.failure = True, [], ""
            self._due = -math.inf
        self.order = order

    def answered(self, now: float, mode: Mode, accepted: bool) -> None:
        """The autopilot's verdict on a request. It only changes how long to wait."""
        if not self._choices or mode != self._choices[0]:
            return
        self._accepted, self._refused = accepted, not accepted
        if accepted:
            self._due = now + AFTER_ACCEPTANCE
        elif self.order.action and not self.order.route:
            # A route or a resume waits: PX4 refuses OFFBOARD until setpoints have flowed a while.
            self._due = min(self._due, now + AFTER_REFUSAL)

    def keep_afloat(self, state: VehicleState, *, shallow: bool) -> None:
        """A sub at the surface has obeyed, and is asked again if it goes back down."""
        surfaced = (
            state.mode == AFLOAT.name and state.obeying is self.order.action is Action.SURFACE
        )
        if surfaced and shallow and self._accepted:
            self._choices = []
        self._waiting |= surfaced and self._afloat and not shallow
        self._afloat = surfaced and shallow

    def step(self, now: float, table: ModeTable, state: VehicleState) -> Request | None:
        """What to ask of the autopilot now. A request for the present mode need not be sent."""
        overruled = state.mode != self._last_mode and state.obeying is None
        self._last_mode = state.mode
        if not state.armed or (overruled and (self._choices or self.failure)):
            self._waiting, self._choices, self.failure = not state.connected, [], ""
        if not state.connected:
            self._trusted_from = now + SETTLING
        if now < self._trusted_from:
            return None
        if self._waiting and now >= self._due:
            self._begin(table, state)
        if self._choices and self._choices[0].name != state.mode:
            if now < self._due:
                return None
            if self._attempts == ATTEMPTS:
                self._fall_back(now)
        if not self._choices:
            return None
        request = Request(self._choices[0], self.order.action)
        if request.mode.name == state.mode:
            self._choices, self.failure = [], ""
        self._attempts, self._due, self._refused = self._attempts + 1, now + RETRY_PERIOD, False
        return request

    def _begin(self, table: ModeTable, state: VehicleState) -> None:
        action, self._attempts, self._accepted = self.order.action, 0, False
        if action is not None:
            if action is Action.HOLD and state.obeying is not Action.HOLD:
                self._interrupted = state.mode
            self._waiting, self._choices = False, choices(table, self.order, state)
        elif self.order.resume and state.obeying is Action.HOLD:
            self._waiting = False
            mode = table.find(self._interrupted)
            unmanned = _needs_sticks(mode, state) and state.rc is Link.LOST
            # A hold that was refused may have become a landing, which is not to be undone.
            ending = state.control in (Control.LAND, Control.RETURN)
            if mode.number >= 0 and not unmanned and not ending:
                self._choices = [mode]

    def _fall_back(self, now: float) -> None:
        failed = f"{self._choices.pop(0).name} {'refused' if self._refused else 'not confirmed'}"
        self._attempts = 0
        if self._choices:
            if not self.failure:
                text = f"{failed}, trying {self._choices[0].name}"
                self._announce(now, "action_fallback", text, Level.ERROR)
        elif self.order.action is None:
            self._announce(now, "action_failed", f"{failed}, still holding", Level.WARN)
        else:
            text = f"{failed}, cannot {self.order.action.value}"
            if not self.failure:
                self._announce(now, "action_failed", text, Level.ERROR)
            self.failure, self._waiting, self._due = text, True, now + START_OVER_AFTER
