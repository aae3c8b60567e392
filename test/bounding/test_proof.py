"""Proves the per-axis stopping check with Z3, by running the shipped code on symbols.

The vehicle: a setpoint takes effect within the dead time, and then rules for at most HOLD
seconds. Meanwhile the acceleration is the velocity error over the settling time, cut to the
limit. The invariant: when a setpoint takes effect, a stop in its place would end short of the
margin. Speeds and distances count toward the bound.
"""

from functools import cache
from itertools import product
from unittest.mock import patch

import pytest
import z3

from geofence_guard.bounding import steering
from geofence_guard.bounding.forecast import Forecast, Outlook
from geofence_guard.bounding.survey import CUSHION
from geofence_guard.bounding.tracker import PERIOD
from geofence_guard.world import stopping
from geofence_guard.world.vehicle import VehicleSettings
from test.bounding.symbolic import counterexample, outcomes, term

HOLD = 0.2
"""Two periods between checks, and 0.1 s by which the delay may vary."""
AXES = {
    "up": stopping.vertical(VehicleSettings()),
    "across": stopping.horizontal(VehicleSettings(delay=0.3)),
}
each_axis = pytest.mark.parametrize("response", AXES.values(), ids=AXES)
wanted, room, other_room, gap, committed, stop = z3.Reals("wanted room other gap committed stop")


def uses(easing, setpoint):
    return setpoint * (term(easing.lag) + setpoint / term(2 * easing.braking))


def needs(response, speed):
    """What the model vehicle travels after a stop takes effect: each formula, and when it holds."""
    limit, settling = term(response.acceleration), term(response.settling)
    excess = speed - limit * settling
    return [
        (0, speed <= 0),
        (speed * settling, z3.And(speed > 0, excess <= 0)),
        (speed * settling + excess * excess / (2 * limit), excess > 0),
    ]


@cache
def answers(easing, side):
    """Every answer of `limit_climb`, toward the ceiling (1) or the floor (-1), for any rooms."""

    def check(wanted, room, other_room):
        # Distinct numbers, so that each side is seen to be given its own three.
        above, below = (room, other_room)[::side]
        rooms = {(11, 2, 3, CUSHION): above, (7, -2, -3, CUSHION): below}
        manner = steering.Manner(easing, 0.0, CUSHION, 0.5)
        with patch.object(steering, "room", lambda *given: rooms[given]):
            return steering.limit_climb(wanted * side, 7, 11, Outlook(0, 2, 3), manner) * side

    return list(outcomes(check, wanted, room, other_room))


def late_escape(response, seconds):
    """A delay within the bound, after which less is left than the room and the settling."""
    foreseen, speed, travel = z3.Reals("foreseen speed travel")
    return counterexample(
        room <= gap - foreseen * term(seconds),
        speed <= foreseen,
        travel <= foreseen * term(response.dead_time),
        gap - travel < room + speed * term(response.settling),
    )


def escape(response, easing):
    """A step that uses up more than both the invariant and the setpoint's room vouch for."""
    speed, after, setpoint, time = z3.Reals("speed after setpoint time")
    limit, settling = term(response.acceleration), term(response.settling)
    error = (setpoint - speed) / settling
    pushes = [
        (limit, error >= limit),
        (-limit, error <= -limit),
        (error, z3.And(error > -limit, error < limit)),
    ]
    # Z3 is quick when it is given one case at a time.
    for cases in product(pushes, needs(response, speed), needs(response, after), (False, True)):
        (push, pushing), (need, before), (need_after, afterward), stopping_now = cases
        used = (speed + after) / 2 * time + need_after
        beyond_room = [setpoint > 0, used > speed * settling + uses(easing, setpoint)]
        found = counterexample(
            *(pushing, before, afterward, time >= 0, time <= term(HOLD)),
            *(after == speed + push * time, used > need),
            *([setpoint <= 0] if stopping_now else beyond_room),
        )
        if found is not None:
            return found
    return None


def test_room_is_never_more_than_the_gap_less_what_is_committed():
    ways = list(outcomes(lambda *three: steering.room(*three, CUSHION), gap, committed, stop))
    assert len(ways) > 3
    for facts, left in ways:
        assert counterexample(*facts, left > gap - committed) is None


@each_axis
@pytest.mark.parametrize("side", [1, -1], ids=["ceiling", "floor"])
def test_there_is_always_an_answer_and_it_stops_or_fits_the_room(response, side):
    for facts, answer in answers(response.easing, side):
        assert counterexample(*facts, answer > 0, uses(response.easing, answer) > room) is None


@each_axis
def test_a_setpoint_that_fits_is_not_changed(response):
    for facts, answer in answers(response.easing, 1):
        safe = wanted >= 0, other_room >= 0, uses(response.easing, wanted) <= room
        assert counterexample(*facts, *safe, answer != wanted) is None


@each_axis
def test_the_room_is_still_there_after_any_delay_within_the_bound(response):
    forecast = Forecast(response)
    forecast.measure(0.0, 0.0, 1.0)
    seconds = forecast.outlook(0.0, response.acceleration, PERIOD, 0.0).committed.real
    assert late_escape(response, seconds) is None


@each_axis
def test_a_stop_or_a_setpoint_that_fits_keeps_the_invariant(response):
    assert escape(response, response.easing) is None


def test_the_proof_fails_for_a_check_that_ignores_the_delay_or_overrates_the_brakes():
    response = AXES["across"]
    assert late_escape(response, response.settling) is not None
    assert escape(response, response.easing._replace(braking=3.0)) is not None
