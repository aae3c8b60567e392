"""One errand from start to end: when to search again, when it is done, and when to give up."""

import math
from typing import NamedTuple

from geofence_guard.planning.course import Course
from geofence_guard.planning.limits import Limits
from geofence_guard.planning.plans import BY_OBSTACLES, Plan, Search
from geofence_guard.planning.senses import Senses
from geofence_guard.planning.steering import GRACE, YAW_RATE, Steering
from geofence_guard.world.events import Level
from geofence_guard.world.fence import Fence
from geofence_guard.world.setpoints import STOP, Setpoint
from geofence_guard.world.state import Motion
from geofence_guard.world.vectors import ZERO, Vec, subtract

REVIEW_PERIOD = 0.45
SHORTCUT_PERIOD = 3.0
"""What has been forgotten may have opened a shorter way, but that can wait."""
OFF_COURSE = 3.0
SEARCH_PATIENCE = 0.15
"""A search that takes longer leaves the probes to find their own way meanwhile."""
SECOND_LOOK = 2.0
STUCK_TIME = 20.0
STUCK_RADIUS = 0.5


class Notice(NamedTuple):
    kind: str
    message: str
    level: Level = Level.OK


def describe(point: Vec) -> str:
    return "({:.1f}, {:.1f}, {:.1f})".format(*point)


class Navigator:
    """The caller runs each `Search` that `wanted_search` gives, and hands its plan to `accept`."""

    def __init__(
        self,
        now: float,
        waypoints: tuple[Vec, ...],
        limits: Limits,
        senses: Senses,
        *,
        vetted: bool = False,
    ) -> None:
        self.steering, self.vetted = Steering(limits, senses, tight=vetted), vetted
        self.notices: list[Notice] = []
        """For the caller to announce and clear."""
        self.done = False
        self._course: Course | None = None
        self._waypoints, self._senses = list(waypoints), senses
        self._given_up: set[int] = set()
        self._plan = Plan([], [], False)
        self._first = 0
        """The waypoint that the plan's first leg leads to."""
        self._passed = 0
        """How many of the plan's legs have been flown."""
        self._asked = _Asked(-math.inf, None, 0, 0)
        self._searching = self._in_doubt = False
        self._stale = True
        self._reviewed = now
        self._blocked_until: float | None = None
        self._moved: tuple[float, Vec | None] = now, None

    @property
    def goal(self) -> Vec:
        return self._waypoints[min(self._first + self._passed, len(self._waypoints) - 1)]

    def configure(self, limits: Limits) -> None:
        self.steering, self._stale = Steering(limits, self._senses, tight=self.vetted), True

    def wanted_search(self, now: float, motion: Motion, fence: Fence | None) -> Search | None:
        if self._searching or self.done or not (self._stale or self._outdated(now, fence)):
            return None
        limits, memory = self.steering.limits, self._senses.memory
        bias = 0j
        if self._course and self._blocked_until is None:
            east, north, _ = subtract(self._course.at(self._course.progress + 5), motion.position)
            bias = limits.settings.side_change_cost * complex(east, north) / 5
        first = self._first + self._passed
        self._asked = _Asked(now, fence, first, memory.forgotten)
        self._searching, self._stale, self._reviewed = True, False, now
        waypoints, horizon = tuple(self._waypoints[first:]), 6 * self.steering.handling.lookahead
        return Search(
            fence, memory.obstacles, limits, motion.position, waypoints, horizon, bias, self.vetted
        )

    def accept(self, now: float, plan: Plan, position: Vec) -> None:
        self._searching = self._in_doubt = False
        self._plan, self._first, self._passed = plan, self._asked.first, 0
        self._course = Course(plan.points, self.steering.limits, self.steering.handling)
        self._course.advance(position, math.dist(position, plan.points[0]))
        waiting = False
        for number, stop in enumerate(plan.stops, self._first):
            if not stop.why or number in self._given_up:
                continue
            if stop.why == BY_OBSTACLES and not self._looked_again(now):
                waiting = True
                continue
            self._given_up.add(number)
            nearest = describe(plan.points[stop.vertex])
            self._unreachable(number, f"{stop.why}; the nearest legal point is {nearest}")
            self._waypoints[number] = plan.points[stop.vertex]
        if not waiting:
            self._blocked_until = None

    def step(self, now: float, motion: Motion, fence: Fence | None) -> Setpoint:
        if self._blocked_until is not None:
            self._stale |= now >= self._blocked_until and not self._searching
            turning = self._senses.gaze() is not None
            return Setpoint(velocity=ZERO, yaw_rate=YAW_RATE if turning else 0.0)
        slow = self._searching and now - self._asked.time > SEARCH_PATIENCE
        course = self._course
        if course is None:
            return self._set_off(now, motion, fence) if slow else STOP
        off_course = course.advance(motion.position, self.steering.pursuit(motion))
        if off_course > OFF_COURSE and now - self._asked.time > 1 and not self._searching:
            self._stale = True
        if self._arrived(course, motion.position):
            return STOP
        if self.stuck(now, motion.position, "it makes no headway"):
            return STOP
        guided = not (slow and self._in_doubt)
        return self.steering.steer(now, motion, fence, course, guided=guided, over=self._plan.over)

    def stuck(self, now: float, position: Vec | None, why: str) -> bool:
        """Give up if the vehicle has gone nowhere for long."""
        since, place = self._moved
        if position and (place is None or math.dist(position, place) > STUCK_RADIUS):
            self._moved = now, position
        elif now - since > STUCK_TIME:
            here = f"; the nearest legal point reached is {describe(place)}" if place else ""
            self._unreachable(self._first + self._passed, why + here)
            self.done = True
        return self.done

    def _set_off(self, now: float, motion: Motion, fence: Fence | None) -> Setpoint:
        """Before the first route: by the probes alone, at this height, and only from inside."""
        steering, here = self.steering, motion.position
        if self.vetted or not steering.fence_points.is_inside(here, fence):
            return STOP
        course = Course([here, (*self.goal[:2], here[2])], steering.limits, steering.handling)
        return steering.steer(now, motion, fence, course, guided=False, over=False)

    def _outdated(self, now: float, fence: Fence | None) -> bool:
        if self._course is None or self._blocked_until or now - self._reviewed < REVIEW_PERIOD:
            return False
        course, limits, memory = self._course, self.steering.limits, self._senses.memory
        found, self._reviewed = memory.found_since(self._reviewed), now
        self._in_doubt = fence is not self._asked.fence or not course.passes(
            found, limits.clearance - GRACE / 2, limits.vertical_clearance - GRACE / 2
        )
        unplanned = self._first + len(self._plan.stops) < len(self._waypoints)
        running_out = course.length - course.progress < 3 * self.steering.handling.lookahead
        opened = memory.forgotten != self._asked.forgotten and len(course.points) > 2
        return (
            self._in_doubt
            or (unplanned and running_out and self._passed > 0)
            or (opened and now - self._asked.time > SHORTCUT_PERIOD)
        )

    def _looked_again(self, now: float) -> bool:
        """Stand and look, all the way round if need be, before believing there is no way."""
        if self._blocked_until is None:
            turning = self._senses.gaze() is not None
            self._blocked_until = now + SECOND_LOOK + turning * math.tau / YAW_RATE
        self._moved = now, self._moved[1]
        return now >= self._blocked_until

    def _arrived(self, course: Course, position: Vec) -> bool:
        stops = self._plan.stops
        for stop in stops[self._passed : -1]:
            self._passed += course.progress >= course.marks[stop.vertex]
        number = self._first + len(stops) - 1
        substitute = number in self._given_up
        radius = self.steering.limits.settings.goal_radius
        radius = max(radius - (0 if substitute else stops[-1].shortfall), radius / 4)
        near_end = course.length - course.progress <= 2 * radius + 1
        if not near_end or math.dist(position, course.points[-1]) > radius or self._searching:
            return False
        self._passed = len(stops)
        if number < len(self._waypoints) - 1:
            self._stale = True
            return True
        self.done = True
        if not substitute:
            self.notices.append(Notice("goal_reached", f"reached {describe(self.goal)}"))
        return True

    def _unreachable(self, number: int, why: str) -> None:
        number = min(number, len(self._waypoints) - 1)
        name = f"waypoint {number + 1}" if len(self._waypoints) > 1 else "goal"
        message = f"{name} {describe(self._waypoints[number])} cannot be reached: {why}"
        self.notices.append(Notice("goal_unreachable", message, Level.WARN))


class _Asked(NamedTuple):
    """How things stood at the last search."""

    time: float
    fence: Fence | None
    first: int
    forgotten: int
