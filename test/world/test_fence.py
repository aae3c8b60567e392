import math

import numpy as np
import pytest
import shapely
from pyproj import Geod

from geofence_guard.errors import InputError
from geofence_guard.formats.fences.times import parse_time
from geofence_guard.world.drafting import Draft, Drafts
from geofence_guard.world.fence import Fence, Status
from geofence_guard.world.placing import nearby
from geofence_guard.world.region import NOWHERE
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.zones import Circle, Kind
from test.world.fences import Slope, box, building, fence_of, field

WGS84 = Geod(ellps="WGS84")
NOON = parse_time("2030-05-17T12:00Z", "")
AFTERNOON = {"active_from": "2030-05-17T12:00Z", "active_until": "2030-05-17T18:00Z"}


def on_globe(kind, *shapes):
    drafts = Drafts(kind)
    for shape in shapes:
        drafts.add(
            Draft("", None, shape if isinstance(shape, Circle) else [[np.array(r)] for r in shape])
        )
    return drafts.finish()


def test_a_sea_level_ceiling_is_judged_above_sea_level_and_never_without_it():
    zone, here = field(ceiling=110, datum="amsl"), (100, 100, 15.1)
    assert fence_of(zone, site=Site(amsl=100.0)).clearance(here).distance == pytest.approx(-5.1)
    assert fence_of(zone).clearance(here).status(2) is Status.UNKNOWN
    assert fence_of(zone).clearance((410, 50, 0)) == (-10, "field")
    assert fence_of(zone).region(10, 20, here) is NOWHERE


def test_an_ellipsoid_ceiling_needs_the_geoid():
    zone = field(ceiling=80, datum="ellipsoid")
    assert fence_of(zone, site=Site(amsl=100.0, geoid=-35.0)).clearance((99, 99, 10)).distance == 5
    assert math.isnan(fence_of(zone, site=Site(amsl=100.0)).clearance((99, 99, 10)).distance)


def test_a_ceiling_above_ground_follows_the_ground_and_is_unknown_without_it():
    zone = field(ceiling=150, datum="agl")
    falling = fence_of(zone, ground=Slope(-0.01, ends=300))
    assert falling.clearance((200, 100, 149)) == (-1, "field")
    assert 147 < falling.layers((200, 100, 149), 30)[0].high <= 147.7
    for fence in (falling, fence_of(zone)):
        assert fence.clearance((350, 100, 10)).status(2) is Status.UNKNOWN
        (conflict,) = fence.conflicts((100, 100, 10), (350, 100, 10))
        assert math.isnan(conflict.distance)


def test_an_exclusion_of_unknown_height_matters_only_where_it_stands():
    fence = fence_of(building(floor=0, ceiling=120, datum="agl"))
    assert fence.clearance((200, 150, 500)) == (50, "building")
    assert fence.clearance((300, 150, 500)).status(2) is Status.UNKNOWN
    assert not fence.region(500, 500, (0, 0, 0)).contains(300, 150)


def test_a_point_on_the_ceiling_is_in_the_margin():
    fence = fence_of(field(ceiling="300 ft"))
    assert fence.clearance((100, 100, 91.44)).status(2) is Status.MARGIN
    assert fence.clearance((100, 100, 89.44)).status(2) is Status.OK
    assert [each.distance for each in fence.conflicts((99, 99, 20), (99, 99, 91.44), 2)] == [0]
    assert fence.conflicts((99, 99, 20), (99, 99, 89.44), 2) == []


def test_inclusions_intersect_unless_a_union_is_chosen_which_has_no_inner_edge():
    halves = box("a", "inclusion", 0, 0, 100, 300), box("b", "inclusion", 80, 0, 200, 300)
    assert fence_of(*halves).clearance((50, 150, 0)) == (-30, "b")
    union = fence_of(*halves, union=True)
    assert union.clearance((50, 150, 0)) == (50, "a")
    assert union.clearance((101, 150, 0)) == (99, "b")
    assert len(union.region(0, 0, (0, 0, 0)).edges_along((70, 150), (130, 150), 30)) == 0
    assert union.conflicts((10, 150, 0), (190, 150, 0), 2) == []


def test_a_crack_left_by_rounding_is_no_edge_of_a_union():
    halves = box("a", "inclusion", 0, 0, 100, 300), box("b", "inclusion", 100.008, 0, 200, 300)
    assert fence_of(*halves, union=True).clearance((100.004, 150, 0)).distance > 99


@pytest.mark.parametrize(
    "other", [box("b", "inclusion", 400, 0, 500, 300), box("b", "inclusion", 0, 0, 9, 9, floor=200)]
)
def test_an_empty_intersection_fails_at_load(other):
    with pytest.raises(InputError, match=r"'field', 'b' have an empty intersection.*--union"):
        fence_of(field(ceiling=100), other)


def test_a_zone_that_is_about_to_open_counts_already():
    fence = fence_of(field(), building(**AFTERNOON))
    assert fence.during(None) is fence is fence.during(NOON - 30, NOON + 30)
    assert fence.during(NOON - 90, NOON - 30) is fence.during(NOON + 7 * 3600)
    assert fence.during(NOON - 90).clearance((300, 150, 0)) == (100, "field")
    assert fence.changes(NOON - 90, NOON + 9e4) == [NOON, NOON + 6 * 3600]


def test_a_union_does_not_count_on_a_zone_that_is_about_to_lapse():
    fence = fence_of(field(), box("annex", "inclusion", 400, 0, 500, 300, **AFTERNOON), union=True)
    assert fence.during(NOON + 60, NOON + 120).clearance((450, 150, 0)).distance == 50
    assert fence.during(NOON + 60, NOON + 9e4).clearance((450, 150, 0)).distance == -50


def test_no_leg_tunnels_through_a_thin_zone_and_each_zone_is_named_once():
    fence = fence_of(field(), building(), box("wire", "exclusion", 100, 0, 100.001, 300))
    wire, deep, out = fence.conflicts((10, 160, 5), (410, 160, 5))
    assert (wire.zone, wire.position[0]) == ("wire", pytest.approx(100, abs=0.01))
    assert (deep.zone, deep.distance) == ("building", pytest.approx(-35, abs=0.01))
    assert out == ("field", (410, 160, 5), -10)


def test_time_to_breach_counts_to_the_first_surface_ahead():
    fence = fence_of(field(ceiling=100), building(ceiling=30))
    assert fence.time_to_breach((200, 150, 20), (10, 0, 0), 60) == pytest.approx(5)
    assert fence.time_to_breach((200, 150, 40), (10, 0, 0), 60) == pytest.approx(20)
    assert fence.time_to_breach((200, 150, 40), (0, 0, 2), 60) == pytest.approx(30)
    assert fence.time_to_breach((200, 150, 40), (1, 0, 0), 60) == math.inf


def test_a_region_is_the_same_object_each_time():
    fence = fence_of(
        field(ceiling=100), building(ceiling=30), box("b", "exclusion", 5, 5, 9, 9, floor=35)
    )
    spanning = fence.region(20, 40, (0, 0, 0))
    assert spanning is fence.region(25, 45, (9, 9, 9))
    assert not spanning.contains(300, 150)
    assert not spanning.contains(7, 7)


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("radius", [0.5, 15, 3500])
def test_a_circle_errs_under_a_centimetre_and_toward_the_safe_side(kind, radius):
    fence = fence_of({"kind": kind.value, "circle": {"center": [0, 0], "radius": radius}})
    angles = np.linspace(0, 7, 999)
    rim = radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    assert -0.01 < fence.distances(rim).min() <= fence.distances(rim).max() <= 0


@pytest.mark.parametrize(
    "site", [(0, 0), (-35, 149), (78, 15), (89.97, 40), (-17, 179.99), (65, -180)]
)
@pytest.mark.parametrize("size", [8e3, 150e3])
def test_distances_are_right_anywhere_on_the_earth(site, size):
    """One edge, of up to 300 km, passes 8 km from the site."""
    origin = Origin(*site)
    lon, lat, back = WGS84.fwd(origin.lon, origin.lat, 70, 8e3)
    ring = [
        WGS84.fwd(lon, lat, back + turn, reach)[:2]
        for turn, reach in ((90, size), (-90, size), (0, 3 * size))
    ]
    centre = WGS84.fwd(origin.lon, origin.lat, 200, 9e3)[:2]
    fence = Fence(on_globe(Kind.INCLUSION, [ring]), Site(origin))
    circle = Fence(on_globe(Kind.EXCLUSION, Circle(*centre, 500)), Site(origin))
    for metres in (-1500, -5, 5, 1500):
        probe = WGS84.fwd(lon, lat, back, metres)[:2]
        position = (*origin.to_site(*probe[::-1]), 0)
        assert fence.clearance(position).distance == pytest.approx(metres, abs=0.01)
        to_circle = WGS84.inv(*probe, *centre)[2] - 500
        assert circle.clearance(position).distance == pytest.approx(to_circle, abs=0.02)


def test_a_zone_split_at_the_date_line_has_no_edge_there():
    halves = [
        shapely.box(west, -17.01, east, -16.99).exterior.coords
        for west, east in ((179.99, 180), (-180, -179.99))
    ]
    fence = Fence(on_globe(Kind.INCLUSION, halves), Site(Origin(-17.001, 179.999)))
    assert fence.clearance((*fence.site.origin.to_site(-17.0, 180.0), 0)).distance > 1000


def test_far_zones_neither_distort_a_site_nor_enclose_it():
    squares = [
        [shapely.box(x - 1, y - 1, x + 1, y + 1).exterior.coords]
        for x, y in ((18, 67), (-172, -47))
    ]
    zones = on_globe(Kind.EXCLUSION, Circle(8.0, 47.001, 50), *squares)
    expected = WGS84.inv(8, 47, 8, 47.001)[2] - 50
    assert Fence(zones, Site(Origin(47, 8))).clearance((0, 0, 0)).distance == pytest.approx(
        expected, abs=0.01
    )
    assert nearby(zones, Origin(47, 8), 50e3).zones == zones.zones[:1]
