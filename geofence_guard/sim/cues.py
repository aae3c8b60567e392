"""The events of a scenario: what the stack, the pilot and the world do to the vehicle."""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from geofence_guard.autopilot.modes import ModeTable
from geofence_guard.errors import InputError, suggestion
from geofence_guard.formats.documents import choice, flag, mapping, number, numbers, sequence
from geofence_guard.guard.sim_settings import FAR
from geofence_guard.wiring.topic import Delivery, Topic, record
from geofence_guard.world.setpoints import Frame, Setpoint
from geofence_guard.world.vectors import Vec, from_euler

SIM_EVENT: Topic[dict[str, Any]] = Topic(
    "sim/event", record(dict), Delivery.QUEUE, "A scenario event for the built-in vehicle, now."
)
SETPOINT_KEYS = ("velocity", "position", "acceleration", "attitude")
SETPOINT_DETAILS = ("thrust", "yaw", "yaw_rate", "frame")
PROBE_STATES = {"true": True, "wet": True, "false": False, "dry": False, "silent": None}


class Cue(NamedTuple):
    t: float
    kind: str
    """The event's key, or `setpoint`."""
    value: Any


def _bounded(value: object, where: str, count: int, most: float) -> tuple[float, ...]:
    return tuple(number(each, where, -most, most) for each in numbers(value, where, count))


def _vector(value: object, where: str, most: float = FAR) -> Vec:
    east, north, up = _bounded(value, where, 3, most)
    return east, north, up


def _points(value: object, where: str) -> tuple[Vec, ...]:
    return tuple(_vector(each, where) for each in sequence(value, where))


def _channels(value: object, where: str) -> tuple[int, ...]:
    return tuple(round(number(each, where, 0, 3000)) for each in sequence(value, where))


def _setpoint(event: dict[str, Any], where: str) -> Setpoint:
    parts: dict[str, Any] = {
        key: _vector(event[key], f"{where}: {key}") for key in SETPOINT_KEYS if key in event
    }
    if not parts:
        raise InputError(f"{where} needs one of {', '.join(SETPOINT_KEYS)}; add it")
    if "attitude" in parts:
        parts["attitude"] = from_euler(*map(math.radians, parts["attitude"]))
        parts["thrust"] = number(event.get("thrust", 0.5), f"{where}: thrust", 0, 1)
    elif "thrust" in event:
        raise InputError(f"{where}: thrust goes with an attitude; add one")
    for key in event.keys() & {"yaw", "yaw_rate"}:
        parts[key] = math.radians(number(event[key], f"{where}: {key}", -720, 720))
    frames = {"site": Frame.SITE, "body": Frame.BODY}
    return Setpoint(**parts, frame=choice(event.get("frame", "site"), f"{where}: frame", frames))


class CueReader:
    """Reads events for a vehicle with these modes and leak probes."""

    def __init__(self, modes: ModeTable, probes: Collection[str]) -> None:
        self._probes = probes
        mode = partial(choice, meanings={each.name.lower(): each.name for each in modes.modes})
        switches = ("gcs_link", "rc_link", "odom", "lidar", "position_ok", "armed", "setpoints")
        self._readers: dict[str, Callable[[Any, str], Any]] = dict.fromkeys(switches, flag)
        self._readers |= {
            "mission": _points,
            "pilot_mode": mode,
            "own_failsafe": mode,
            "sticks": partial(_vector, most=1),
            "rc_channels": _channels,
            "takeoff": partial(number, low=1, high=FAR),
            "goal": _vector,
            "waypoints": _points,
            "battery": partial(number, low=0, high=1),
            "leak": self._leak,
            "wind": partial(_bounded, count=2, most=50),
            "glitch": _vector,
        }

    def read(self, event: object, where: str) -> list[Cue]:
        """One event may do several things. Without `t`, they happen at the start."""
        keys = mapping(event, where, ("t", *SETPOINT_KEYS, *SETPOINT_DETAILS, *self._readers))
        t = number(keys.get("t", 0), f"{where}: t", 0)
        cues = [
            Cue(t, key, read(keys[key], f"{where}: {key}"))
            for key, read in self._readers.items()
            if key in keys
        ]
        if keys.keys() & {*SETPOINT_KEYS, *SETPOINT_DETAILS}:
            cues.append(Cue(t, "setpoint", _setpoint(keys, where)))
        if not cues:
            raise InputError(f"{where} does nothing; add a key such as velocity or goal")
        return cues

    def _leak(self, value: object, where: str) -> dict[str, bool | None]:
        names = {probe.lower(): probe for probe in self._probes}
        if not names:
            raise InputError(f"{where}: the vehicle has no probe; name one in leak_probes")
        states = mapping(value, where)
        for probe in states.keys() - names.keys():
            raise InputError(f"{where}: no probe is named '{probe}': {suggestion(probe, names)}")
        return {
            names[probe]: choice(state, f"{where}: {probe}", PROBE_STATES)
            for probe, state in states.items()
        }
