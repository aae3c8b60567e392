import json

import numpy as np
import pytest
import shapely

from geofence_guard.formats.fences import read_fence
from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.zones import Kind
from test.world.fences import Slope, box, building, field
from test.world.test_fence_properties import star

SITE = Site(Origin(47.0, 8.0), amsl=400.0, geoid=48.0)
WHOLE = ("yaml", "geojson", "kml")
ITEMS = ("plan", "waypoints")
MAST = {"name": "1e3", "kind": "exclusion", "circle": {"center": [60, 240], "radius": 10}}
HOLE = [[20, 20], [60, 20], [60, 60]]
EVENINGS = [
    {"from": "2030-01-01", "days": ["sat"], "opens": "17:00+02:00", "closes": "24:00+02:00"}
]
RICH = (
    field(ceiling=100, floor="390 m amsl", holes=[HOLE]),
    building(ceiling="100 ft agl", active_from="2030-05-17T10:00:00Z") | {"name": "<b>&]]> é"},
    MAST | {"floor": 460, "datum": "ellipsoid", "schedule": EVENINGS},
    {
        "kind": "exclusion",
        "parts": [{"polygon": [[x, 5], [x + 30, 5], [x, 90]]} for x in (90, 200)],
    },
)
POINTS = np.random.default_rng(0).uniform((-20, -20, -20), (420, 320, 120), (1500, 3))


@pytest.fixture
def convert(run, tmp_path):
    """Gives the fence before, the fence read back, and what was said."""

    def converted(zones, suffix, *options, **more):
        source, target = tmp_path / "in.yaml", tmp_path / f"out.{suffix}"
        source.write_text(json.dumps({"origin": SITE.origin._asdict(), "zones": zones, **more}))
        result = run("convert", source, target, *options)
        assert result.exit_code == 0, result.output
        before, after = (Fence(read_fence(path), SITE, Slope(0.02)) for path in (source, target))
        return before, after, result.output

    return converted


@pytest.mark.parametrize("suffix", WHOLE)
def test_every_zone_height_time_and_name_reads_back(suffix, convert):
    rally = [{"name": "pad", "lat": 47.001, "lon": 8.001, "height": "30 m agl"}]
    more = {"rally_points": rally, "union": True, "return_point": {"lat": 47.0, "lon": 8.1}}
    before, after, _ = convert(RICH, suffix, **more)
    for key in ("name", "kind", "floor", "ceiling", "windows"):
        old, new = ([getattr(zone, key) for zone in each.source.zones] for each in (before, after))
        assert old == new
    for key in more:
        assert getattr(before.source, key) == getattr(after.source, key)
    assert after.distances(POINTS) == pytest.approx(before.distances(POINTS), abs=0.002)


@pytest.mark.parametrize("suffix", ITEMS)
def test_plain_zones_read_back_from_an_autopilot_format(suffix, convert):
    before, after, _ = convert([field(holes=[HOLE]), building(), MAST], suffix)
    assert after.distances(POINTS) == pytest.approx(before.distances(POINTS), abs=0.002)


@pytest.mark.parametrize("suffix", ITEMS)
def test_what_a_format_cannot_hold_is_named_and_only_takes_space_away(suffix, convert):
    ring = box("ring", "exclusion", 330, 10, 390, 90, holes=[[[340, 20], [380, 20], [340, 80]]])
    before, after, said = convert([*RICH, ring], suffix)
    for words in ("ceiling of 'field'", "FENCE_ALT_MAX", "times of '1e3'", "holes of 'ring'"):
        assert words in said
    assert before.footprint.area.buffer(0.002).covers(after.footprint.area)
    assert after.clearance((300, 150, 90)).distance < 0


@pytest.mark.parametrize("suffix", ITEMS)
def test_a_union_becomes_one_outline(suffix, convert):
    halves = [box("a", "inclusion", 0, 0, 100, 50), box("b", "inclusion", 80, 0, 200, 50)]
    _, after, said = convert(halves, suffix, "--union")
    assert "union" in said
    assert after.clearance((100, 25, 0)).distance == pytest.approx(25, abs=0.01)


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("outline", ["jagged", "wavy"])
def test_five_thousand_vertices_cut_to_seventy_give_no_new_space(kind, outline, convert):
    angles = np.linspace(0, 2 * np.pi, 5000, endpoint=False)
    wavy = (500 + 60 * np.sin(5 * angles)) * np.array([np.cos(angles), np.sin(angles)])
    ring = wavy.T.tolist() if outline == "wavy" else star(np.random.default_rng(0), 5000, 500)
    zones = [{"kind": kind.value, "polygon": ring}]
    before, after, said = convert(zones, "waypoints", "--max-vertices", 70)
    (old,), (new,) = before.areas, after.areas
    assert len(shapely.get_coordinates(new)) - 1 <= 70
    assert old.covers(new) if kind is Kind.INCLUSION else new.covers(old)
    assert "from 5000 vertices" in said
    if outline == "wavy":
        assert new.area == pytest.approx(old.area, rel=0.03)


def test_geojson_across_the_date_line_does_not_wrap_round_the_world(run, tmp_path):
    source, target = tmp_path / "in.yaml", tmp_path / "out.geojson"
    source.write_text(json.dumps({"zones": [field()]}))
    run("convert", source, target, "--origin", "-17,179.999")
    assert shapely.from_geojson(target.read_text()).length < 0.02
    assert run("query", "--fence", target, "--at", "-16.999,-179.999").exit_code == 0


def test_a_refusal_leaves_no_file(run, tmp_path):
    source = tmp_path / "in.yaml"
    source.write_text(json.dumps({"zones": [field(), building()]}))
    for target, options, words in (
        ("out.kml", (), "--origin"),
        ("out.shp", (), ".geojson"),
        ("in.yaml", (), "destroy"),
        ("out.plan", ("--origin", "47,8", "--max-vertices", 5), "do not fit"),
    ):
        result = run("convert", source, tmp_path / target, *options)
        assert (result.exit_code, words in result.output) == (2, True)
    assert list(tmp_path.iterdir()) == [source]
