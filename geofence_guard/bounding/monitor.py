"""Whose command stands, for how long, and what is sent for it."""

import math

from geofence_guard.bounding.forms import Forms, refusal
from geofence_guard.bounding.limiter import Limiter
from geofence_guard.bounding.scene import Scene
from geofence_guard.bounding.tracker import PERIOD
from geofence_guard.world.reports import Commander
from geofence_guard.world.setpoints import STOP, Frame, Setpoint
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import Control, Phase, VehicleState
from geofence_guard.world.vectors import ZERO

HANDOVER = 0.25
"""Seconds for which a stack must be quiet before the planner's setpoints pass."""
AT_REST, LEAST_STOP = 0.15, 0.5
"""A stop is repeated until the speed is below this, and for at least these seconds."""


class Monitor:
    def __init__(self, parameters: Parameters) -> None:
        self.scene = Scene()
        self.limiter = Limiter(parameters, self.scene)
        self.tracker = self.limiter.tracker
        self.commander = Commander.NOBODY
        self.commander_silent = False
        self.enabled = True
        self.planner_only = False
        """The guard is flying a failsafe's route."""
        self.cause = ""
        """Why the last answer differs from its command; empty if it does not."""
        self.stopped = False
        """That cause is a fault, and the answer was a stop."""
        self._forms = Forms(self.limiter)
        self._standing: Setpoint | None = None
        self._heard = self._stack_heard = self._stopping_since = -math.inf
        self._due = math.inf

    @property
    def idle(self) -> bool:
        """It is sending nothing, not even a stop."""
        return self._due == math.inf

    def fault(self, now: float) -> str:
        """Why no command can be checked now; empty if one can."""
        timeout = self.limiter.settings.odom_timeout
        return self.tracker.odometry.fault(now, timeout) or self.scene.fence_problem

    def tell(self, state: VehicleState) -> None:
        before, self.scene.vehicle = self.scene.vehicle, state
        self.tracker.tell(state)
        # An old target must not come back to life when the vehicle next takes setpoints.
        left = before.control is Control.SETPOINTS and state.control is not Control.SETPOINTS
        if left or (before.armed and not state.armed):
            self._release()
        if state.control in (Control.PILOT, Control.MISSION) or not state.armed:
            self.commander_silent = False

    def command(self, now: float, setpoint: Setpoint, commander: Commander) -> Setpoint | None:
        """The setpoint to send; None for a commander who is not being listened to."""
        if commander is Commander.STACK:
            if self.planner_only:
                return None
            self._stack_heard = now
        elif now - self._stack_heard < HANDOVER and not self.planner_only:
            return None
        self.commander, self.commander_silent = commander, False
        self._heard, self._due = now, now + 1.1 * PERIOD
        if refused := refusal(setpoint) or self._unanchored(now, setpoint):
            self._standing, self._stopping_since = None, now
            return self._stop(refused)
        self._standing = self._forms.anchored(setpoint)
        return self._answer(now, self._standing)

    def repeat(self, now: float) -> Setpoint | None:
        """Call every PERIOD. Gives what to send while commands are slow, or have ceased."""
        self.limiter.space.note_landing()
        if now < self._due:
            return None
        standing, state = self._standing, self.scene.vehicle
        # A setpoint would cut short the autopilot's own take-off.
        if state.phase in (Phase.TAKEOFF, Phase.LANDING):
            self._release()
            return None
        if self.planner_only and self.commander is Commander.STACK:
            standing = self._standing = None
        if standing and now - self._heard >= self.limiter.settings.setpoint_timeout:
            standing = self._standing = self._expired(now, standing)
        if standing:
            return self._answer(now, standing)
        odometry = self.tracker.odometry
        at_rest = math.hypot(abs(odometry.velocity), odometry.climb) < AT_REST
        if at_rest and now - self._stopping_since > LEAST_STOP:
            self._release()
            return None
        return self._stop("")

    def _expired(self, now: float, standing: Setpoint) -> Setpoint | None:
        if standing.position is not None:
            return standing._replace(velocity=None, acceleration=None, yaw_rate=None)
        moving = any(standing.velocity or ()) or any(standing.acceleration or ())
        self.commander_silent = moving or standing.attitude is not None
        self.commander, self._stopping_since = Commander.NOBODY, now
        return None

    def _unanchored(self, now: float, setpoint: Setpoint) -> str:
        """An offset from a position that is in doubt must not become a target that stays."""
        return self.fault(now) if setpoint.frame is Frame.BODY and setpoint.position else ""

    def _answer(self, now: float, setpoint: Setpoint) -> Setpoint:
        if not self.enabled:
            self.tracker.coast()
            self.cause, self.stopped = "", False
            return setpoint
        if fault := self.fault(now):
            return self._stop(fault)
        safe = self._forms.check(now, setpoint)
        self.cause, self.stopped = "" if safe is setpoint else self.limiter.cause, False
        return safe

    def _stop(self, cause: str) -> Setpoint:
        self.cause, self.stopped = cause, bool(cause)
        self.tracker.sent(ZERO)
        return STOP

    def _release(self) -> None:
        self._standing, self._due = None, math.inf
        self.commander, self.cause, self.stopped = Commander.NOBODY, "", False
        self.tracker.sent(ZERO, steering=False)
