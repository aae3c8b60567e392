"""Public missions and terrain, against answers that were computed independently."""

import json
from itertools import pairwise

import numpy as np
import pytest
import rasterio
from pyproj import Transformer
from scipy.ndimage import map_coordinates

from geofence_guard.autopilot.items import Item
from geofence_guard.formats.missions import read_mission
from geofence_guard.formats.terrain import read_terrain
from geofence_guard.formats.wpl import write_wpl
from geofence_guard.world.site import Origin, Site
from test.contingency.desk import WGS84

SITES = [
    ("N00E010.hgt", Origin(0.5, 10.5), 12_000),
    ("sertig_valley.tif", Origin(46.735, 9.838), 2600),
]


class Sampler:
    """Reads a raster with none of the guard's code."""

    def __init__(self, path):
        with rasterio.open(path) as file:
            self.heights = file.read(1).astype(float)
            self._to_cells = np.reshape(~file.transform, (3, 3))
            self._to_file = Transformer.from_crs(4326, file.crs, always_xy=True)

    def below(self, lat, lon):
        cells = (self._to_cells @ [*self._to_file.transform(lon, lat), 1 + 0 * lat])[1::-1] - 0.5
        return np.maximum(*(map_coordinates(self.heights, cells, order=n) for n in (0, 1)))

    def least_gap(self, path):
        """Of rows of latitude, longitude and height, but for the legs straight up or down."""
        gaps = []
        for start, end in pairwise(path):
            if start[:2] != end[:2]:
                lon, lat = np.transpose(WGS84.npts(*start[1::-1], *end[1::-1], 1000))
                gaps.append((np.linspace(start[2], end[2], 1000) - self.below(lat, lon)).min())
        return min(gaps, default=np.inf)


@pytest.fixture
def facts(shared):
    return json.loads((shared / "files" / "facts.json").read_text())


def test_every_public_mission_agrees_with_its_facts(desk, shared, facts):
    missions = {name: each["mission"] for name, each in facts.items() if "mission" in each}
    assert len(missions) == 15
    for name, fact in missions.items():
        path = shared / "files" / name
        mission, _ = read_mission(path)
        lat, lon = np.reshape([step.place for step in mission.steps if step.place], (-1, 2)).T
        length = WGS84.line_length(lon, lat) if len(lat) else 0
        assert length == pytest.approx(fact["horizontal_length_m"], abs=0.1), name
        assert (*mission.home, mission.home_amsl) == pytest.approx(fact["home"]), name
        result = desk.check(path)
        assert result["waypoints"] == fact["positioned_waypoints"], name
        listed = {entry["item"] for entry in result["way_home"]}
        assert {step.number for step in mission.steps if step.place} <= listed, name
        reasons = {conflict["reason"] for conflict in result["conflicts"]}
        assert ("unchecked_item" in reasons) == fact.get("incomplete", False), name
        assert ("terrain_unknown" in reasons) == ("10" in fact["frames"]), name


@pytest.mark.parametrize(
    ("mission", "fence", "verdict"),
    [
        ("ardupilot_path_planning_mission.txt", "ardupilot_path_planning_fence.txt", "no_go"),
        ("springvalleybottom_mission.txt", "springvalleybottom_fence.txt", "go"),
    ],
)
def test_public_missions_against_their_own_fences(desk, shared, mission, fence, verdict):
    files = shared / "files"
    result = desk.check(files / "missions" / mission, "--fence", files / "fences" / fence)
    assert result["verdict"] == verdict


@pytest.mark.parametrize(("name", "origin", "reach"), SITES)
def test_public_terrain_has_its_probed_heights(shared, facts, name, origin, reach):
    probes = facts[f"terrain/{name}"]["probes"]
    ground = read_terrain(shared / "files" / "terrain" / name).seen_from(Site(origin, 0.0))
    points = np.array([origin.to_site(probe["lat"], probe["lon"]) for probe in probes])
    assert ground.heights(points) == pytest.approx([p["elevation_m"] for p in probes], abs=0.05)


@pytest.mark.parametrize(("name", "origin", "reach"), SITES)
def test_no_path_passes_that_dense_sampling_fails(shared, name, origin, reach):
    path = shared / "files" / "terrain" / name
    sampler = Sampler(path)
    heights = sampler.heights
    random = np.random.default_rng(8)
    ends = random.uniform(-reach, reach, (2, 150, 3))
    ends[..., 2] = random.uniform(heights.mean(), heights.max(), (2, 150))
    ground = read_terrain(path).seen_from(Site(origin, 0.0))
    exact, quick = ground.gaps(*ends).least, ground.gaps(*ends, 30, 30).least

    east, north, up = np.linspace(*ends, 4000).reshape(-1, 3).T
    sampled = (up - sampler.below(*origin.to_globe(east, north))).reshape(4000, -1).min(axis=0)
    assert 20 < (sampled < 30).sum() < 130
    assert not ((quick >= 30) & (sampled < 30)).any()
    assert (exact <= sampled + 0.02).all()
    assert np.median(sampled - exact) < 0.5


@pytest.mark.parametrize(("name", "origin", "reach"), SITES)
def test_every_way_home_that_check_passes_clears_the_sampled_ground(
    desk, shared, name, origin, reach
):
    path = shared / "files" / "terrain" / name
    sampler = Sampler(path)
    lat, lon = origin.to_globe(*np.random.default_rng(3).uniform(-reach, reach, (2, 30)))
    rows = [(0, 16, *origin, 0), (3, 22, 0, 0, 150)]
    rows += [(0, 16, *place) for place in zip(lat, lon, sampler.below(lat, lon) + 150, strict=True)]
    items = [Item(n, row[0], row[1], (0, 0, 0, 0), *row[2:]) for n, row in enumerate(rows)]
    mission = desk.save("random.waypoints", write_wpl(items))
    entries = desk.check(mission, "--terrain", path, vehicle={"battery_wh": 1e6})["way_home"]
    home_amsl = entries[0]["position"][2] - 150
    for entry in entries:
        cruise = max(entry["position"][2], home_amsl + 15)
        gap = sampler.least_gap([[*entry["position"][:2], cruise], [*origin, cruise]])
        if entry["rth_is_feasible"]:
            assert gap > 29.95
        else:
            assert gap < 45
            assert sampler.least_gap(entry["alternative"]["path"]) > 29.95
    assert 3 < sum(entry["rth_is_feasible"] for entry in entries) < len(entries) - 3
