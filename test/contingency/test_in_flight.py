"""The answer that the supervisor is given, and what the whole guard then does."""

import math

import numpy as np
import pytest
import shapely

from geofence_guard.contingency import airspace
from geofence_guard.errors import InputError
from geofence_guard.formats.fences import parse_fence
from geofence_guard.guard.fence_feed import FenceFeed
from geofence_guard.guard.parameters import parameters
from geofence_guard.guard.way_home import WayHome
from geofence_guard.sim.simulation import simulate
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.state import Motion
from test.contingency.desk import HOME, HOME_AMSL, RIDGE, VEHICLE, box, point
from test.planning.scenes import ground_track

FIELD = box(0, 0, 400, 300, "field", "inclusion", ceiling=100)
BUILDING = box(250, 120, 320, 200, "building")
WALLS = shapely.box(250, 120, 320, 200)
ORIGIN = {"lat": HOME[0], "lon": HOME[1]}
NOON = 1_803_902_400
"""2027-03-01T12:00:00Z."""


class Guard:
    def __init__(self, zones=(FIELD, BUILDING), home=(100.0, 160.0, 0.0), **chosen):
        self.bus, chosen = Bus(epoch=NOON), parameters(chosen)
        self.way_home = WayHome(self.bus, chosen, FenceFeed(self.bus, chosen))
        if zones:
            self.bus.publish(FENCE, parse_fence({"zones": list(zones)}))
        self.bus.publish(topics.SITE, Site(Origin(*HOME), HOME_AMSL, home=home))
        self.bus.advance(0)

    def at(self, position, velocity=(0, 0, 0), battery=1.0):
        self.bus.advance(self.bus.now + 1)
        motion = Motion(self.bus.now, tuple(map(float, position)), tuple(map(float, velocity)))
        self.way_home.update(self.bus.now, motion, battery)
        self.bus.advance(self.bus.now)
        return self.way_home.answer


def files(desk, landing_zones=(), **vehicle):
    chosen = {"vehicle_file": str(desk.save("vehicle.json", VEHICLE | vehicle))}
    if landing_zones:
        chosen["landing_zones"] = str(desk.save("zones.json", {"features": landing_zones}))
    return chosen


@pytest.mark.parametrize(
    "position",
    [(200, 160, 20), (100, 160, 0), (399, 50, 20), (200, 50, 99), (410, 50, 20), (252, 160, 20)],
)
def test_an_ordinary_return_and_one_that_leaves_a_breach_are_open(position):
    answer = Guard().at(position)
    assert (answer.direct_open, answer.detour, answer.closing_in) == (True, (), math.inf)
    assert answer.unchecked == ("terrain", "obstacles", "energy")


def test_behind_a_no_fly_zone_the_way_home_goes_round():
    answer = Guard().at((380, 160, 20))
    assert (answer.direct_open, answer.reasons) == (False, ("rth_geofence_conflict",))
    track = shapely.LineString([(380, 160, 20), *answer.detour])
    assert 297 <= track.length <= 305
    assert track.distance(WALLS) >= 2
    assert answer.detour[-1] == (100, 160, 20)


def test_the_return_must_be_open_from_where_the_vehicle_would_stop():
    assert Guard().at((380, 70, 20)).direct_open
    assert not Guard().at((380, 70, 20), (0, 10, 0)).direct_open


def test_a_home_inside_a_zone_is_refused():
    answer = Guard(home=(280.0, 160.0, 0.0)).at((380, 160, 20))
    assert (answer.any_open, answer.closing_in) == (False, 0)


@pytest.mark.parametrize(
    ("position", "first"),
    [
        ((410, 160, 20), (398, 160, 20)),
        ((318, 160, 20), (322, 160, 20)),
        ((200, 50, 110), (200, 50, 98)),
    ],
)
def test_from_a_breach_a_detour_starts_by_the_nearest_way_back(position, first):
    assert Guard().at(position).detour[0] == pytest.approx(first, abs=0.2)


def test_a_ceiling_below_the_return_height_blocks_the_return_but_not_at_home():
    guard = Guard([FIELD | {"ceiling": 10}])
    assert guard.at((100, 160, 0)).direct_open
    assert max(up for *_, up in guard.at((200, 160, 5)).detour) <= 8


def test_a_sub_returns_at_its_depth():
    assert (
        Guard([FIELD | {"ceiling": 0, "floor": -30}], vehicle="sub").at((200, 160, -9)).direct_open
    )


def test_without_a_home_or_a_placed_fence_there_is_no_answer():
    guard = Guard(home=None)
    assert guard.at((200, 160, 20)) is None
    assert "home" in guard.way_home.problem


def test_a_bad_file_is_refused_at_the_start(tmp_path):
    with pytest.raises(InputError, match=r"missing\.yaml"):
        Guard(vehicle_file=str(tmp_path / "missing.yaml"))


def test_the_time_left_counts_the_drain_and_the_growing_distance(desk):
    guard = Guard((), (0.0, 0.0, 0.0), **files(desk))
    hovering = guard.at((1800, 0, 36), battery=0.3)
    assert hovering.spare == pytest.approx((45 - 12.5 - 5) / 900)
    assert hovering.closing_in == pytest.approx(27.5 * 3600 / 1200)
    leaving = guard.at((1800, 0, 36), (18, 0, 0), battery=0.3)
    assert leaving.closing_in == pytest.approx(27.5 * 3600 / 900, rel=0.15)


def test_with_too_little_battery_it_diverts_then_dips_into_the_reserve_then_gives_up(desk):
    field = point(3000, 100, name="field", altitude_amsl_m=HOME_AMSL)
    guard = Guard((), (0.0, 0.0, 0.0), **files(desk, [field]))
    divert, dip, none = (guard.at((3000, 0, 36), battery=level) for level in (0.26, 0.2, 0.1))
    assert (divert.reasons, divert.divert_name) == (("rth_energy",), "field")
    assert divert.divert[-1] == pytest.approx((3000, 100, 36), abs=0.01)
    assert (dip.direct_open, dip.spare < 0, dip.closing_in) == (True, True, 0)
    assert not none.any_open


def test_an_unknown_battery_is_not_called_checked(desk):
    assert "energy" in Guard(**files(desk)).at((200, 160, 20), battery=math.nan).unchecked


def test_a_zone_that_will_cut_the_way_home_is_seen_coming():
    wall = box(150, -10, 170, 310, "wall", active_from="2027-03-01T12:01:00Z")
    answer = Guard([FIELD, wall]).at((380, 160, 20))
    assert answer.direct_open
    assert 20 <= answer.closing_in <= 36


def test_behind_the_ridge_the_way_home_goes_round_it():
    chosen = {"terrain": str(RIDGE / "terrain.tif"), "vehicle_file": str(RIDGE / "vehicle.yaml")}
    guard = Guard((), (0.0, 0.0, 0.0), **chosen)
    assert guard.at((0, 3000, 200)).direct_open
    for east in (4480, 4490):
        answer = guard.at((east, 3000, 200), (10, 0, 0))
        assert answer.reasons == ("rth_terrain_clearance",)
        assert {up for *_, up in answer.detour} == {200}


def fly(duration, start, *events, zones=(FIELD, BUILDING), chosen=None, **vehicle):
    flight = simulate(
        {
            "duration": duration,
            "fence": {"origin": ORIGIN, "zones": list(zones)},
            "parameters": chosen or {},
            "vehicle": {"start": start, "home": [100, 160], "amsl": HOME_AMSL, **vehicle},
            "events": list(events),
        }
    )
    return flight, [(each.action.value, each.cause) for each in flight.actions]


def room(flight):
    return ground_track(np.array(flight.track)[:, 1:3]).distance(WALLS)


def landed_at(flight, east, north):
    return math.dist(flight.track[-1][1:], (east, north, 0)) < 2


@pytest.mark.parametrize("event", [{"gcs_link": False}, {"own_failsafe": "RTL"}, {"battery": 0.18}])
def test_a_return_from_behind_the_building_ends_at_home_without_touching_it(event):
    flight, actions = fly(130, [380, 160, 20], {"t": 2} | event)
    assert room(flight) > 1.5, actions
    assert landed_at(flight, 100, 160), actions


def test_a_link_lost_at_speed_behind_the_building_ends_at_home():
    flight, actions = fly(140, [370, 30, 20], {"velocity": [0, 12, 0]}, {"t": 2, "gcs_link": False})
    assert room(flight) > 1.5, actions
    assert landed_at(flight, 100, 160), actions


def test_with_no_way_home_a_lost_link_diverts(desk):
    zones = [FIELD, box(250, -10, 320, 310, "wall")]
    chosen = files(desk, [point(360, 40, name="field", altitude_amsl_m=HOME_AMSL)])
    flight, actions = fly(
        90, [380, 160, 20], {"t": 2, "gcs_link": False}, zones=zones, chosen=chosen
    )
    assert actions[0] == ("divert", "gcs_loss")
    assert landed_at(flight, 360, 40)


def test_the_guard_warns_and_then_returns_before_the_battery_closes_the_way(desk):
    zones, chosen = [box(-9000, -9000, 9000, 9000, "wide", "inclusion")], files(desk, battery_wh=40)
    flight, actions = fly(
        260, [100, 160, 20], {"velocity": [10, 0, 0]}, zones=zones, chosen=chosen, endurance=320
    )
    warning = next(each for each in flight.events if "way home closes" in each.message)
    assert actions[0] == ("return", "way_home")
    assert warning.t < flight.actions[0].t
    assert landed_at(flight, 100, 160), actions


def test_a_return_over_a_hill_climbs_first(desk):
    hill = desk.terrain(lambda east, north: 40 * (abs(east - 250) < 30), reach=1500)
    chosen = {"terrain": str(hill)}
    flight, actions = fly(
        150, [380, 160, 20], {"t": 2, "gcs_link": False}, zones=[FIELD], chosen=chosen
    )
    assert min(each.up for each in flight.track if abs(each.east - 250) < 30) > 44.5, actions
    assert landed_at(flight, 100, 160), actions


@pytest.mark.parametrize("home", [(0.0, 0.0, 0.0), (-1.0, 100.0, 0.0)])
def test_a_home_on_the_edge_is_returned_to_from_just_inside(home):
    answer = Guard(home=home).at((80, 50, 20))
    assert (answer.direct_open, answer.closing_in) == (False, math.inf)
    assert 2 <= answer.detour[-1][0] < 2.5
    assert math.dist(answer.detour[-1][:2], home[:2]) < 3.5


@pytest.mark.parametrize(
    ("start", "end"), [([410, 50, 20], (398, 50)), ([300, 150, 20], (322, 150))]
)
def test_with_no_way_home_a_vehicle_leaves_a_breach_before_it_lands(start, end):
    fence = {"zones": [FIELD, BUILDING]}
    flight = simulate({"duration": 50, "fence": fence, "vehicle": {"start": start}})
    assert [each.action.value for each in flight.actions] == ["divert", "land"]
    assert landed_at(flight, *end)


def test_the_way_out_of_a_breach_does_not_end_on_a_zones_roof():
    zones = [FIELD, BUILDING | {"ceiling": 22}]
    answer = Guard(zones, home=(300.0, 150.0, 0.0)).at((300, 150, 20))
    assert WALLS.distance(shapely.Point(answer.divert[-1])) >= 2
    assert answer.closing_in == 0


def test_a_detailed_fence_is_not_simplified_again_for_each_detour():
    ring = shapely.Point(200, 150).buffer(400, 500).exterior.coords
    guard = Guard([{"kind": "inclusion", "polygon": [*map(list, ring)]}, BUILDING])
    airspace._shrunk.cache_clear()
    for east in range(330, 560, 10):
        guard.bus.advance(guard.bus.now + 5)
        assert guard.at((east, 160, 20)).detour
    assert airspace._shrunk.cache_info().misses <= 2


def test_the_way_closes_where_the_terrain_ends_though_landing_zones_are_near(desk):
    chosen = files(desk, [point(300, 0, name="field")])
    guard = Guard((), terrain=str(desk.terrain(lambda *_: 0, reach=600)), **chosen)
    answer = guard.at((350, 0, 60), (10, 0, 0))
    assert (answer.direct_open, answer.closing_in) == (True, 20)


def test_a_check_that_fails_is_named_and_tried_again(monkeypatch):
    def fail(_question):
        raise shapely.errors.GEOSException("side location conflict")

    guard = Guard()
    assert guard.at((200, 160, 20)).direct_open
    with monkeypatch.context() as patch:
        patch.setattr("geofence_guard.guard.way_home.answer", fail)
        assert guard.at((210, 160, 20)) is None
    assert "side location conflict" in guard.way_home.problem
    assert guard.at((210, 160, 20)).direct_open
    assert not guard.way_home.problem


@pytest.mark.parametrize(("up", "is_open"), [(55, False), (80, True)])
def test_a_mast_given_by_its_own_height_still_blocks_the_return(desk, up, is_open):
    masts = desk.save("masts.json", {"features": [point(200, 160, height_m=60)]})
    guard = Guard((), obstacles=str(masts), terrain=str(desk.terrain(lambda *_: 0, reach=600)))
    assert guard.at((300, 160, up)).direct_open == is_open
