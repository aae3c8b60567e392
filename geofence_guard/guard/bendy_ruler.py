"""The planner: takes goals, and gives velocities that reach them round fences and obstacles."""

import math
from functools import partial
from typing import cast

from geofence_guard.bounding.settings import BoundingSettings
from geofence_guard.errors import InputError
from geofence_guard.guard.fence_feed import FenceFeed
from geofence_guard.guard.range_feed import RangeFeed
from geofence_guard.planning.limits import Limits
from geofence_guard.planning.navigator import Navigator, describe
from geofence_guard.planning.plans import Plan
from geofence_guard.planning.settings import PlannerSettings
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Component, Driver
from geofence_guard.wiring.probe_topic import PROBES
from geofence_guard.wiring.sensor_topics import OBSTACLES, SENSOR_STATUS
from geofence_guard.world.actions import Order
from geofence_guard.world.events import Health, Level
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.reports import Commander, MonitorReport
from geofence_guard.world.setpoints import STOP, Setpoint
from geofence_guard.world.settings import Parameters
from geofence_guard.world.state import Control, Motion, Phase, VehicleKind, VehicleState
from geofence_guard.world.vectors import Vec
from geofence_guard.world.vehicle import VehicleSettings

HAND_OVER = 1.0
"""Seconds that a stack which was streaming when the goal came has to fall quiet."""
DRAWING_PERIOD = 0.45
FURTHEST_GOAL = 1e6
FENCE_LOOKAHEAD = 60.0
"""A zone that becomes active within this many seconds is avoided already."""


def _limits(parameters: Parameters) -> Limits:
    bounds = parameters[BoundingSettings]
    box = cast("tuple[Vec, Vec]", (bounds.box_min, bounds.box_max)) if bounds.box_min else None
    settings, vehicle = parameters[PlannerSettings], parameters[VehicleSettings]
    return Limits(settings, vehicle, parameters[FenceSettings].margin, bounds.max_speed, box)


class BendyRuler(Component):
    name = "bendy_ruler"
    period = 0.1
    outputs = (topics.PLANNED, topics.PATH, PROBES, OBSTACLES, SENSOR_STATUS)

    def __init__(self, driver: Driver, parameters: Parameters) -> None:
        super().__init__(driver, parameters)
        self._limits = _limits(parameters)
        self._fence = FenceFeed(driver, parameters)
        self._ranges = RangeFeed(driver, self._limits, self._fence)
        self._motion: Motion | None = None
        self._state, self._order = VehicleState(), Order()
        self._commander = Commander.NOBODY
        self._mission: tuple[Vec, ...] = ()
        self._navigator: Navigator | None = None
        self._begun = self._drawn = -math.inf
        self._hindrance = ""
        driver.subscribe(topics.ODOM, self._on_odom)
        driver.subscribe(topics.VEHICLE, self._on_vehicle)
        driver.subscribe(topics.ORDER, self._on_order)
        driver.subscribe(topics.MONITOR_STATUS, self._on_monitor)
        driver.subscribe(topics.MISSION, self._on_mission)
        driver.subscribe(topics.GOAL, lambda now, goal: self._on_waypoints(now, (goal,)))
        driver.subscribe(topics.WAYPOINTS, self._on_waypoints)
        driver.offer("fly_mission", self._fly_mission)
        driver.offer("cancel", self._cancel)
        driver.offer("forget_obstacles", self._ranges.forget)

    def configure(self, parameters: Parameters) -> None:
        super().configure(parameters)
        self._limits = _limits(parameters)
        self._ranges.configure(self._limits)
        if self._navigator:
            self._navigator.configure(self._limits)

    def tick(self, now: float) -> None:
        navigator, silent = self._navigator, self._ranges.report.silent
        self._ranges.tick(now, idle=navigator is None)
        if len(self._ranges.report.silent) > len(silent):
            self.announce(now, "sensor_silent", self._ranges.problem, Level.ERROR)
        if navigator is None:
            return
        self.driver.publish(topics.PLANNED, self._steer(now, navigator))
        self._announce_notices(now, navigator)
        if navigator.done:
            self._end()
        elif now - self._drawn > DRAWING_PERIOD and (probes := navigator.steering.probes()):
            self._drawn = now
            self.driver.publish(PROBES, probes)

    def health(self, now: float) -> Health:
        if problem := self._ranges.problem:
            return Health(Level.ERROR, problem)
        if self._navigator is None:
            return Health(Level.OK, "no goal")
        if self._hindrance:
            return Health(Level.WARN, f"waiting: {self._hindrance}")
        return Health(Level.OK, f"going to {describe(self._navigator.goal)}")

    def _steer(self, now: float, navigator: Navigator) -> Setpoint:
        motion, self._hindrance = self._motion, self._why_not(now)
        if motion is None or self._hindrance:
            navigator.stuck(now, None, self._hindrance)
            return STOP
        fence = self._fence.at(now, FENCE_LOOKAHEAD)
        self._search(now, navigator, motion)
        setpoint = navigator.step(now, motion, fence)
        if self._state.phase is Phase.GROUND and setpoint.velocity:
            return Setpoint(velocity=(0.0, 0.0, max(setpoint.velocity[2], 0.0)), yaw_rate=0.0)
        return setpoint

    def _search(self, now: float, navigator: Navigator, motion: Motion) -> None:
        if search := navigator.wanted_search(now, motion, self._fence.at(now, FENCE_LOOKAHEAD)):
            self.driver.defer(search.run, partial(self._on_plan, navigator))

    def _why_not(self, now: float) -> str:
        motion, state, zones = self._motion, self._state, self._fence.zones
        if motion is None or now - motion.stamp > self.parameters[BoundingSettings].odom_timeout:
            return "there is no fresh odometry"
        if not (motion.located and state.position_ok):
            return "the position is not known"
        if problem := self._ranges.problem:
            return problem
        if not state.armed:
            return "the vehicle is disarmed"
        if state.control is not Control.SETPOINTS:
            return f"the vehicle takes no setpoints in {state.mode}"
        return self._fence.problem if zones and zones.zones else ""

    def _on_plan(self, navigator: Navigator, now: float, plan: Plan) -> None:
        if navigator is self._navigator and self._motion:
            navigator.accept(now, plan, self._motion.position)
            self.driver.publish(topics.PATH, tuple(plan.points))
            self._announce_notices(now, navigator)

    def _announce_notices(self, now: float, navigator: Navigator) -> None:
        while navigator.notices:
            self.announce(now, *navigator.notices.pop(0))

    def _on_odom(self, _now: float, motion: Motion) -> None:
        if motion.valid:
            self._motion = motion
            if motion.located:
                self._ranges.senses.motions.append(motion)

    def _on_vehicle(self, now: float, state: VehicleState) -> None:
        before, self._state = self._state, state
        left = before.control is Control.SETPOINTS and state.control is not Control.SETPOINTS
        # During an action the mode may still be on its way, and the supervisor judges takeovers.
        if left and not self._order.action:
            self._drop(now, f"the mode changed to {state.mode}")
        elif before.armed and not state.armed:
            self._drop(now, "the vehicle disarmed")

    def _on_order(self, now: float, order: Order) -> None:
        before, self._order = self._order, order
        if order.serial == before.serial and order.action is before.action:
            return
        if order.action and order.route:
            self._drop(now, f"{order.action.value} for {order.cause}", stop=False)
            self._begin(now, order.route, vetted=True)
        elif order.action:
            self._drop(now, f"{order.action.value} for {order.cause}")
        elif self._navigator and self._navigator.vetted:
            self._drop(now, "the action is over")

    def _on_monitor(self, now: float, report: MonitorReport) -> None:
        before, self._commander = self._commander, report.commander
        if report.commander is not Commander.STACK or self._order.action:
            return
        if before is Commander.PLANNER or now - self._begun > HAND_OVER:
            self._drop(now, "other setpoints took over", stop=False)

    def _on_mission(self, _now: float, waypoints: tuple[Vec, ...]) -> None:
        self._mission = waypoints

    def _on_waypoints(self, now: float, waypoints: tuple[Vec, ...]) -> None:
        try:
            if waypoints:
                self._take(now, waypoints)
            else:
                self._cancel(now)
        except InputError as error:
            self.announce(now, "goal_refused", str(error), Level.WARN)

    def _fly_mission(self, now: float) -> str:
        if not self._mission:
            raise InputError("the autopilot has no mission: upload one first")
        if any(math.isnan(up) for _, _, up in self._mission):
            raise InputError(
                "the mission has heights above terrain, or starts with none:"
                " give them above home or sea level"
            )
        self._take(now, self._mission)
        return f"flying {len(self._mission)} waypoints"

    def _cancel(self, now: float) -> str:
        self._refuse_during_action()
        had_goal = self._navigator is not None
        self._drop(now, "on request")
        return "cancelled" if had_goal else "there was no goal"

    def _refuse_during_action(self) -> None:
        if action := self._order.action:
            raise InputError(
                f"{action.value} for {self._order.cause} is in force: change mode to end it"
            )

    def _take(self, now: float, waypoints: tuple[Vec, ...]) -> None:
        self._refuse_during_action()
        if not all(abs(value) < FURTHEST_GOAL for point in waypoints for value in point):
            raise InputError(
                "a goal must be finite, and within 1,000 km: give it in metres, in `map`"
            )
        kind = self._limits.vehicle.vehicle
        if kind is VehicleKind.PLANE or self._state.kind is VehicleKind.PLANE:
            raise InputError("the planner flies only vehicles that can stop")
        if self._motion and kind is not VehicleKind.SUB:
            # RViz gives every goal a height of zero, which is no place to fly to.
            up, levelled = self._motion.position[2], []
            for east, north, height in waypoints:
                up = up if height == 0 or kind is VehicleKind.ROVER else height
                levelled.append((east, north, up))
            waypoints = tuple(levelled)
        self._begin(now, waypoints, vetted=False)

    def _begin(self, now: float, waypoints: tuple[Vec, ...], *, vetted: bool) -> None:
        navigator = Navigator(now, waypoints, self._limits, self._ranges.senses, vetted=vetted)
        self._navigator, self._begun = navigator, now
        if self._motion and not self._why_not(now):
            self._search(now, navigator, self._motion)

    def _drop(self, now: float, why: str, *, stop: bool = True) -> None:
        if self._navigator:
            self.announce(
                now, "goal_cancelled", f"goal {describe(self._navigator.goal)} cancelled: {why}"
            )
            if stop:
                self.driver.publish(topics.PLANNED, STOP)
            self._end()

    def _end(self) -> None:
        self._navigator, self._hindrance = None, ""
        self.driver.publish(topics.PATH, ())
