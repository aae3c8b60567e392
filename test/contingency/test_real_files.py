"""Public missions and terrain, against answers that were computed independently."""

import json

import numpy as np
import pytest
import rasterio
from pyproj import Transformer
from scipy.ndimage import map_coordinates

from geofence_guard.formats.missions import read_mission
from geofence_guard.formats.terrain import read_terrain
from geofence_guard.world.site import Origin, Site
from test.contingency.desk import WGS84

SITES = [
    ("N00E010.hgt", Origin(0.5, 10.5), 12_000),
    ("sertig_valley.tif", Origin(46.735, 9.838), 2600),
]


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
    with rasterio.open(path) as file:
        heights, to_cells = file.read(1).astype(float), np.reshape(~file.transform, (3, 3))
        to_file = Transformer.from_crs(4326, file.crs, always_xy=True)
    random = np.random.default_rng(8)
    ends = random.uniform(-reach, reach, (2, 150, 3))
    ends[..., 2] = random.uniform(heights.mean(), heights.max(), (2, 150))
    ground = read_terrain(path).seen_from(Site(origin, 0.0))
    exact, quick = ground.gaps(*ends).least, ground.gaps(*ends, 30, 30).least

    east, north, up = np.linspace(*ends, 4000).reshape(-1, 3).T
    lat, lon = origin.to_globe(east, north)
    cells = (to_cells @ [*to_file.transform(lon, lat), 1 + 0 * lat])[1::-1] - 0.5
    below = np.maximum(*(map_coordinates(heights, cells, order=order) for order in (0, 1)))
    sampled = (up - below).reshape(4000, -1).min(axis=0)
    assert 20 < (sampled < 30).sum() < 130
    assert not ((quick >= 30) & (sampled < 30)).any()
    assert (exact <= sampled + 0.02).all()
    assert np.median(sampled - exact) < 0.5
