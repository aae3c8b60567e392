"""Other people's fences against answers that were computed independently."""

import json

import pytest

from geofence_guard.formats.fences import read_fence
from geofence_guard.world.outlines import polygons_of, rings_of
from geofence_guard.world.zones import Circle, Datum, Height, Kind

KINDS_GIVEN = """ardupilot_path_planning_fence.txt cuav_Dalby2018_fence.txt cuav_OBC2014_fence.txt
    cuav_OBC2016.fen missionplanner_fence.waypoints px4_geofence_avoid.plan pymavlink_fence-110.txt
    springvalleybottom_fence.txt zilant_structure_scan.plan""".split()  # noqa: SIM905
GEOZONES = """ed269_finland.json ed318_circle.json ed318_collection.json ed318_enaire_GCPU0.json
    ed318_two_layers.json interuss_ed269_che1.json interuss_ed269_sample.json""".split()  # noqa: SIM905
KINDS_NOT_GIVEN = """cuav_OBC2014_waypoints.kml france_aerodromes.kmz interuss_zurich.kml
    lofoten_nature.geojson suas24_boundary.poly""".split()  # noqa: SIM905
REFUSED = {"cuav_OBC_fence_old.txt": "crosses edge", "pymavlink_rally-110.txt": "only rally points"}


@pytest.fixture(scope="module")
def facts(shared):
    known = json.loads((shared / "files/facts.json").read_text())
    return {
        name.removeprefix("fences/"): each.get("fence", each)
        for name, each in known.items()
        if name.startswith("fences/")
    }


def test_every_public_fence_is_covered_here(facts):
    assert set(facts) == {*KINDS_GIVEN, *GEOZONES, *KINDS_NOT_GIVEN, *REFUSED}


@pytest.mark.parametrize("name", KINDS_GIVEN + GEOZONES + KINDS_NOT_GIVEN)
def test_probes_agree(name, shared, facts, run):
    probes = facts[name]["probes"]
    option = "--fence" if name in KINDS_GIVEN else "--keep-out"
    points = [f"--at={probe['lat']},{probe['lon']}" for probe in probes]
    answers = json.loads(
        run("query", option, shared / "files/fences" / name, *points, "--json").output.splitlines()[
            -1
        ]
    )
    for probe, answer in zip(probes, answers, strict=True):
        allowed = probe.get("allowed", not probe["inside_any_zone"])
        assert (answer["status"] != "breach") == allowed
        if allowed:
            assert answer["distance_m"] == pytest.approx(probe["nearest_edge_m"], abs=0.02)
        else:
            assert -answer["distance_m"] >= probe["nearest_edge_m"] - 0.02
            assert name in KINDS_GIVEN or ".poly" in name or answer["zone"] in probe["inside_zones"]


@pytest.mark.parametrize("name", KINDS_GIVEN + GEOZONES + KINDS_NOT_GIVEN)
def test_no_zone_or_vertex_is_lost(name, shared, facts):
    known = facts[name]
    found = read_fence(
        shared / "files/fences" / name, None if name in KINDS_GIVEN else Kind.EXCLUSION
    )
    shapes = [zone.shape for zone in found.zones if not isinstance(zone.shape, Circle)]
    assert (len(found.zones), len(found.zones) - len(shapes)) == (known["zones"], known["circles"])
    assert found.return_point == (
        tuple(known["return_point"]) if known.get("return_point") else None
    )
    assert any("repaired" in each for each in found.warnings) == bool(known["invalid_parts"])
    if not known["invalid_parts"]:
        rings = [ring for shape in shapes for part in polygons_of(shape) for ring in rings_of(part)]
        assert sum(map(len, rings)) == known["vertex_count"]


@pytest.mark.parametrize(
    ("name", "words"),
    [*REFUSED.items(), *((name, "--keep-in or --keep-out") for name in KINDS_NOT_GIVEN)],
)
def test_a_file_that_is_no_fence_as_it_stands_gets_its_message(name, words, shared, run):
    result = run("query", "--fence", shared / "files/fences" / name, "--at", "1,1")
    assert result.exit_code == 2
    assert name in result.output
    assert words in result.output


def test_heights_and_rally_points_are_read(shared):
    def read(name):
        return read_fence(shared / "files/fences" / name, Kind.EXCLUSION)

    assert read("france_aerodromes.kmz").zones[0].ceiling == Height(609.6, Datum.AMSL)
    assert read("ed318_enaire_GCPU0.json").zones[0].ceiling == Height(900, Datum.AGL)
    assert read("interuss_ed269_che1.json").zones[-1].ceiling == Height(76.2, Datum.AGL)
    assert read("interuss_ed269_sample.json").zones[0].ceiling is None
    assert len(read("pymavlink_rally-110.txt").rally_points) == 2
