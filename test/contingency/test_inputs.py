"""Missions and their companion files, as users save them."""

import pytest

from test.contingency.desk import HOME, RTL, box, faults, globe, jump, point, takeoff, to

ITEMS = [takeoff(20), to(300, 0, 20), RTL]


def simple(number, command, east=0, north=0, up=20):
    params = [0, 0, 0, None, *globe(east, north), up]
    return {
        "type": "SimpleItem",
        "doJumpId": number,
        "command": command,
        "frame": 3,
        "params": params,
    }


def plan(desk, *items, fence=None, **mission):
    mission = {"items": items, "plannedHomePosition": [*HOME, 100]} | mission
    return desk.save("a.plan", {"fileType": "Plan", "mission": mission, "geoFence": fence or {}})


def test_a_plans_own_fence_is_used_with_its_surveys_stored_path(desk):
    stored = {"Items": [simple(2, 16, 0, 100), simple(3, 16, 300, 100)]}
    survey = {"complexItemType": "survey", "TransectStyleComplexItem": stored}
    fence = {"circles": [{"inclusion": False, "circle": {"center": globe(150, 100), "radius": 9}}]}
    result = desk.check(plan(desk, simple(1, 22), survey, fence=fence))
    assert (result["waypoints"], faults(result)) == (3, [(3, "geofence_conflict", "exclusion 1")])


def test_a_structure_scan_is_a_no_go_that_says_why(desk):
    result = desk.check(plan(desk, simple(1, 22), {"complexItemType": "StructureScan"}))
    assert faults(result) == [(2, "unchecked_item", None)]
    assert "stores no path" in result["conflicts"][0]["message"]


def test_a_landing_pattern_circles_and_then_glides(desk):
    pattern = {
        "complexItemType": "fwLandingPattern",
        "landingApproachCoordinate": [*globe(500, 300), 40],
        "landCoordinate": [*globe(0, 300), 0],
        "loiterRadius": 75,
    }
    path = plan(desk, simple(1, 22, 200, 0, 40), pattern, vehicleType=1)
    zones = [box(570, 290, 590, 310, "beyond"), box(50, 290, 70, 310, "hedge", ceiling=10)]
    assert [zone for *_, zone in faults(desk.check(path, zones=zones))] == ["beyond", "hedge"]


def test_an_old_plan_keeps_its_positions_apart(desk):
    old = {"id": 1, "command": 16, "frame": 3, "param1": 0, "coordinate": [*globe(90, 0), 20]}
    result = desk.check(plan(desk, old, plannedHomePosition={"coordinate": [*HOME, 100]}))
    assert result["way_home"][0]["distance_m"] == 90


def test_without_a_home_sea_level_heights_cannot_be_checked(desk):
    path = plan(desk, simple(1, 22), simple(2, 16, 90) | {"frame": 0}, plannedHomePosition=None)
    assert faults(desk.check(path)) == [(0, "home_unknown", None)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", "  ").lower(),
        lambda text: text.replace("\n", "\n\n# note\n"),
    ],
)
def test_a_mission_saved_another_way_gives_the_same_result(desk, saved):
    clean = desk.mission(*ITEMS)
    assert desk.check(desk.save("other.txt", saved(clean.read_text()))) == desk.check(clean)


def test_swapped_latitude_and_longitude_are_suggested(desk):
    lat, lon = globe(300, 0)
    swapped = (3, 16, 0, 0, 0, 0, lon, lat, 20)
    assert "swapped" in desk.refusal([takeoff(20), swapped])
    mast = point(0, 0, height_m=9) | {"geometry": {"type": "Point", "coordinates": [lat, lon]}}
    assert "swapped" in desk.refusal(ITEMS, obstacles=[mast])
    tile = desk.save("N07E046.hgt", "\0" * 18)
    assert "swapped" in desk.refusal(ITEMS, "--terrain", tile)
    assert "swapped" in desk.refusal(ITEMS, landing_zones=[mast])


@pytest.mark.parametrize(
    ("words", "files", "message"),
    [
        ([[takeoff(20), jump(9, 1)]], {}, "item 2 jumps to item 9"),
        ([[(3, 16, 0, 0, 0, 0, "nan", 7, 20)]], {}, "item 1: latitude nan"),
        ([[]], {}, "no mission items"),
        ([ITEMS, "--wind", "strong"], {}, "--wind must be like"),
        ([ITEMS, "--wind", "8,270"], {}, "write 8@270"),
        ([ITEMS], {"vehicle": {"reserve": 25}}, "for 25% write 0.25"),
        ([ITEMS], {"vehicle": {"turn_radios": 80}}, "did you mean 'turn_radius'"),
        ([ITEMS], {"vehicle": {"cruise": {"speed": 0, "power": 1}}}, "cruise: speed must be"),
        ([ITEMS], {"obstacles": [point(9, 9, name="mast")]}, "'mast' has no height_m"),
        ([ITEMS], {"landing_zones": [{"geometry": None}]}, "feature 1 has no 'geometry'"),
    ],
)
def test_bad_input_gets_one_message_with_its_cure(desk, words, files, message):
    assert message in desk.refusal(*words, **files)


@pytest.mark.parametrize("kind", ["LineString", "Polygon"])
def test_wires_and_buildings_are_obstacles(desk, kind):
    line = [globe(*corner)[::-1] for corner in ((100, -50), (100, 50), (150, 50))]
    geometry = {"type": kind, "coordinates": line if kind == "LineString" else [line]}
    feature = {"geometry": geometry, "properties": {"Name": "it", "HEIGHT_M": "125"}}
    assert faults(desk.check(ITEMS, obstacles=[feature]))[0] == (2, "obstacle_clearance", "it")


def test_an_obstacle_given_by_its_height_above_ground_warns(desk):
    result = desk.check(ITEMS, obstacles=[point(100, 0, name="mast", height_m=60)])
    assert "such as 'mast', end below the ground" in result["warnings"][0]


def test_an_obstacle_that_ends_far_below_the_terrain_is_refused(desk):
    terrain, masts = desk.terrain(lambda *_: 0, 500), [point(100, 0, name="mast", height_m=60)]
    assert "not its own height" in desk.refusal(ITEMS, "--terrain", terrain, obstacles=masts)


@pytest.mark.parametrize("order", [1, -1])
def test_degrees_typed_where_metres_belong_are_refused(desk, order):
    hut = {"kind": "exclusion", "circle": {"center": globe(100, 0)[::order], "radius": 5}}
    fence = desk.save("fence.json", {"zones": [hut]})
    assert "its numbers are the latitude and longitude" in desk.refusal(ITEMS, "--fence", fence)


@pytest.mark.parametrize("key", ["ceilling_agl_m", "max_alt_m", "upperLimit", "MaxDepth"])
def test_an_inclusions_height_under_another_name_is_never_dropped(desk, key):
    field = desk.save("field.geojson", point(0, 0, radius=900, **{key: 10}))
    assert key.lower() in desk.refusal(ITEMS, "--keep-in", field)


def test_properties_that_are_no_heights_are_left_alone(desk):
    keys = ["max_speed_limit", "min_zoom_level", "flooring", "alt_admin_name", "max_penalty"]
    field = desk.save("field.geojson", point(0, 0, radius=900, **dict.fromkeys(keys, 10)))
    assert desk.check(ITEMS, "--keep-in", field)["verdict"] == "go"


def test_a_wreck_may_lie_far_below_a_subs_home(desk):
    wreck = point(100, 0, name="wreck", height_m=-140)
    result = desk.check([to(0, 0, -250), to(200, 0, -250)], obstacles=[wreck])
    assert (2, "obstacle_clearance", "wreck") in faults(result)
