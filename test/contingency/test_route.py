"""`check` follows the path that will be flown, not only the waypoints."""

import numpy as np
import pytest

from test.contingency.desk import (
    AMSL,
    RTL,
    TERRAIN,
    VEHICLE,
    at_item,
    box,
    faults,
    item,
    jump,
    local,
    point,
    takeoff,
    to,
)

FIELD = box(-500, -500, 500, 500, "field", "inclusion")
NOON = "2027-03-01T12:00:00Z"


def flat(east, north):
    return 0


def test_a_leg_through_a_zone_names_the_item_the_zone_the_place_and_the_depth(desk):
    result = desk.check(
        [takeoff(20), to(0, 100, 20), to(300, 100, 20)], zones=[box(100, 90, 200, 150)]
    )
    assert faults(result) == [(3, "geofence_conflict", "block")]
    (conflict,) = result["conflicts"]
    east, north, up = local(conflict["position"])[0]
    assert 109 < east < 191
    assert (north, up, conflict["shortfall"]) == pytest.approx((100, 20, 12), abs=0.05)


def test_a_waypoint_exactly_on_the_ceiling_is_flagged(desk):
    zones = [FIELD | {"ceiling": 91.44}]
    result = desk.check([takeoff(20), to(100, 0, 91.44), to(200, 0, 20)], zones=zones)
    assert [(item, zone) for item, _, zone in faults(result)] == [(2, "field")]
    assert desk.check([takeoff(20), to(100, 0, 89.44), RTL], zones=zones)["verdict"] == "go"


@pytest.mark.parametrize(
    ("items", "zone", "culprit"),
    [
        ([takeoff(80), to(100, 0, 80)], box(-20, -20, 20, 20, floor=30, ceiling=50), 1),
        ([takeoff(80), item(21, 100, 0)], box(80, -20, 120, 20, ceiling=50), 2),
        ([takeoff(20), to(200, 0, 100)], box(90, -20, 110, 20, floor=55, ceiling=65), 2),
        ([takeoff(20), to(0, 200, 20), to(200, 200, 20), RTL], box(90, 90, 110, 110), 4),
        (
            [takeoff(20), to(0, 100, 20), to(0, 300, 20), to(200, 300, 20), jump(2, 1)],
            box(95, 195, 105, 205),
            2,
        ),
        (
            [takeoff(20), to(0, 100, 20), to(0, 300, 20), to(200, 300, 20), jump(2, -1)],
            box(95, 195, 105, 205),
            2,
        ),
        ([takeoff(20), item(18, 200, 0, 20, 1, 0, 50)], box(190, 45, 210, 60), 2),
        ([takeoff(20), item(19, 200, 0, 20, 30, 0, 50)], box(190, 45, 210, 60), 2),
        ([takeoff(20), item(31, 200, 0, 20, 0, 50)], box(190, 45, 210, 60), 2),
        (
            [takeoff(20), to(0, 200, 20), item(82, 200, 200, 20), to(200, 0, 20)],
            box(90, 220, 110, 300),
            3,
        ),
        ([takeoff(80), item(94, 100, 0, 80)], box(80, -20, 120, 20, ceiling=50), 2),
    ],
    ids=[
        "take-off",
        "land",
        "climb",
        "return",
        "jump",
        "loop",
        "turns",
        "time",
        "to-height",
        "spline",
        "payload",
    ],
)
def test_what_lies_between_the_waypoints_is_checked(desk, items, zone, culprit):
    assert (culprit, "geofence_conflict", "block") in faults(desk.check(items, zones=[zone]))


def test_a_return_item_climbs_to_the_return_height(desk):
    result = desk.check([takeoff(5), to(100, 0, 5), RTL], zones=[FIELD | {"ceiling": 12}])
    assert faults(result) == [(3, "geofence_conflict", "field")]


def test_an_orbit_keeps_off_its_centre(desk):
    orbit = [takeoff(20), item(18, 200, 0, 20, 2, 0, 50)]
    assert faults(desk.check(orbit, zones=[box(195, -5, 205, 5)])) == []


def test_items_that_a_jump_skips_only_warn(desk):
    items = [takeoff(20), jump(4, -1), to(200, 200, 20), to(0, 100, 20), RTL]
    result = desk.check(items, zones=[box(190, 190, 210, 210)])
    assert result["verdict"] == "go"
    assert any("item 3, if it is flown: it breaches 'block'" in each for each in result["warnings"])
    assert at_item(result, 3)["flown"] is False


def test_every_lap_of_a_loop_is_billed(desk):
    def laps(count):
        items = [takeoff(40), to(0, 100, 40), to(900, 100, 40), jump(2, count), RTL]
        return [reason for _, reason, _ in faults(desk.check(items, vehicle={"battery_wh": 150}))]

    assert laps(2) == []
    assert laps(10) == ["energy"]


def test_a_wait_is_billed_at_hover_power(desk):
    result = desk.check([takeoff(40), item(19, 10, 0, 40, 2400)], vehicle={})
    assert result["conflicts"][0]["shortfall"] == pytest.approx(800 + 5.6 - 675, abs=0.2)


def test_a_loop_too_long_to_follow_is_a_no_go(desk):
    result = desk.check([takeoff(20), jump(2, 30000), jump(2, 30000)])
    assert faults(result)[0][1] == "unchecked_item"


@pytest.mark.parametrize(
    ("waypoint", "breach"),
    [
        (to(400, 0, 70), False),
        (to(400, 0, 170, frame=AMSL), False),
        (to(400, 0, 70, frame=TERRAIN), True),
    ],
)
def test_each_frame_counts_from_its_own_datum(desk, waypoint, breach):
    slope = desk.terrain(lambda east, north: east / 10)
    result = desk.check(
        [takeoff(50), waypoint], "--terrain", slope, zones=[FIELD | {"ceiling": 100}]
    )
    assert bool(result["conflicts"]) == breach


def test_a_leg_in_the_terrain_frame_rises_over_a_hill_between_its_ends(desk):
    hill = desk.terrain(lambda east, north: 80 * np.exp(-(((east - 500) / 200) ** 2)))
    level = desk.check([takeoff(40), to(1000, 0, 40)], "--terrain", hill)
    following = desk.check([takeoff(40), to(1000, 0, 40, frame=TERRAIN)], "--terrain", hill)
    assert faults(level) == [(2, "terrain_clearance", None)]
    assert level["conflicts"][0]["shortfall"] == pytest.approx(45, abs=0.1)
    assert faults(following) == []
    assert at_item(following, 2)["reasons"] == ["rth_terrain_clearance"]


def test_the_terrain_frame_without_terrain_is_a_no_go_that_says_why(desk):
    result = desk.check([takeoff(20), to(100, 0, 20, frame=TERRAIN)])
    assert faults(result) == [(2, "terrain_unknown", None)]
    assert "--terrain" in result["conflicts"][0]["message"]


@pytest.mark.parametrize("unknown", [to(10, 10, 20, frame=1), item(92), item(32), item(179, 50, 0)])
def test_an_item_whose_path_is_unknown_is_a_no_go(desk, unknown):
    assert faults(desk.check([takeoff(20), unknown, RTL])) == [(2, "unchecked_item", None)]


def test_a_ceiling_above_ground_follows_the_ground_and_needs_terrain(desk):
    zones, items = [FIELD | {"ceiling": 60, "datum": "agl"}], [takeoff(50), to(400, 0, 50)]
    falling = desk.terrain(lambda east, north: -east / 20)
    assert faults(desk.check(items, "--terrain", falling, zones=zones)) == [
        (2, "geofence_conflict", "field")
    ]
    assert {reason for _, reason, _ in faults(desk.check(items, zones=zones))} == {
        "geofence_unknown"
    }


@pytest.mark.parametrize("vehicle", [None, {}, {"turn_radius": 60}])
@pytest.mark.parametrize("end", [[RTL], [item(21, 300, 400)], [to(0, 0, 8), item(21)]])
def test_an_ordinary_flight_over_flat_ground_is_a_go(desk, vehicle, end):
    up = 10 if vehicle is None else 50
    items = [takeoff(up / 4), to(300, 0, up), to(300, 300, up), *end]
    result = desk.check(items, "--terrain", desk.terrain(flat), vehicle=vehicle)
    assert result["verdict"] == "go", result


def test_a_low_cruise_is_not_excused_as_a_take_off(desk):
    items = [takeoff(20), to(200, 0, 20), item(21, 400, 0)]
    result = desk.check(items, "--terrain", desk.terrain(flat), vehicle={})
    assert [(item, reason) for item, reason, _ in faults(result)] == [
        (2, "terrain_clearance"),
        (3, "terrain_clearance"),
    ]


def test_a_hill_under_the_climb_out_is_not_excused(desk):
    bump = desk.terrain(lambda east, north: 25 * (abs(east - 100) < 15))
    result = desk.check([takeoff(10), to(1000, 0, 100)], "--terrain", bump, vehicle={})
    assert faults(result) == [(2, "terrain_clearance", None)]


def test_take_off_and_landing_may_pass_through_a_floor_and_cruise_may_not(desk):
    zones = [FIELD | {"floor": 10, "ceiling": 100}]
    assert desk.check([takeoff(20), to(100, 0, 20), RTL], zones=zones)["verdict"] == "go"
    dipping = [takeoff(20), to(100, 0, 20), to(200, 0, 8), to(300, 0, 20), RTL]
    assert faults(desk.check(dipping, zones=zones)) == [(3, "geofence_conflict", "field")]


def test_a_home_inside_the_margin_warns_and_one_inside_a_zone_is_refused(desk):
    items = [takeoff(20), to(-100, 0, 20), RTL]
    near = desk.check(items, zones=[box(1, -50, 50, 50)])
    assert near["verdict"] == "go"
    assert "home is 1.0 m from 'block', inside the 2 m margin" in near["warnings"]
    inside = desk.check(items, zones=[box(-30, -40, 40, 40)])
    assert faults(inside)[0] == (0, "geofence_conflict", "block")
    assert at_item(inside, 2)["alternative"] is None


def test_a_region_that_the_margin_cuts_off_warns(desk):
    result = desk.check([takeoff(20), RTL], zones=[FIELD, box(100, -497, 120, 600)])
    assert result["verdict"] == "go"
    assert sum("the margin cuts off a region" in each for each in result["warnings"]) == 1


@pytest.mark.parametrize(
    ("up", "north", "clear"),
    [(50, 0, False), (64, 0, False), (66, 0, True), (50, 19, False), (50, 21, True)],
)
def test_an_obstacle_is_cleared_beside_or_above_with_its_uncertainty(desk, up, north, clear):
    mast = point(200, north, name="mast", height_m=150, radius_m=5, uncertainty_m=5)
    result = desk.check([takeoff(up), to(400, 0, up)], vehicle={}, obstacles=[mast])
    assert faults(result) == ([] if clear else [(2, "obstacle_clearance", "mast")])


@pytest.mark.parametrize(
    ("opens", "closes", "blocks"),
    [("11:00", "12:01", False), ("12:01", "12:03", True), ("12:05", "13:00", False)],
)
def test_a_timed_zone_counts_when_the_vehicle_would_be_there(desk, opens, closes, blocks):
    window = {"active_from": f"2027-03-01T{opens}:00Z", "active_until": f"2027-03-01T{closes}:00Z"}
    items, zones = [takeoff(30), to(2200, 0, 30)], [box(1900, -50, 2000, 50, **window)]
    assert bool(faults(desk.check(items, "--start", NOON, zones=zones, vehicle={}))) == blocks
    assert faults(desk.check(items, zones=zones, vehicle={}))


def test_the_terrain_outranks_a_stale_home_height(desk):
    mission = desk.mission(takeoff(20), to(300, 0, 20), amsl=400)
    result = desk.check(mission, "--terrain", desk.terrain(lambda east, north: east / 10))
    assert faults(result) == [(2, "terrain_clearance", None)]
    assert "the terrain's height is used" in result["warnings"][0]


def test_a_rover_is_not_held_to_a_clearance(desk):
    items = [to(100, 0, 0), to(100, 100, 0), RTL]
    assert desk.check(items, "--terrain", desk.terrain(flat), zones=[FIELD])["verdict"] == "go"


def test_a_ceiling_above_the_ellipsoid_needs_the_geoid(desk):
    items, zones = [takeoff(50), RTL], [FIELD | {"ceiling": 190, "datum": "ellipsoid"}]
    assert faults(desk.check(items, zones=zones))[0][1] == "geofence_unknown"
    assert faults(desk.check(items, "--geoid", 48, zones=zones))[0][1] == "geofence_conflict"
    assert faults(desk.check(items, "--geoid", 48, "--home-amsl", 80, zones=zones)) == []


def test_a_sub_dives_and_returns_at_its_depth(desk):
    items, zones = [to(100, 0, -10), to(100, 100, -10), RTL], [FIELD | {"floor": -20}]
    assert desk.check(items, zones=zones)["verdict"] == "go"
    assert faults(desk.check(items, zones=[FIELD | {"floor": -8}]))


@pytest.mark.parametrize("command", [35, 81, 192, 31000])
def test_an_item_that_moves_the_vehicle_in_an_unknown_way_is_a_no_go(desk, command):
    result = desk.check([takeoff(30), item(command, 500, 0, 30), RTL])
    assert faults(result) == [(2, "unchecked_item", None)]


def test_a_rotor_that_creeps_is_billed_near_its_hover_power(desk):
    def short(hover_power):
        items = [takeoff(30), item(178, None, None, 0, 1, 1), to(4000, 0, 30)]
        return desk.check(items, vehicle={"hover_power": hover_power})["conflicts"][0]["shortfall"]

    share = 1 - 1 / VEHICLE["cruise"]["speed"]
    assert short(2000) - short(1500) == pytest.approx(500 * share * 4000 / 3600, rel=0.01)


def test_a_landing_is_given_time_before_a_zone_opens_over_it(desk):
    def blocked(opens):
        zones = [box(-50, -50, 50, 50, active_from=f"2027-03-01T12:{opens}Z")]
        return bool(faults(desk.check([takeoff(10), RTL], "--start", NOON, zones=zones)))

    assert (blocked("00:25"), blocked("01:30")) == (True, False)


def test_a_go_says_when_it_rests_on_little(desk):
    below_home = desk.check([takeoff(30), to(100, 0, 30, frame=AMSL)])
    assert "item 2 is 70 m below home" in below_home["warnings"][0]
    expired = [FIELD | {"active_until": "2026-01-01"}]
    unfenced = desk.check([takeoff(30), RTL], "--start", NOON, zones=expired)
    assert "no inclusion zone is active" in unfenced["warnings"][-1]


def test_a_conflict_that_no_map_shows_names_the_height_limit(desk):
    def message(east, up):
        items, zones = [takeoff(30), to(east, 0, up)], [FIELD | {"ceiling": 50}]
        return desk.check(items, zones=zones)["conflicts"][0]["message"]

    assert message(100, 60) == "it breaches the ceiling (50 m home) of 'field' by 10.0 m"
    assert message(510, 30) == "it breaches 'field' by 10.0 m"
