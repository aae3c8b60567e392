import json
import math
from collections import defaultdict

import pytest

from geofence_guard.errors import InputError
from geofence_guard.formats.fences import parse_fence
from geofence_guard.formats.fences.times import parse_time
from geofence_guard.guard.fence_checker import FenceChecker
from geofence_guard.guard.parameters import parameters
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE, fence_from_json, fence_to_json
from geofence_guard.world.events import Level
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.state import Control, Motion, Phase, VehicleState
from geofence_guard.world.zones import ZoneSet
from test.cli.test_convert import RICH
from test.world.fences import box, building, field

ORIGIN = Origin(47.0, 8.0)
HOME = (100.0, 160.0, 0.0)


class Rig:
    def __init__(self, *zones, chosen=None, epoch=None, **more):
        self.bus, self.heard = Bus(epoch=epoch), defaultdict(list)
        self.bus.tap(lambda _now, topic, value: self.heard[topic.name].append(value))
        given = parse_fence({"zones": zones, **more}) if zones else None
        self.checker = self.bus.add(FenceChecker(self.bus, parameters(chosen), given))
        self.bus.advance(0)

    def send(self, topic, value):
        self.bus.publish(topic, value)
        self.bus.advance(self.bus.now + 0.1)

    def fly(self, *positions, **more):
        for position in positions * (3 if len(positions) == 1 else 1):
            self.send(topics.ODOM, Motion(self.bus.now, position, **more))
        return self.heard["fence_status"][-1]

    def events(self, kind):
        return [event.message for event in self.heard["events"] if event.kind == kind]

    def health(self):
        return self.checker.health(self.bus.now)


def test_status_distance_and_time_to_breach_come_from_odom_alone():
    rig = Rig(field(), building())
    assert rig.fly((200, 150, 5), velocity=(10, 0, 0)) == ("ok", 50, "building", pytest.approx(5))
    assert rig.health().level is Level.OK
    assert rig.fly((398.5, 50, 5))[:3] == ("margin", 1.5, "field")
    assert {frame.name for frame in rig.heard["fence_markers"][-1]} == {"field", "building"}


def test_stale_or_broken_odometry_is_unknown():
    rig = Rig(field())
    assert rig.fly((math.nan, 0, 0)).status == "unknown"
    assert rig.fly((9, 9, 9)).status == "ok"
    rig.bus.advance(2)
    assert rig.heard["fence_status"][-1].status == "unknown"
    assert rig.health() == (Level.ERROR, "odom has stopped")


def test_no_speed_tunnels_through_a_thin_zone():
    rig = Rig(field(), box("wire", "exclusion", 100, 0, 100.01, 300))
    assert rig.fly((20, 50, 5), (380, 50, 5)).status == "ok"
    assert len(rig.events("breach")) == 1
    assert "wire" in rig.events("breach")[0]


def test_each_zone_entered_gives_one_event_however_noisy_the_position():
    rig = Rig(field(), building(), box("annex", "exclusion", 300, 120, 350, 200))
    path = [240, 250.1, 249.9, 250.1, 280, 310, 340, 360, 340, 360, 410, 420]
    rig.fly(*((east, 150, 5) for east in path))
    assert [text.split("'")[1] for text in rig.events("breach")] == [
        "building",
        "annex",
        "annex",
        "field",
    ]


def test_a_bad_reload_names_the_crossing_edges_and_keeps_the_old_fence(tmp_path):
    path = tmp_path / "fence.yaml"
    path.write_text(json.dumps({"zones": [field()]}))
    rig = Rig(chosen={"fence": str(path)})
    path.write_text(
        json.dumps({"zones": [field(polygon=[[0, 0], [100, 100], [100, 0], [0, 100]])]})
    )
    with pytest.raises(InputError, match=r"edge 1 .* crosses edge 3 .* old fence stays active"):
        rig.bus.services["reload_fence"](0.0)
    assert rig.fly((300, 150, 5))[:2] == ("ok", 100)
    assert rig.health().level is Level.WARN
    with pytest.raises(InputError, match="crosses"):
        Rig(chosen={"fence": str(path)})
    path.write_text(json.dumps({"zones": [field(), building()]}))
    assert "1 exclusion" in rig.bus.services["reload_fence"](0.0)
    assert rig.fly((300, 150, 5)).status == "breach"


def test_union_may_change_while_running_but_not_to_an_empty_intersection():
    rig = Rig(field(), box("far", "inclusion", 500, 0, 600, 9), chosen={"union": True})
    with pytest.raises(InputError, match="empty intersection"):
        rig.checker.configure(parameters({"union": False}))
    assert rig.fly((100, 100, 5)).status == "ok"


def test_the_autopilots_fence_serves_when_there_is_no_file_and_its_loss_is_reported():
    rig = Rig()
    assert rig.fly((410, 50, 5)).status == "unknown"
    assert "no fence" in rig.health().message
    rig.send(AUTOPILOT_FENCE, ZoneSet())
    assert rig.heard["fence"] == [ZoneSet()]
    rig.send(AUTOPILOT_FENCE, parse_fence({"zones": [field()]}))
    assert rig.fly((410, 50, 5)).status == "breach"
    rig.send(AUTOPILOT_FENCE, ZoneSet())
    assert (rig.fly((410, 50, 5)).status, len(rig.events("fence_removed"))) == ("unknown", 1)


def test_a_file_wins_over_the_autopilot_but_takes_its_rally_points():
    rig = Rig(field())
    rig.send(
        AUTOPILOT_FENCE, parse_fence({"zones": [building()], "rally_points": [ORIGIN._asdict()]})
    )
    active = rig.heard["fence"][-1]
    assert ([zone.name for zone in active.zones], len(active.rally_points)) == (["field"], 1)


def test_a_home_that_drops_is_reported_and_takes_the_ceiling_with_it():
    rig = Rig(field(ceiling=100))
    for up in (0.0, 0.2):
        rig.send(topics.SITE, Site(ORIGIN, 400.0, 48.0, (100.0, 160.0, up)))
    assert rig.fly((100, 160, 90)).status == "ok"
    rig.send(topics.SITE, Site(ORIGIN, 400.0, 48.0, (100.0, 160.0, -60.0)))
    assert rig.fly((100, 160, 90))[:2] == ("breach", -50)
    assert ["home moved 60.0 m down" in text for text in rig.events("datum_changed")] == [True]


def test_a_geographic_fence_follows_the_vehicles_origin_and_is_a_fault_without_one():
    rig = Rig(field(), origin=ORIGIN._asdict())
    assert (rig.fly((50, 150, 5)).distance, rig.health().level) == (50, Level.WARN)
    rig.send(topics.VEHICLE, VehicleState())
    assert (rig.fly((50, 150, 5)).status, rig.health().level) == ("unknown", Level.ERROR)
    rig.send(topics.SITE, Site(Origin(*ORIGIN.to_globe(30.0, 150.0)), home=HOME))
    assert rig.fly((0, 0, 5)).distance == pytest.approx(30, abs=1e-3)
    assert rig.health().level is Level.OK


def test_a_fence_with_swapped_coordinates_is_a_fault_even_if_it_only_excludes():
    rig = Rig(building(), origin={"lat": 8.0, "lon": 47.0})
    rig.send(topics.SITE, Site(ORIGIN, home=HOME))
    rig.fly((0, 0, 5))
    assert (rig.health().level, "swapped" in rig.health().message) == (Level.ERROR, True)


def test_a_missing_datum_is_a_named_fault():
    rig = Rig(field(ceiling=110, datum="amsl"))
    assert rig.fly((100, 100, 5)).status == "unknown"
    assert rig.health() == (Level.ERROR, "'field' needs the height of home above sea level")


def test_a_floor_binds_only_after_the_climb():
    rig = Rig(field(floor=10))
    rig.send(topics.VEHICLE, VehicleState(phase=Phase.GROUND))
    rig.fly((100, 100, 0))
    rig.send(topics.VEHICLE, VehicleState())
    rig.fly((100, 100, 3), (100, 100, 15))
    assert rig.events("breach") == []
    assert rig.fly((100, 100, 9))[:2] == ("breach", -1)


def test_a_landing_passes_through_the_floor():
    rig = Rig(field(floor=10))
    rig.send(topics.VEHICLE, VehicleState(control=Control.LAND))
    assert rig.fly((100, 100, 15), (100, 100, 5)).status == "ok"
    assert rig.events("breach") == []


def test_arming_inside_the_margin_gives_one_warning_before_the_flight():
    rig = Rig(field())
    for armed in (False, True, True):
        rig.send(topics.VEHICLE, VehicleState(armed=armed, phase=Phase.GROUND))
        rig.fly((399, 50, 0))
        assert len(rig.events("armed_in_margin")) == armed


def test_a_sub_that_knows_only_its_depth_can_still_be_too_deep():
    rig = Rig(field(floor=-30))
    assert rig.fly((999, 0, -20), uncertainty=math.inf).status == "unknown"
    assert rig.fly((999, 0, -32), uncertainty=math.inf)[:3] == ("breach", -2, "field")


def test_a_zone_is_announced_before_it_opens_and_an_unset_clock_keeps_it_active():
    zones = field(), building(active_from="2030-05-17T12:00Z")
    rig = Rig(*zones, epoch=parse_time("2030-05-17T11:59:30Z", ""))
    assert (rig.fly((300, 150, 5)).status, len(rig.events("zone_activating"))) == ("ok", 1)
    rig.bus.advance(31)
    assert rig.fly((300, 150, 5)).status == "breach"
    assert Rig(*zones, epoch=0.0).fly((300, 150, 5)).status == "breach"


def test_a_countrys_zones_are_published_as_the_flight_nears_them():
    posts = [box(f"p{km}", "exclusion", km * 1e3, 10, km * 1e3 + 9, 20) for km in range(300)]
    rig = Rig(*posts, origin=ORIGIN._asdict())
    assert len(rig.heard["fence"][-1].zones) < 40
    for km in range(0, 101, 10):
        rig.fly((km * 1e3, 0, 5))
    assert rig.fly((100_005, 15, 5))[::2] == ("breach", "p100")


def test_the_fence_topic_carries_everything_and_version_one_stays_readable():
    zones = parse_fence(
        {"zones": RICH, "origin": ORIGIN._asdict(), "rally_points": [ORIGIN._asdict()]}
    )
    assert fence_from_json(fence_to_json(zones)) == zones
    ring = [[math.cos(n / 100) * 90, math.sin(n / 100) * 70] for n in range(600)]
    large = parse_fence({"zones": [{"kind": "inclusion", "polygon": ring}]})
    assert fence_from_json(fence_to_json(large)) == large
    recorded = (
        '{"version":1,"origin":null,"rally_points":[],"warnings":[],"union":false,'
        '"return_point":null,"zones":[{"name":"field","kind":"inclusion","floor":null,'
        '"ceiling":{"metres":100.0,"datum":"home"},"geographic":false,"origin":null,"windows":[],'
        '"polygons":[[[[0,0],[400,0],[400,300],[0,300]]]]}]}'
    )
    assert fence_from_json(recorded) == parse_fence({"zones": [field(ceiling=100)]})
    with pytest.raises(ValueError, match="update"):
        fence_from_json(recorded.replace(":1,", ":3,", 1))
