"""What each MAVLink mission command does to the path that is flown."""

import math
from collections.abc import Sequence

from geofence_guard.autopilot.items import (
    CHANGE_SPEED,
    DATUM_OF_FRAME,
    DELAY,
    JUMP,
    JUMP_TO_TAG,
    LANDINGS,
    LOITER_FOREVER,
    LOITER_TIME,
    LOITER_TO_HEIGHT,
    LOITER_TURNS,
    LOITERS,
    PLACE_PAYLOAD,
    RETURN,
    SET_HOME,
    SPLINE,
    TAG,
    TAKEOFFS,
    VTOL_LAND,
    VTOL_TAKEOFF,
    WAYPOINT,
    Item,
)
from geofence_guard.contingency.mission import Step, Verb
from geofence_guard.errors import InputError
from geofence_guard.world.drafting import checked_origin

VERBS = {
    WAYPOINT: Verb.WAYPOINT,
    SPLINE: Verb.SPLINE,
    PLACE_PAYLOAD: Verb.TOUCH_DOWN,
    **dict.fromkeys(LOITERS, Verb.LOITER),
    **dict.fromkeys(TAKEOFFS, Verb.TAKEOFF),
    **dict.fromkeys(LANDINGS, Verb.LAND),
}
UNFORESEEABLE = {
    23: "a landing in local coordinates",
    24: "a take-off in local coordinates",
    **dict.fromkeys((25, 32, 33), "following another vehicle"),
    30: "flying on until a height is reached",
    34: "an orbit with no end",
    35: "a figure of eight",
    36: "an arc",
    81: "the autopilot's own planning",
    83: "a balloon ascent",
    92: "guided flight",
    192: "a repositioning",
    213: "a turn to a heading",
    **dict.fromkeys(range(31000, 31005), "a user-defined waypoint"),
    42702: "a scripted manoeuvre",
    42703: "holding an attitude",
}
"""Any other command leaves the path as it is. Real missions hold private ones, such as 86."""
LARGEST = 1e6
"""Of a height, a radius or a wait."""
COPTER_CIRCLE = 10.0
"""ArduCopter's radius where a loiter of some turns gives none."""


def steps_from_items(items: Sequence[Item | Step], *, px4: bool = False) -> tuple[Step, ...]:
    """A Step among the items passes through."""
    tags = {
        each.params[0]: each.seq
        for each in reversed(items)
        if isinstance(each, Item) and each.command == TAG
    }
    return tuple(each if isinstance(each, Step) else _step(each, tags, px4=px4) for each in items)


def _step(item: Item, tags: dict[float, int], *, px4: bool) -> Step:
    seq, command = item.seq, item.command
    first, second, *_ = params = [each if math.isfinite(each) else 0.0 for each in item.params]
    if command in VERBS:
        return _placed(item, params, px4=px4)
    if command in (JUMP, JUMP_TO_TAG):
        if command == JUMP_TO_TAG and first not in tags:
            raise InputError(f"item {seq} jumps to tag {first:g}, which is not there; add it")
        target = int(first) if command == JUMP else tags[first]
        return Step(seq, Verb.JUMP, target=target, repeats=math.inf if second < 0 else second)
    if command == RETURN:
        return Step(seq, Verb.RETURN)
    if command == DELAY:
        return Step(seq, Verb.WAIT, seconds=math.inf if first < 0 else min(first, LARGEST))
    if command == CHANGE_SPEED and first in (0, 1) and (second >= 0.01 or second == -2):
        return Step(seq, Verb.SPEED, speed=min(second, LARGEST) if second > 0 else math.nan)
    if command == SET_HOME:
        return Step(seq, Verb.UNKNOWN, remark="it moves home; set home in the file and remove it")
    if command in UNFORESEEABLE:
        return Step(seq, Verb.UNKNOWN, remark=f"the path of {UNFORESEEABLE[command]} is not known")
    return Step(seq, Verb.OTHER)


def _placed(item: Item, params: list[float], *, px4: bool) -> Step:
    seq, frame, command, _, lat, lon, alt = item
    located = not all(each == 0 or math.isnan(each) for each in (lat, lon))
    # To ArduPilot a height of zero means the height that the vehicle has.
    height = None if math.isnan(alt) or (alt == 0 and not (px4 and located)) else alt
    if frame not in DATUM_OF_FRAME and (located or height is not None):
        remark = f"its frame, {frame}, is not tied to the Earth; use frame 0, 3 or 10"
        return Step(seq, Verb.UNKNOWN, remark=remark)
    if max(map(abs, (height or 0.0, *params[:3]))) > LARGEST:
        raise InputError(f"item {seq}: its height and parameters must be under {LARGEST:,.0f}")
    waits = {LOITER_FOREVER: math.inf} | dict.fromkeys((WAYPOINT, SPLINE, LOITER_TIME), params[0])
    radius = params[1 if command == LOITER_TO_HEIGHT else 2] if VERBS[command] is Verb.LOITER else 0
    if command == LOITER_TURNS:
        radius = radius or COPTER_CIRCLE
    elif abs(radius) <= 1:  # Only the direction is given.
        radius = 0.0
    return Step(
        seq,
        VERBS[command],
        checked_origin(lat, lon, f"item {seq}") if located else None,
        height,
        DATUM_OF_FRAME.get(frame, DATUM_OF_FRAME[3]),
        seconds=max(waits.get(command, 0.0), 0.0),
        radius=radius,
        turns=max(params[0], 1e-3) if command == LOITER_TURNS else 0.0,
        vertical=command in (VTOL_TAKEOFF, VTOL_LAND),
    )
