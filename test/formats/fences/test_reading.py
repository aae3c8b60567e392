import io
import json
import random
import zipfile

import pytest
import shapely

from geofence_guard.errors import InputError
from geofence_guard.formats.fences import parse_fence, read_fences
from geofence_guard.formats.fences.times import parse_time
from geofence_guard.world.fence import Fence
from geofence_guard.world.placing import anchor
from geofence_guard.world.schedule import ever_active
from geofence_guard.world.site import Origin, Site
from geofence_guard.world.zones import Circle, Datum, Height, Kind
from test.formats.fences.samples import (
    FEN,
    POLY,
    POLYGON,
    RING,
    TEXTS,
    WPL,
    YAML,
    collection,
    feature,
    kml,
    placemark,
    read,
)

IN, OUT = Kind
ABSOLUTE = "<altitudeMode>absolute</altitudeMode>"
RESAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "spaces for tabs": lambda text: text.replace("\t", "   "),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "lower case": str.lower,
}


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.kml", content)
    return data.getvalue()


def zones_of(folder, form, text):
    return read(folder, text, None if form == "yaml" else IN).zones


@pytest.mark.parametrize("form", sorted(set(TEXTS) - {"yaml"}))
def test_formats_are_told_apart_by_content(form, tmp_path):
    (zone,) = read(tmp_path, TEXTS[form], IN).zones
    assert zone.shape.equals(shapely.Polygon(RING))


@pytest.mark.parametrize("form", TEXTS)
@pytest.mark.parametrize("way", RESAVED)
def test_a_file_saved_another_way_reads_the_same(form, way, tmp_path):
    assert zones_of(tmp_path, form, RESAVED[way](TEXTS[form])) == zones_of(
        tmp_path, form, TEXTS[form]
    )


@pytest.mark.parametrize("form", ["plan", "geojson"])
def test_comment_lines_in_json_change_nothing(form, tmp_path):
    commented = "// Field 2\n" + TEXTS[form].replace("\n", "\n  # so\n")
    assert zones_of(tmp_path, form, commented) == zones_of(tmp_path, form, TEXTS[form])


@pytest.mark.parametrize("form", ["wpl", "poly", "fen", "yaml"])
def test_comments_change_nothing(form, tmp_path):
    commented = "# Field 2: north, 47.0 8.0\n" + TEXTS[form].replace("\n", " # so\n")
    assert zones_of(tmp_path, form, commented) == zones_of(tmp_path, form, TEXTS[form])


@pytest.mark.parametrize(
    "text",
    [
        POLY.replace("\t", ","),
        POLY.replace("\t", ", "),
        POLY.replace(".", ","),
        POLY.replace(".", ",").replace("\t", ";"),
        "lat,lon\n" + POLY,
        "Longitude Latitude\n" + "".join(f"{lon} {lat}\n" for lon, lat in RING),
    ],
)
def test_a_list_may_come_from_a_spreadsheet(text, tmp_path):
    assert read(tmp_path, text, IN).zones == read(tmp_path, POLY, IN).zones


def test_only_a_list_with_a_return_point_is_known_to_be_an_inclusion(tmp_path):
    found = read(tmp_path, FEN)
    assert (found.zones[0].kind, found.return_point) == (IN, (47.005, 8.005))
    with pytest.raises(InputError, match="--keep-in or --keep-out"):
        read(tmp_path, POLY)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("Dear pilot", "not a fence"),
        (b"\xff\xfeQ\0", "UTF-8"),
        ("149.1 -35.3\n149.2 -35.3\n149.2 -35.4\n", "line 1.*swapped"),
        (collection(feature({"type": "Polygon", "coordinates": [[[-35, 149]] * 4]})), "swapped"),
        (collection(feature({"type": "Polygon", "coordinates": [[[6e5, 2e5]] * 4]})), "WGS 84"),
        (WPL.rpartition("3\t")[0], "polygon of 4 vertices, but only 3"),
        (WPL[:-12], "line 5 has"),
        (WPL.replace("47.0\t", "nan\t"), "off the globe"),
        (YAML, "'mast' is an exclusion; give it with --fence"),
        (YAML.replace("ceiling", "celing"), "did you mean 'ceiling'"),
        (YAML.replace("100}", "100, floor: 120}"), "not below its ceiling"),
        (YAML.replace("100}", "100, ceiling: 50}"), "line 3: 'ceiling' is given twice"),
        (YAML.replace("[400, 0]", "[400]"), "vertex 2"),
        (YAML.replace("  - ", "\t- "), "not tabs"),
        (TEXTS["geojson"][:-9], "not valid JSON"),
        (collection(feature(ceiling=120)), "its datum and its unit"),
        (collection(feature(active_from="01/02/2030")), "such as 2030-05-17"),
        (TEXTS["kml"][:-9], "not valid XML"),
        ("<gpx></gpx>", "export as KML"),
        ('<!DOCTYPE k [<!ENTITY a "b">]><kml>&a;</kml>', "entities"),
        (zipped(doc=TEXTS["kml"])[:-30], "cannot be opened"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_gets_a_message_with_the_file_and_the_cause(content, words, tmp_path):
    with pytest.raises(InputError, match=rf"fence\.txt: .*{words}"):
        read(tmp_path, content, IN)


@pytest.mark.parametrize(
    "make",
    [
        lambda: '{"features": ' + "[" * 200_000,
        lambda: "zones: " + "[" * 200_000,
        lambda: "<kml>" + "<Folder>" * 200_000,
        lambda: '{"type": "GeometryCollection", "geometries": [' * 80 + "]}" * 80,
        lambda: "zones: &a [*a]",
        lambda: (
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
        ),
        lambda: '{"type": "Polygon", "coordinates": [[' + "[1,2]," * 5_000_001,
        lambda: "1 2\n" * 5_000_001,
        lambda: "zones: [" + "[1,2]," * 700_000,
        lambda: f"<kml><coordinates>{'1,2 ' * 5_000_001}</coordinates></kml>",
    ],
)
def test_input_past_a_limit_is_refused(make, tmp_path):
    with pytest.raises(InputError, match=r"fence\.txt: .*(the limit|holds over)"):
        read(tmp_path, make(), OUT)


def test_an_archive_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr("geofence_guard.formats.fences.markup.MAX_BYTES", 2**20)
    assert len(read(tmp_path, zipped(doc=TEXTS["kml"]), OUT).zones) == 1
    with pytest.raises(InputError, match="unpacked, it is over the limit"):
        read(tmp_path, zipped(doc=TEXTS["kml"] + " " * 2**20), OUT)


@pytest.mark.parametrize("form", TEXTS)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(form, tmp_path):
    chance = random.Random(form)
    bits = ["", "nan", "1e999", "-", "[", "]", "{}", "null", '"', ",", "\n", "<", "0", "[]", ": "]
    outcomes = set()
    for _ in range(120):
        text, at = TEXTS[form], chance.randrange(len(TEXTS[form]))
        try:
            found = read(
                tmp_path,
                text[:at] + chance.choice(bits) + text[at + chance.randrange(5) :],
                None if form == "yaml" else IN,
            )
            outcomes.add(type(Fence(found, Site(anchor(found)))))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {Fence, InputError}


def test_a_crossed_inclusion_is_refused_with_the_edges_that_cross():
    bow_tie = [[0, 0], [100, 100], [100, 0], [0, 100]]
    with pytest.raises(InputError) as refusal:
        parse_fence({"zones": [{"kind": "inclusion", "polygon": bow_tie}]})
    assert "edge 1 from (0, 0) to (100, 100) crosses edge 3 from (100, 0) to (0, 100)" in str(
        refusal.value
    )


@pytest.mark.parametrize(
    ("outline", "inside"),
    [
        ({"polygon": [[0, 0], [100, 100], [100, 0], [0, 100]]}, [(10, 50), (90, 50)]),
        ({"polygon": [[0, 100], [59, -81], [-95, 31], [95, 31], [-59, -81]]}, [(0, 0), (0, 90)]),
        ({"polygon": [[0, 0], [9, 0], [9, 9], [50, 9], [9, 9], [0, 9]]}, [(5, 5), (40, 9)]),
        ({"polygon": [[0, 0], [9, 0], [20, 0]]}, [(15, 0)]),
        (
            {"polygon": [[0, 0], [9, 0], [0, 9]], "holes": [[[20, 0], [29, 0], [20, 9]]]},
            [(1, 1), (21, 1)],
        ),
    ],
)
def test_an_invalid_exclusion_is_repaired_outward_with_a_warning(outline, inside):
    found = parse_fence({"zones": [{"name": "odd", "kind": "exclusion", **outline}]})
    assert "'odd' was repaired outward" in found.warnings[0]
    assert all(Fence(found).clearance((*point, 0)).distance < 0 for point in inside)


def test_an_exclusion_with_no_width_along_a_meridian_is_still_there(tmp_path):
    line = {"type": "Polygon", "coordinates": [[[8.002, 47 + y] for y in (0.005, 0.001, 0.004, 0)]]}
    found = read(tmp_path, collection(feature(line)), OUT)
    assert Fence(found, Site(Origin(47.002, 8.002))).conflicts((-9, 0, 0), (9, 0, 0))


def test_a_scribble_with_millions_of_crossings_becomes_its_hull():
    chance = random.Random(0)
    ring = [[chance.uniform(0, 99), chance.uniform(0, 99)] for _ in range(5000)]
    (zone,) = parse_fence({"zones": [{"kind": "exclusion", "polygon": ring}]}).zones
    assert zone.shape.covers(shapely.LineString(ring).convex_hull)


def test_geojson_heights_are_above_sea_level_and_nothing_is_dropped_silently(tmp_path):
    point = {"type": "Point", "coordinates": [8, 47]}
    text = collection(
        feature(name="band", kind="forbidden", floor_m=500, ceiling_m="650"),
        feature(point, name="mast", kind="forbidden", radius=30),
        feature(point, name="pin"),
        feature(None, name="void"),
    )
    found = read(tmp_path, text)
    band, mast = found.zones
    assert (band.kind, band.floor, band.ceiling) == (OUT, (500, Datum.AMSL), (650, Datum.AMSL))
    assert mast.shape == Circle(8, 47, 30)
    assert "'pin', feature 'void'" in found.warnings[0]


@pytest.mark.parametrize(
    ("recurrence", "time", "active"),
    [
        (None, "2030-05-17T23:00Z", True),
        (None, "2030-05-18T23:00Z", False),
        (None, "2030-05-18T00:30+03:00", False),
        ("daily", "2030-06-02T01:00Z", True),
        ("daily", "2030-06-02T12:00Z", False),
        ("weekdays", "2030-05-25T01:00Z", True),
        ("weekdays", "2030-05-25T23:00Z", False),
    ],
)
def test_a_window_may_recur_and_run_past_midnight(recurrence, time, active, tmp_path):
    times = {"active_from": "2030-05-17T22:00:00Z", "active_until": "2030-05-18T02:00:00Z"}
    (zone,) = read(tmp_path, collection(feature(recurrence=recurrence, **times)), OUT).zones
    assert ever_active(zone.windows, *[parse_time(time, "")] * 2) == active


def test_ed269_gives_feet_datums_schedules_and_free_zones(tmp_path):
    circle = {"type": "Circle", "center": [8, 47], "radius": 1000}
    volume = {"uomDimensions": "FT", "upperLimit": "400", "upperVerticalReference": "AMSL"}
    hours = {"day": ["SUN"], "startTime": "10:00:00.00Z", "endTime": "12:00Z"}
    zone = {
        "identifier": "R1",
        "restriction": "PROHIBITED",
        "applicability": [{"permanent": "NO", "dailyPeriod": [hours]}],
        "geometry": [volume | {"horizontalProjection": circle}],
    }
    text = json.dumps({"UASZoneList": [zone, zone | {"restriction": "NO_RESTRICTION"}]})
    found = read(tmp_path, text)
    (closed,) = found.zones
    assert (closed.kind, closed.shape.radius, closed.ceiling) == (OUT, 304.8, (121.92, Datum.AMSL))
    assert closed.windows[0][2:5] == ((6,), 36000, 43200)
    assert "NO_RESTRICTION" in found.warnings[0]
    assert len(read(tmp_path, text, OUT).zones) == 2


def test_ed318_gives_a_zone_for_each_layer(tmp_path):
    layers = [
        POLYGON | {"layer": {"lower": low, "lowerReference": "WGS84", "uom": "m"}}
        for low in (50, 90)
    ]
    geometry = {"type": "GeometryCollection", "geometries": layers}
    found = read(tmp_path, collection(feature(geometry, identifier="Z", type="PROHIBITED")))
    assert [zone.floor for zone in found.zones] == [(50, Datum.ELLIPSOID), (90, Datum.ELLIPSOID)]


def test_a_kml_roof_base_and_walls_are_one_volume(tmp_path):
    wall = [[8, 47, 500], [8.01, 47, 500], [8.01, 47, 900], [8, 47, 900]]
    faces = [("roof", RING, 900), ("base", RING, 500), ("side", wall, 0)]
    (zone,) = read(tmp_path, kml(*(placemark(*face, ABSOLUTE) for face in faces)), OUT).zones
    assert (zone.floor, zone.ceiling) == (Height(500, Datum.AMSL), Height(900, Datum.AMSL))


def test_a_kml_polygon_has_a_ceiling_only_if_it_reaches_the_ground(tmp_path):
    above_ground = "<altitudeMode>relativeToGround</altitudeMode>"
    extruded = placemark("a", RING, 120, f"<extrude>1</extrude>{above_ground}")
    found = read(tmp_path, kml(extruded, placemark("b", RING, 700, ABSOLUTE)), OUT)
    assert [zone.ceiling for zone in found.zones] == [Height(120, Datum.AGL), None]


def test_a_closed_kml_path_is_a_zone_and_an_open_one_is_named(tmp_path):
    paths = placemark("loop", tag="LineString"), placemark("road", RING[:3], tag="LineString")
    found = read(tmp_path, kml(*paths).replace("<Document>", '<Document xsi:a="b">'), IN)
    assert [zone.name for zone in found.zones] == ["loop"]
    assert "'road'" in found.warnings[0]


def test_zones_of_several_files_keep_distinct_names_and_rally_points_join_them(tmp_path):
    rally = "QGC WPL 110\n0 0 3 5100 0 0 0 0 47.002 8.002 30 1\n"
    paths = [tmp_path / name for name in "abc"]
    for path, text in zip(paths, (WPL, FEN, rally), strict=True):
        path.write_text(text)
    found = read_fences(paths)
    assert [zone.name for zone in found.zones] == ["inclusion 1 (a)", "inclusion 1 (b)"]
    assert found.rally_points == (("rally 1", 47.002, 8.002, Height(30)),)
    with pytest.raises(InputError, match="only rally points"):
        read_fences(paths[2:])
