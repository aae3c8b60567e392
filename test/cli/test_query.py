import json

import pytest

from test.formats.fences.samples import POLY
from test.world.fences import building, field

ORIGIN = {"lat": -35.363261, "lon": 149.16523}


@pytest.fixture
def query(run, tmp_path):
    def ask(zones, *words, **more):
        path = tmp_path / "site.yaml"
        path.write_text(json.dumps({"zones": zones, **more}))
        return run("query", "--fence", path, *words)

    return ask


def answers(result):
    return [tuple(each.values()) for each in json.loads(result.stdout)]


@pytest.mark.parametrize("more", [{}, {"origin": ORIGIN}])
def test_each_point_gets_its_status_distance_and_zone(query, more):
    points = [f"--at={at}" for at in ("100,100", "398.5,150", "300,150", "410,50", "398, 150")]
    result = query([field(), building()], "--local", *points, "--json", **more)
    assert answers(result) == [
        ("ok", 100, "field"),
        ("margin", 1.5, "field"),
        ("breach", -20, "building"),
        ("breach", -10, "field"),
        ("ok", 2, "field"),
    ]
    assert result.exit_code == 1
    assert query([field()], "--local", *points[:2], **more).exit_code == 0


def test_one_at_may_take_several_points(query):
    result = query(
        [field()], "--at", "-5,50", "-7,50", "9,50", "--local", "--at=3,50", "4,50", "--json"
    )
    assert [distance for _, distance, _ in answers(result)] == [-5, -7, 9, 3, 4]


def test_without_an_altitude_every_zone_counts_whatever_its_heights_and_times(query):
    zones = [building(floor=50, datum="agl", active_until="2001-01-01")]
    assert answers(query(zones, "--local", "--at=300,150", "--json"))[0][0] == "breach"
    later = query(zones, "--local", "--at=300,150", "--time=2030-01-01T00:00Z", "--json")
    assert answers(later) == [("ok", None, None)]


def test_an_altitude_with_no_datum_is_refused_against_a_sea_level_ceiling(query):
    def ask(*words):
        return query([field(ceiling=110, datum="amsl")], "--local", "--json", *words)

    assert (ask("--at=100,100,80.2").exit_code, "no datum" in ask("--at=1,1,80").output) == (
        2,
        True,
    )
    for words in (
        ["--at=100,100,115.1amsl"],
        ["--at=100,100,115.1", "--datum=AMSL"],
        ["--at=100,100,15.1", "--home-amsl=100"],
        ["--at=100,100,80.2 m ellipsoid", "--geoid=-34.9"],
    ):
        assert answers(ask(*words)) == [("breach", -5.1, "field")]


def test_a_ceiling_above_ground_needs_terrain_or_a_height_above_ground(query, tmp_path):
    grid = {"origin_lat": -36, "origin_lon": 149, "step_lat_deg": 1, "step_lon_deg": 1}
    terrain = tmp_path / "terrain.yaml"
    terrain.write_text(json.dumps(grid | {"elevations_m": [[98, 98], [98, 98]]}))

    def ask(*words):
        return query([field(ceiling=150, datum="agl")], "--local", *words, origin=ORIGIN)

    unknown = ask("--at=100,100,149")
    assert (unknown.exit_code, "unknown" in unknown.stdout, "terrain" in unknown.stdout) == (
        1,
        True,
        True,
    )
    for words in (
        ["--at=100,100,151agl"],
        ["--at=100,100,149", "--home-amsl=100", "--terrain", terrain],
    ):
        assert answers(ask(*words, "--json")) == [("breach", -1, "field")]


@pytest.mark.parametrize(
    ("words", "more", "cure"),
    [
        (["--at=149.166,-35.362"], {"origin": ORIGIN}, "swapped"),
        (["--at=8.001,47.001"], {"origin": {"lat": 47, "lon": 8}}, "swapped"),
        (["--at=47,8"], {}, "--local"),
        (["--at=47"], {}, "LAT,LON"),
        (["--at=35.3S,149.1E"], {}, "signed degrees"),
        (["--local", "--at=1,nan"], {}, "EAST,NORTH|number"),
        (["--local", "--at=1,1", "--margin=-1"], {}, "--margin"),
    ],
)
def test_a_bad_point_gets_its_cure(query, words, more, cure):
    result = query([field()], *words, **more)
    assert result.exit_code == 2
    assert any(each in result.output for each in cure.split("|"))


def test_a_list_is_kept_in_or_out_as_asked(run, tmp_path):
    path = tmp_path / "field.poly"
    path.write_text(POLY)
    codes = [
        run("query", how, path, "--at", "47.005, 8.005").exit_code
        for how in ("--keep-in", "--keep-out", "--fence")
    ]
    assert codes == [0, 1, 2]


def test_a_zone_name_stays_text_in_the_report(query, tmp_path):
    page = tmp_path / "page.html"
    query([field() | {"name": "<img src=x>"}], "--local", "--at=5,5", "--report", page)
    assert "<img src=x>" not in page.read_text()
    assert "&lt;img src=x&gt;" in page.read_text()
