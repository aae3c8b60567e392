import math
import zipfile

import numpy as np
import pytest
import yaml
from rasterio import Affine

from geofence_guard.errors import InputError
from geofence_guard.formats.terrain import read_terrain
from geofence_guard.world import terrain
from geofence_guard.world.site import Origin, Site
from test.contingency.desk import write_tiff

GRID = {"origin_lat": 46, "origin_lon": 7, "step_lat_deg": 0.01, "step_lon_deg": 0.01}


def hgt(path, heights):
    np.asarray(heights).astype(">i2").tofile(path)
    return path


def grid(folder, rows):
    (folder / "grid.yaml").write_text(yaml.safe_dump(GRID | {"elevations_m": rows}))
    return folder / "grid.yaml"


def height(path, lat, lon):
    return read_terrain(path).seen_from(Site(Origin(lat, lon), 0.0)).heights(np.zeros((1, 2)))[0]


def extremes(path, start, end, radius=0.0):
    origin = Origin(*start)
    ground = read_terrain(path).seen_from(Site(origin, 0.0))
    found = ground.extremes(np.zeros((1, 2)), np.array([origin.to_site(*end)]), radius)
    return tuple(each[0] for each in found)


@pytest.mark.parametrize("zipped", [False, True])
def test_a_tile_lies_where_its_name_says_with_north_first(tmp_path, zipped):
    path = hgt(tmp_path / "s02w011.HGT", np.arange(9).reshape(3, 3) * 10)
    if zipped:
        with zipfile.ZipFile(tmp_path / "tile.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path, f"srtm/{path.name}")
            archive.writestr(f"__MACOSX/._{path.name}", "junk")
        path = tmp_path / "tile.zip"
    assert [height(path, -1, -11), height(path, -2, -10)] == pytest.approx([0, 80])


def test_a_grid_runs_south_to_north_and_is_bilinear(tmp_path):
    path = grid(tmp_path, [[0, 10], [20, 70]])
    assert height(path, 46.01, 7.0) == pytest.approx(20)
    assert height(path, 46.005, 7.005) == pytest.approx(25)


def test_the_highest_ground_inside_a_cell_is_found(tmp_path):
    saddle = grid(tmp_path, [[0, 100], [100, 0]])
    assert extremes(saddle, (46, 7), (46.01, 7.01)) == pytest.approx((0, 50), abs=0.02)


def test_no_spike_slips_between_samples(tmp_path):
    heights = np.zeros((1201, 1201))
    heights[600, 777] = 900
    path = hgt(tmp_path / "N00E010.hgt", heights)
    assert extremes(path, (0.5, 10.01), (0.5, 10.99)) == (0, 900)
    assert extremes(path, (0.503, 10.01), (0.503, 10.99)) == (0, 0)
    assert extremes(path, (0.503, 10.01), (0.503, 10.99), radius=400) == (0, 900)


def test_voids_and_gaps_are_unknown_and_never_zero(tmp_path):
    heights = np.full((11, 11), 50)
    heights[5, 5] = -32768
    hgt(tmp_path / "N46E007.hgt", heights)
    hgt(tmp_path / "N46E009.hgt", heights)
    for lat, lon in ((46.5, 7.5), (46.5, 8.5), (45.5, 7.5)):
        assert math.isnan(height(tmp_path, lat, lon))
    assert math.isnan(extremes(tmp_path, (46.5, 7.1), (46.5, 7.9))[1])
    assert math.isnan(extremes(tmp_path, (46.2, 7.9), (46.2, 9.1))[1])
    assert extremes(tmp_path, (46.2, 7.1), (46.2, 7.9)) == (50, 50)
    assert math.isnan(height(grid(tmp_path, [[1, None], [1, 1]]), 46.005, 7.005))


@pytest.mark.parametrize(("void", "declared"), [(0, 0), (-9999, None), (-3.4e38, None)])
def test_a_geotiff_void_is_unknown(tmp_path, void, declared):
    heights, transform = np.full((4, 4), void, "float32"), Affine(0.1, 0, 7, 0, -0.1, 46.4)
    assert math.isnan(
        height(write_tiff(tmp_path / "a.tif", heights, transform, nodata=declared), 46.2, 7.2)
    )


def test_tiles_join_across_the_date_line(tmp_path):
    hgt(tmp_path / "S17E179.hgt", np.full((11, 11), 10))
    hgt(tmp_path / "S17W180.hgt", np.full((11, 11), 30))
    assert extremes(tmp_path, (-16.5, 179.8), (-16.5, -179.8)) == (10, 30)
    assert extremes(tmp_path, (-16.5, -179.8), (-16.5, 179.8)) == (10, 30)


def test_geotiff_tiles_join_without_a_seam(tmp_path):
    for n in range(2):
        transform = Affine(30, 0, 500_000 + 300 * n, 0, -30, 300)
        write_tiff(
            tmp_path / f"{n}.tif", np.full((10, 10), 10 + n, "int16"), transform, "EPSG:32632"
        )
    assert extremes(tmp_path, (0.001, 9.001), (0.001, 9.004)) == (10, 11)


def test_a_finer_tile_in_another_system_wins_where_it_lies(tmp_path):
    hgt(tmp_path / "N00E009.hgt", np.full((101, 101), 10))
    transform = Affine(30, 0, 510_000, 0, -30, 11_000)
    write_tiff(tmp_path / "fine.tif", np.full((50, 50), 70, "int16"), transform, "EPSG:32632")
    assert height(tmp_path, 0.093, 9.095) == 70
    assert extremes(tmp_path, (0.093, 9.05), (0.093, 9.15)) == (10, 70)


def test_only_the_window_that_is_needed_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(terrain, "MAX_CELLS", 100_000)
    path = hgt(tmp_path / "N00E010.hgt", np.full((1201, 1201), 5))
    ground = read_terrain(path).seen_from(Site(Origin(0.5, 10.5), 0.0))
    assert ground.heights(np.zeros((1, 2))) == 5
    assert np.isnan(ground.heights(np.array([[-5e4, -5e4], [5e4, 5e4]]))).all()
    assert "the limit is 100,000" in ground.problem


@pytest.mark.parametrize(
    ("name", "content", "cure"),
    [
        ("tile.hgt", bytes(18), "name it like N46E007.hgt"),
        ("N46E007.hgt", bytes(20), "download the tile again"),
        ("a.zip", b"PK\3\4junk", "cannot be unzipped"),
        ("a.tif", b"II*\0junk", "damaged"),
        ("a.png", b"\x89PNG", "not a GeoTIFF"),
        ("a.yaml", b"origin_lat: 46", "has no 'origin_lon'"),
        ("a.yaml", yaml.safe_dump(GRID | {"elevations_m": [[1, 2], [3]]}).encode(), "one length"),
    ],
)
def test_a_bad_file_is_named_with_its_cure(tmp_path, name, content, cure):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cure}"):
        read_terrain(tmp_path / name)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="no terrain here"):
        read_terrain(tmp_path)
