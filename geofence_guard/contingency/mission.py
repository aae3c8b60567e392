"""A mission, and the order in which its items are flown."""

import math
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from geofence_guard.errors import InputError
from geofence_guard.world.site import Origin
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.zones import Datum

MAX_VISITS = 50_000


class Verb(Enum):
    WAYPOINT = "waypoint"
    SPLINE = "spline"
    LOITER = "loiter"
    TAKEOFF = "takeoff"
    LAND = "land"
    TOUCH_DOWN = "touch down"
    """Go down to the ground and up again, to set down a load."""
    RETURN = "return"
    WAIT = "wait"
    SPEED = "speed"
    JUMP = "jump"
    UNKNOWN = "unknown"
    """It moves the vehicle, and the file does not say where."""
    OTHER = "other"


PLACED = (Verb.WAYPOINT, Verb.SPLINE, Verb.LOITER, Verb.TAKEOFF, Verb.LAND, Verb.TOUCH_DOWN)
MOVES = (*PLACED, Verb.RETURN, Verb.UNKNOWN)


class Step(NamedTuple):
    """One item of a mission."""

    number: int
    verb: Verb
    place: Origin | None = None
    """None for where the vehicle is."""
    height: float | None = None
    """None for the height that it has."""
    datum: Datum = Datum.HOME
    seconds: float = 0.0
    """To wait there. Infinite if only the operator, or the time of day, ends the wait."""
    radius: float = 0.0
    """Of a loiter circle; negative for counter-clockwise."""
    turns: float = 0.0
    vertical: bool = False
    """A take-off or landing that even a vehicle with wings makes straight up or down."""
    speed: float = math.nan
    target: int = 0
    repeats: float = 0
    remark: str = ""
    """Why an unknown step cannot be checked."""


class Mission(NamedTuple):
    steps: tuple[Step, ...]
    home: Origin | None = None
    home_amsl: float | None = None
    kind: VehicleKind | None = None
    flies_to_takeoff: bool = False
    """PX4 goes to a take-off item's position. ArduCopter climbs where it stands."""

    @property
    def waypoints(self) -> int:
        return sum(step.verb in PLACED and step.place is not None for step in self.steps)


class Sequences(NamedTuple):
    flown: list[Step]
    spares: list[list[Step]]
    """Runs of items that only the operator or a failsafe can start."""
    endless: list[Step]
    """The loops and waits that nothing in the mission ends."""


def sequences(mission: Mission) -> Sequences:
    """An endless loop is flown twice, and then left as the operator would leave it."""
    steps = mission.steps
    places = {step.number: index for index, step in enumerate(steps)}
    for step in steps:
        if step.verb is Verb.JUMP and step.target not in places:
            raise InputError(f"item {step.number} jumps to item {step.target}, which is not there")
    seen: set[int] = set()
    endless: dict[int, Step] = {}
    flown = list(_walk(mission, places, 0, seen, endless))
    spares = [
        list(_walk(mission, places, index, seen, {}))
        for index, step in enumerate(steps)
        if index not in seen and (step.place or step.verb is Verb.UNKNOWN) and step.verb in MOVES
    ]
    return Sequences(flown, spares, list(endless.values()))


def _walk(
    mission: Mission, places: dict[int, int], index: int, seen: set[int], endless: dict[int, Step]
) -> Iterator[Step]:
    steps, own = mission.steps, set()
    jumps: Counter[int] = Counter()
    landed = False
    for _ in range(MAX_VISITS):
        if index == len(steps):
            return
        step = steps[index]
        if landed and step.verb in MOVES and step.verb is not Verb.TAKEOFF:
            return
        rejoins = index in seen and index not in own
        seen.add(index)
        own.add(index)
        if step.verb is Verb.JUMP:
            jumps[index] += 1
            if jumps[index] <= (1 if step.repeats == math.inf else step.repeats):
                index = places[step.target]
                continue
            if step.repeats < math.inf:
                jumps[index] = 0
            else:
                endless[index] = step
                if places[step.target] > index or index + 1 in seen:
                    return
        elif step.seconds == math.inf:
            endless[index] = step
        yield step
        if rejoins and step.verb in MOVES:
            return
        if step.verb in MOVES:
            stays_down = step.verb is Verb.LAND and not mission.flies_to_takeoff
            landed = stays_down or step.verb is Verb.RETURN
        index += 1
    remark = f"its jumps make over {MAX_VISITS:,} steps; lower their repeat counts"
    yield Step(steps[min(index, len(steps) - 1)].number, Verb.UNKNOWN, remark=remark)
