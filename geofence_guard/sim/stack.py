"""Stands for the robot's own software, which commands the vehicle through the guard."""

import math
from typing import Any

from geofence_guard.sim.cues import Cue
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Driver
from geofence_guard.wiring.topic import Topic
from geofence_guard.world.setpoints import Frame, Setpoint

PERIOD = 0.05


class Stack:
    """Streams its last setpoint until it is given another, or a goal."""

    KINDS = ("setpoint", "setpoints", "goal", "waypoints")
    TOPICS = (*topics.COMMANDS, topics.GOAL, topics.WAYPOINTS)

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._message: tuple[Topic[Setpoint], Setpoint] | None = None
        self._due = math.inf

    def play(self, now: float, cue: Cue) -> None:
        if cue.kind == "setpoint":
            self._message, self._due = _as_sent(cue.value), now
        elif cue.kind == "setpoints":
            self._due = now if cue.value else math.inf
        else:
            self._message = None
            topic: Topic[Any] = topics.GOAL if cue.kind == "goal" else topics.WAYPOINTS
            self._driver.publish(topic, cue.value)

    def tick(self, now: float) -> None:
        if self._message and now >= self._due:
            self._due = max(self._due + PERIOD, now)
            self._driver.publish(*self._message)


def _as_sent(setpoint: Setpoint) -> tuple[Topic[Setpoint], Setpoint]:
    """The topic that a MAVROS user would take, and what a subscriber to it would read."""
    velocity, position, acceleration = setpoint[:3]
    if velocity and setpoint == Setpoint(velocity, yaw_rate=setpoint.yaw_rate):
        return topics.CMD_VEL, setpoint._replace(yaw_rate=setpoint.yaw_rate or 0.0)
    if position and setpoint == Setpoint(position=position, yaw=setpoint.yaw):
        return topics.CMD_POSITION, setpoint._replace(yaw=setpoint.yaw or 0.0, frame=Frame.LOCAL)
    if setpoint == Setpoint(acceleration=acceleration):
        return topics.CMD_ACCEL, setpoint
    return topics.CMD_OTHER, setpoint
