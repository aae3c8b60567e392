"""The direct return, its alternatives and the diverts, before the flight."""

import json
import math

import numpy as np
import pytest
import rasterio
import shapely

from test.contingency.desk import (
    AMSL,
    RIDGE,
    RTL,
    TERRAIN,
    at_item,
    box,
    item,
    local,
    point,
    takeoff,
    to,
    write_tiff,
)

CRUISE, CLIMB, DESCENT = 450 / 18 / 3600, 1500 / 3 / 3600, 1000 / 2 / 3600
"""Watt-hours per metre."""
ROUND_THE_BACK = [takeoff(50), to(0, 1000, 50), to(1000, 1000, 50), to(1000, 0, 50)]


def ridge(desk, *words, terrain=RIDGE / "terrain.tif", **vehicle):
    files = "--terrain", terrain, "--landing-zones", RIDGE / "landing_zones.geojson"
    return desk.check(RIDGE / "mission.waypoints", *files, *words, vehicle=vehicle)


def billed(path):
    steps = np.diff(local(path), axis=0)
    rise = steps[:, 2]
    return np.hypot(*steps[:, :2].T).sum() * CRUISE + np.where(rise > 0, CLIMB, -DESCENT) @ rise


def test_a_route_that_dodges_a_ridge_has_its_way_home_blocked_by_it(desk):
    result = ridge(desk)
    assert (result["verdict"], result["conflicts"]) == ("no_go", [])
    assert at_item(result, 2)["rth_is_feasible"]
    for number, distance in ((3, 5397), (4, 5230)):
        entry = at_item(result, number)
        assert entry["distance_m"] == pytest.approx(distance, abs=1)
        assert (entry["rth_is_feasible"], entry["reasons"]) == (False, ["rth_terrain_clearance"])


def test_with_the_ridge_flattened_all_pass(desk):
    with rasterio.open(RIDGE / "terrain.tif") as file:
        flat = write_tiff(desk.folder / "flat.tif", file.read(1).clip(max=100), file.transform)
    assert ridge(desk, terrain=flat)["verdict"] == "go"


def test_a_flat_battery_is_told_from_a_mountain(desk):
    result = ridge(desk, battery_wh=190)
    assert at_item(result, 3)["reasons"] == ["rth_energy", "rth_terrain_clearance"]
    assert at_item(result, 3)["alternative"] is None
    assert at_item(result, 2)["rth_is_feasible"]


def test_the_alternative_goes_round_the_ridge_for_less_than_the_climb(desk):
    way = at_item(ridge(desk), 3)["alternative"]
    assert way["kind"] == "detour"
    assert way["energy_wh"] == pytest.approx(billed(way["path"]), abs=0.05)
    assert way["energy_wh"] < 1230 * CLIMB
    track = shapely.LineString([(lon, lat) for lat, lon, _ in way["path"]])
    assert not track.intersects(shapely.box(7.022, 46.009, 7.036, 46.018))


def test_alternatives_make_a_go_only_when_accepted_and_open_everywhere(desk):
    assert ridge(desk, "--accept-alternatives")["verdict"] == "go"
    assert ridge(desk, "--accept-alternatives", battery_wh=190)["verdict"] == "no_go"


def test_a_divert_obeys_the_terrain(desk):
    assert at_item(ridge(desk), 3)["diverts"] == [
        {"name": "behind the ridge", "reachable": False, "reasons": ["divert_terrain_clearance"]},
        {"name": "open field", "reachable": True, "reasons": []},
    ]


@pytest.mark.parametrize(
    ("between", "reasons"),
    [
        ({"zones": [box(400, 400, 600, 600)]}, ["divert_geofence_conflict"]),
        ({"zones": [box(400, 400, 600, 600, ceiling=40)]}, []),
        ({"zones": [box(400, 400, 600, 600, active_until="2027-03-01T00:00:00Z")]}, []),
        ({"obstacles": [point(500, 500, height_m=160)]}, ["divert_obstacle_clearance"]),
        ({"obstacles": [point(500, 500, height_m=130)]}, []),
    ],
)
def test_a_divert_obeys_fences_and_obstacles_with_their_heights_and_times(desk, between, reasons):
    field = point(500, 1000, name="field", altitude_amsl_m=100)
    items, start = [takeoff(50), to(500, 0, 50)], ("--start", "2027-03-02T00:00:00Z")
    result = desk.check(items, *start, vehicle={}, landing_zones=[field], **between)
    assert at_item(result, 2)["diverts"] == [
        {"name": "field", "reachable": not reasons, "reasons": reasons}
    ]


def test_rally_points_are_landing_zones(desk):
    result = desk.check([takeoff(50), item(5100, 300, 0, 60), to(500, 0, 50)])
    assert at_item(result, 3)["diverts"] == [{"name": "rally 1", "reachable": True, "reasons": []}]


def test_a_return_through_a_no_fly_zone_gets_a_detour_that_keeps_the_margin(desk):
    zones = [box(-100, -160, 300, 140, "field", "inclusion", ceiling=100), box(150, -40, 220, 40)]
    entry = at_item(
        desk.check([takeoff(20), to(0, 100, 20), to(280, 100, 20), to(280, 0, 20)], zones=zones), 4
    )
    assert entry["reasons"] == ["rth_geofence_conflict"]
    track = shapely.LineString(local(entry["alternative"]["path"]))
    assert 297 <= track.length <= 305
    assert track.distance(shapely.box(150, -40, 220, 40)) >= 2


def test_a_return_blocked_only_between_two_waypoints_is_found(desk):
    items = [takeoff(50), to(-1000, 1000, 50), to(1000, 1000, 50), RTL]
    result = desk.check(items, zones=[box(-30, 500, 30, 550)])
    (blocked,) = [entry for entry in result["way_home"] if not entry["rth_is_feasible"]]
    assert (result["verdict"], blocked["item"]) == ("no_go", 3)
    assert abs(local(blocked["position"])[0, 0]) < 70


def test_a_zone_that_opens_during_the_return_blocks_it(desk):
    zones = [box(100, -50, 200, 50, active_from="2027-03-01T12:03:00Z")]
    result = desk.check(
        [takeoff(30), to(2000, 0, 30)], "--start", "2027-03-01T12:00:00Z", zones=zones, vehicle={}
    )
    assert result["conflicts"] == []
    assert at_item(result, 2)["reasons"] == ["rth_geofence_conflict"]
    assert at_item(result, 2)["alternative"]["kind"] == "detour"


@pytest.mark.parametrize(
    ("wall", "kind", "top"),
    [
        ({"zones": [box(490, -3000, 510, 900, ceiling=60)]}, "climb", 62),
        ({"zones": [box(490, -50, 510, 50, ceiling=200)]}, "detour", 50),
        ({"obstacles": [point(500, 0, height_m=145, radius_m=480)]}, "climb", 55),
        ({"obstacles": [point(500, 0, height_m=300, radius_m=20)]}, "detour", 50),
    ],
)
def test_the_cheaper_of_over_and_round_is_given(desk, wall, kind, top):
    way = at_item(desk.check(ROUND_THE_BACK, vehicle={}, **wall), 4)["alternative"]
    assert (way["kind"], local(way["path"])[:, 2].max()) == (kind, pytest.approx(top, abs=0.1))
    assert way["energy_wh"] == pytest.approx(billed(way["path"]), abs=0.05)


def test_a_pass_is_preferred_to_the_crest(desk):
    def wall(east, north):
        return (abs(east - 500) < 100) * np.where(abs(north + 300) < 150, 100, 900)

    way = at_item(desk.check(ROUND_THE_BACK, "--terrain", desk.terrain(wall), vehicle={}), 4)
    assert way["alternative"]["kind"] == "detour"
    assert local(way["alternative"]["path"])[:, 2].max() == pytest.approx(130, abs=0.1)


def test_the_way_home_goes_under_a_zone_that_cannot_be_passed_otherwise(desk):
    zones = [box(-100, -100, 1100, 1100, "field", "inclusion"), box(400, -200, 600, 1200, floor=30)]
    way = at_item(desk.check(ROUND_THE_BACK, zones=zones), 4)["alternative"]
    assert local(way["path"])[1:-1, 2] == pytest.approx(28, abs=0.1)


def test_under_a_ceiling_above_ground_the_way_home_follows_the_hill(desk):
    hill = desk.terrain(lambda east, north: 200 * np.exp(-(((east - 1000) / 400) ** 2)))
    zones = [box(-500, -500, 2500, 500, "field", "inclusion", ceiling=120, datum="agl")]
    items = [takeoff(60), to(2000, 0, 60, frame=TERRAIN)]
    result = desk.check(items, "--terrain", hill, "--accept-alternatives", zones=zones, vehicle={})
    east, _, up = local(at_item(result, 2)["alternative"]["path"])[:-1].T
    above = up - 200 * np.exp(-(((east - 1000) / 400) ** 2))
    assert 30 <= above.min() <= above.max() <= 118
    assert result["verdict"] == "go"


@pytest.mark.parametrize("descends", [True, False])
def test_a_descending_return_fails_at_a_crest_and_the_one_that_passes_is_billed(desk, descends):
    crest = desk.terrain(lambda east, north: 380 * (abs(east - 6500) < 150), 14_000, 100)
    items = [takeoff(500), to(12_800, 0, 600, frame=AMSL)]
    vehicle = {"return_altitude": 60, "return_descends": descends}
    entry = at_item(desk.check(items, "--terrain", crest, vehicle=vehicle), 2)
    assert entry["reasons"] == ["rth_terrain_clearance"] * descends
    passing = entry["alternative"] or entry
    assert passing["energy_wh"] == pytest.approx(12_800 * CRUISE + 500 * DESCENT, abs=0.05)
    if descends:
        assert min(amsl for *_, amsl in passing["path"][:-1]) >= 510


def test_unknown_terrain_is_a_reason_of_its_own_and_is_flown_round(desk):
    void = desk.terrain(lambda east, north: np.where(np.hypot(east - 500, north) < 50, np.nan, 0))
    entry = at_item(desk.check(ROUND_THE_BACK, "--terrain", void), 4)
    assert (entry["reasons"], entry["alternative"]["kind"]) == (["rth_terrain_unknown"], "detour")


def test_a_return_below_the_return_height_is_billed_for_the_climb(desk):
    entry = at_item(desk.check([takeoff(5), to(1800, 0, 5)], vehicle={"return_altitude": 65}), 2)
    assert entry["energy_wh"] == pytest.approx(60 * CLIMB + 1800 * CRUISE + 65 * DESCENT, abs=0.01)


@pytest.mark.parametrize(
    ("wind", "speed"), [("8,0", 10), ("8@270", 10), ("-8,0", 26), ("0, 8", math.sqrt(18**2 - 8**2))]
)
def test_cruise_is_billed_by_the_wind_triangle(desk, wind, speed):
    entry = at_item(desk.check([takeoff(50), to(1800, 0, 50)], "--wind", wind, vehicle={}), 2)
    assert entry["energy_wh"] == pytest.approx(450 / 2 / speed + 50 * DESCENT, abs=0.01)


@pytest.mark.parametrize("wind", ["18,0", "25,0", "0,19"])
def test_wind_that_the_vehicle_cannot_beat_is_a_reason(desk, wind):
    entry = at_item(desk.check([takeoff(50), to(1800, 0, 50)], "--wind", wind, vehicle={}), 2)
    assert "rth_wind" in entry["reasons"]
    assert (entry["energy_wh"], entry["alternative"]) == (None, None)


def test_a_vehicle_with_a_turn_radius_flies_its_turn(desk):
    items, beyond = [takeoff(50), to(1000, 0, 50)], [box(1060, -300, 1200, 300)]
    assert at_item(desk.check(items, zones=beyond, vehicle={}), 2)["rth_is_feasible"]
    entry = at_item(desk.check(items, zones=beyond, vehicle={"turn_radius": 80}), 2)
    assert entry["reasons"] == ["rth_geofence_conflict"]
    turn = 80 * (math.pi + 2 * math.atan(80 / 1000))
    assert entry["energy_wh"] == pytest.approx((1000 + turn) * CRUISE + 50 * DESCENT, abs=0.02)


def test_with_nothing_in_the_way_the_answer_is_the_energy_only_one(desk):
    bare = desk.check(ROUND_THE_BACK, vehicle={"battery_wh": 50})
    assets = {
        "zones": [box(-5000, -5000, -4000, -4000)],
        "obstacles": [point(-900, 0, height_m=200)],
    }
    flat = desk.terrain(lambda east, north: 0)
    full = desk.check(ROUND_THE_BACK, "--terrain", flat, vehicle={"battery_wh": 50}, **assets)
    assert json.dumps(bare["way_home"]) == json.dumps(full["way_home"])
    assert (bare["not_checked"], full["not_checked"]) == (["terrain", "obstacles", "fences"], [])


def test_the_text_says_when_only_the_battery_was_checked(desk):
    text = desk.text(ROUND_THE_BACK, vehicle={})
    assert text.startswith("GO, on energy alone")
    assert "Not checked: terrain" in text
    assert "fly home" not in text


def test_the_report_draws_the_worst_point_and_keeps_names_as_text(desk):
    page, zones = desk.folder / "page.html", [box(400, -50, 600, 1200, "<script>x</script>")]
    flat = desk.terrain(lambda east, north: 0)
    text = desk.text(ROUND_THE_BACK, "--terrain", flat, "--report", page, zones=zones, vehicle={})
    assert "item 3: it breaches '<script>x</script>' by 100.0 m" in text
    html = page.read_text()
    assert "<script>x" not in html
    assert all(title in html for title in ("Heights on the direct return", "Energy margin"))


def test_a_rally_point_that_the_autopilot_would_prefer_must_be_open_too(desk):
    items, zones = [takeoff(50), to(900, 0, 50)], [box(880, 80, 920, 120)]
    far, near = (
        desk.check([*items, item(5100, 900, north, 50)], zones=zones) for north in (400, 200)
    )
    assert at_item(far, 2)["rth_is_feasible"]
    assert at_item(near, 2)["reasons"] == ["rth_geofence_conflict"]


def test_the_return_altitude_that_is_named_does_clear_the_hills(desk):
    hill = desk.terrain(lambda east, north: 120.5 * (np.hypot(east - 500, north - 500) < 200))
    words = ROUND_THE_BACK, "--terrain", hill
    assert "A return altitude of 151 m above home" in desk.text(*words, vehicle={})
    assert desk.check(*words, vehicle={"return_altitude": 151})["verdict"] == "go"
    assert desk.check(*words, vehicle={"return_altitude": 150})["verdict"] == "no_go"


def test_the_map_tells_high_ground_from_obstacles(desk):
    page = desk.folder / "page.html"
    ridge(desk, "--report", page)
    assert "</i>high ground<" in page.read_text()
    assert "</i>obstacle<" not in page.read_text()
