"""The autopilot's fence allows what the autopilot's own check would."""

import pytest

from geofence_guard.autopilot.own_fence import own_fence
from geofence_guard.formats.fences import parse_fence
from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.zones import ZoneSet

SITE = Site(Origin(-35.36, 149.16), 584.0, 19.45, (50.0, 0.0, 10.0))
DEFAULTS = {"FENCE_TYPE": 7, "FENCE_RADIUS": 100, "FENCE_ALT_MAX": 40, "FENCE_ALT_MIN": -5}
ON = DEFAULTS | {"FENCE_ENABLE": 1}


def strips(*spans):
    zones = [
        {"kind": "inclusion", "polygon": [[west, -50], [east, -50], [east, 50], [west, 50]]}
        for west, east in spans
    ]
    return parse_fence({"zones": zones})


def allowed(uploaded, values, east, up=20.0):
    return Fence(own_fence(uploaded, values, SITE), SITE).clearance((east, 0.0, up)).distance > 0


def test_the_circle_is_round_home_and_the_ceiling_is_above_home():
    assert [allowed(ZoneSet(), ON, east) for east in (-55, -45, 145, 155)] == [0, 1, 1, 0]
    assert [allowed(ZoneSet(), ON, 50, up) for up in (49, 51)] == [True, False]


def test_while_the_autopilots_fence_is_off_drawn_zones_count_and_default_limits_do_not():
    assert not own_fence(ZoneSet(), DEFAULTS, SITE).zones
    assert allowed(strips((0, 400)), DEFAULTS, 300, 200)
    assert not allowed(strips((0, 400)), DEFAULTS, 410)


def test_zones_that_fence_type_leaves_out_are_left_out():
    assert allowed(strips((0, 60)), ON | {"FENCE_TYPE": 2}, 100)


def test_heights_alone_fence_no_distance():
    heights = ON | {"FENCE_TYPE": 9}
    assert [allowed(ZoneSet(), heights, 20_000, up) for up in (4, 6, 49, 51)] == [0, 1, 1, 0]


@pytest.mark.parametrize(("options", "inside"), [(0, [0, 1, 0, 0]), (2, [1, 1, 1, 0])])
def test_a_union_joins_the_drawn_zones_but_not_the_circle(options, inside):
    values = ON | {"FENCE_OPTIONS": options}
    zones = strips((0, 100), (80, 200))
    assert [allowed(zones, values, east) for east in (50, 90, 140, 160)] == inside


@pytest.mark.parametrize(("frame", "height", "top"), [(0, 650, 66), (1, 40, 50), (2, 40, 40)])
def test_a_ceiling_keeps_its_datum(frame, height, top):
    values = ON | {"FENCE_ALT_MAX_TP": frame, "FENCE_ALT_MAX": height}
    assert [allowed(ZoneSet(), values, 50, top + step) for step in (-1, 1)] == [True, False]


def test_px4s_distances_are_limits_unless_they_are_zero():
    assert not own_fence(ZoneSet(), {"GF_MAX_HOR_DIST": 0, "GF_MAX_VER_DIST": 0}, SITE).zones
    values = {"GF_MAX_HOR_DIST": 30, "GF_MAX_VER_DIST": 15}
    places = ((79, 24), (81, 24), (79, 26))
    assert [allowed(ZoneSet(), values, *each) for each in places] == [True, False, False]
