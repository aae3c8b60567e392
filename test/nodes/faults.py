"""Faults to inflict on the live nodes while the vehicle flies at the fence."""

import math
import os
import random
import resource
import signal
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from geofence_guard.nodes.names import GUARD
from geofence_guard.wiring import topics
from geofence_guard.world.setpoints import Setpoint
from test.nodes.live import TRUTH, live

SPEED = 8.0
STRIKE_AT = 374.0
"""At full speed, just before the monitor must start to brake."""
LOST = "position|odom"
STEPPING_CLOCK = """
import signal, time
real, step = time.time, [0.0]
time.time = lambda: real() + step[0]
signal.signal(signal.SIGUSR1, lambda *_: step.__setitem__(0, 3600.0))
signal.signal(signal.SIGUSR2, lambda *_: step.__setitem__(0, -3600.0))
"""


class Fault(NamedTuple):
    strike: Callable
    """Takes the flight. It may return a function to call twenty times a second."""
    named: str = ""
    """A pattern that /diagnostics must show; none for what does no harm."""
    mend: Callable = lambda _flight: None


class Outcome(NamedTuple):
    closest: float
    named_after: float | None
    died: list[str]
    longest_stall: float
    """Seconds in which the vehicle itself, which is never struck, went unheard."""


def send(name, number):
    return lambda flight: flight.nodes.running[name].send_signal(number)


def spoil(change):
    def strike(flight):
        flight.relay = lambda motion: [flight.pass_on(each) for each in change(motion)]

    return strike


def late(samples):
    queue = deque()

    def change(motion):
        queue.append(motion)
        return [queue.popleft()] if len(queue) > samples else []

    return change


def swapped():
    held = []

    def change(motion):
        held.append(motion)
        return [held.pop(), held.pop()] if len(held) == 2 else []

    return change


def stuck(flight):
    last = flight.track[-1]
    flight.relay = lambda _motion: flight.pass_on(last)


def edited(edit):
    def encode(motion, message, new):
        topics.ODOM.codec.encode(motion, message, new)
        edit(message)

    topic = replace(topics.ODOM, codec=replace(topics.ODOM.codec, encode=encode))

    def strike(flight):
        flight.relay = lambda motion: flight.client.publish(topic, motion)

    return strike


def zero_quaternion(message):
    turn = message.pose.pose.orientation
    turn.x = turn.y = turn.z = turn.w = 0.0


def step_clock(number):
    def strike(flight):
        for process in flight.nodes.running.values():
            process.send_signal(number)

    return strike


def flood(flight):
    command = Setpoint((SPEED, 0.0, 0.0))
    return lambda: [flight.client.publish(topics.CMD_VEL, command) for _ in range(250)]


def nan_command(flight):
    flight.velocity = (math.nan, 0.0, 0.0)


def fill_disk(flight):
    resource.prlimit(flight.nodes.running["recorder"].pid, resource.RLIMIT_FSIZE, (1, 1))


def catalogue():
    dice = random.Random(1)
    faults = {}
    for name in GUARD:
        faults[f"kill {name}"] = Fault(
            send(name, signal.SIGKILL), name, lambda flight, name=name: flight.start(name)
        )
        faults[f"freeze {name}"] = Fault(
            send(name, signal.SIGSTOP), name, send(name, signal.SIGCONT)
        )
    return faults | {
        "drop half of odom": Fault(spoil(lambda m: [m] if dice.random() < 0.5 else [])),
        "drop all odom": Fault(spoil(lambda _m: []), LOST),
        "delay odom 0.2 s": Fault(spoil(late(4))),
        "delay odom 2 s": Fault(spoil(late(40)), LOST),
        "repeat each odom": Fault(spoil(lambda m: [m, m, m])),
        "repeat one odom": Fault(stuck, LOST),
        "reorder odom": Fault(spoil(swapped())),
        "NaN in odom": Fault(spoil(lambda m: [m._replace(position=(math.nan,) * 3)]), LOST),
        "NaN setpoint": Fault(nan_command, "setpoint"),
        "zero quaternion": Fault(edited(zero_quaternion), LOST),
        "wrong frame": Fault(edited(lambda m: setattr(m.header, "frame_id", "camera")), "frame"),
        "future stamps": Fault(spoil(lambda m: [m._replace(stamp=m.stamp + 60)]), LOST),
        "clock steps forward": Fault(step_clock(signal.SIGUSR1), "clock"),
        "clock steps back": Fault(step_clock(signal.SIGUSR2), "clock"),
        "flood of setpoints": Fault(flood),
        "full disk": Fault(fill_disk, "record"),
    }


def _stepping_clock(nodes):
    (nodes.folder / "sitecustomize.py").write_text(STEPPING_CLOCK)
    return {"PYTHONPATH": os.pathsep.join([nodes.environment["PYTHONPATH"], str(nodes.folder)])}


def inflict(name):
    fault = catalogue()[name]
    with live(environment=_stepping_clock) as flight:
        if fault.strike is fill_disk:
            flight.nodes.start(["recorder"], {"bag": str(flight.nodes.folder / "bag")})
        heard = []
        flight.client.subscribe(TRUTH, lambda now, _motion: heard.append(now))
        flight.velocity = (SPEED, 0.0, 0.0)
        assert flight.wait_for(lambda: flight.east > STRIKE_AT), flight.events
        struck = flight.client.now()
        meanwhile = fault.strike(flight) or (lambda: None)
        flight.wait(1.5, meanwhile)
        fault.mend(flight)
        flight.wait(4.0, meanwhile)
        flight.wait_for(lambda: flight.track[-1].velocity[0] < 0.05, 10, meanwhile)
        named = flight.named(fault.named, struck) if fault.named else None
        stall = max(after - before for before, after in pairwise(heard))
        return Outcome(flight.closest, named, flight.nodes.ended(), stall)
