"""One file of terrain: SRTM .hgt, zipped or not, GeoTIFF, or a grid in YAML."""

import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import mapping, number, parse_document, sequence
from geofence_guard.formats.files import decode, naming, read_bytes
from geofence_guard.world.site import Floats
from geofence_guard.world.surface import Heights
from geofence_guard.world.terrain import Window

DEGREES = "EPSG:4326"
MAX_HGT_SIDE = 10801
FEET = {"ft": 0.3048, "foot": 0.3048, "feet": 0.3048, "us survey foot": 1200 / 3937}
MAX_GRID_BYTES = 16 * 2**20
GRID_LIMITS = {
    "origin_lat": (-90, 90),
    "origin_lon": (-180, 360),
    "step_lat_deg": (1e-8, 10),
    "step_lon_deg": (1e-8, 10),
}


class Tile(NamedTuple):
    path: Path
    crs: str
    placing: Floats
    """The 3 × 3 matrix from a sample's (column, row, 1) to its (x, y, 1)."""
    size: Window
    samples: Callable[[Window], NDArray[Any]]
    geographic: bool = True
    stepped: bool = True

    def read(self, window: Window) -> Heights:
        with naming(self.path):
            heights = self.samples(window).astype(np.float32)
        # Files often mark voids with -9999 or the like, and do not declare it.
        heights[(heights < -11100) | (heights == -9999) | (heights > 9000)] = np.nan
        return heights


def open_tiles(path: Path) -> list[Tile]:
    with naming(path):
        with path.open("rb") as file:
            magic = file.read(4)
        if magic in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
            return [_geotiff(path)]
        if magic == b"PK\3\4":
            return _zipped(path)
        if path.suffix.lower() == ".hgt":
            return [_hgt(path, path.name, path.stat().st_size, partial(path.open, "rb"))]
        return [_grid(path)]


def _placing(x: float, y: float, step_x: float, step_y: float) -> Floats:
    return np.array([[step_x, 0, x], [0, step_y, y], [0, 0, 1]])


def _hgt(path: Path, name: str, size: int, opened: Callable[[], Any]) -> Tile:
    corner = re.search(r"([NS])(\d\d)_?([EW])(\d\d\d)", name.upper())
    if not corner:
        raise InputError("a .hgt file's name says where it lies; name it like N46E007.hgt")
    side = math.isqrt(size // 2)
    if size != 2 * side**2 or not 2 <= side <= MAX_HGT_SIDE:
        raise InputError(
            f"{size:,} bytes is not a square of at most {MAX_HGT_SIDE:,} 16-bit heights a side; "
            "download the tile again"
        )
    south = int(corner[2]) * (1 if corner[1] == "N" else -1)
    west = int(corner[4]) * (1 if corner[3] == "E" else -1)

    def samples(window: Window) -> NDArray[Any]:
        wanted = 2 * side * window.shape[0]
        with opened() as file:
            file.seek(2 * side * window.top)
            data = file.read(wanted)
        if len(data) < wanted:
            raise InputError("the tile is cut short; download it again")
        return np.frombuffer(data, ">i2").reshape(-1, side)[:, window.left : window.right]

    step = 1 / (side - 1)
    placing = _placing(west, south + 1, step, -step)
    return Tile(path, DEGREES, placing, Window(0, 0, side, side), samples)


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise InputError(f"cannot be unzipped ({error}); download it again") from error


def _zipped(path: Path) -> list[Tile]:
    @contextmanager
    def opened(member: zipfile.ZipInfo) -> Iterator[Any]:
        with _archive(path) as archive, archive.open(member) as file:
            yield file

    with _archive(path) as archive:
        tiles = [
            _hgt(path, name, member.file_size, partial(opened, member))
            for member in archive.infolist()
            if (name := PurePath(member.filename).name.lower()).endswith(".hgt")
            and not name.startswith(".")
        ]
    if not tiles:
        raise InputError("the archive holds no .hgt tile; unzip it and name the terrain file")
    return tiles


@contextmanager
def _dataset(path: Path) -> Iterator[Any]:
    import rasterio

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            dataset = rasterio.open(path.absolute(), driver="GTiff")
        with dataset:
            yield dataset
    except (
        OSError,
        rasterio.errors.RasterioError,
        rasterio.errors.CRSError,
        UnicodeError,
    ) as error:
        cause = error.__cause__ or error
        raise InputError(f"the GeoTIFF is damaged ({cause}); download it again") from error


def _geotiff(path: Path) -> Tile:
    with _dataset(path) as dataset:
        crs, transform = dataset.crs, dataset.transform
        on_earth = crs and (crs.is_geographic or crs.is_projected)
        if not on_earth or transform.is_identity or transform.is_degenerate:
            raise InputError("the TIFF does not say where it lies; export it as a GeoTIFF")
        if dataset.count > 2:
            raise InputError("this is a colour picture; give a GeoTIFF with one band of heights")
        unit = FEET.get((dataset.units[0] or "").lower(), 1.0)
        scale, offset = unit * dataset.scales[0], unit * dataset.offsets[0]
        size = Window(0, 0, dataset.width, dataset.height)

    def samples(window: Window) -> NDArray[Any]:
        spans = (window.top, window.bottom), (window.left, window.right)
        with _dataset(path) as dataset:
            raw = dataset.read(1, window=spans, masked=True, out_dtype="float32")
        heights: NDArray[Any] = raw.filled(np.nan) * scale + offset
        return heights

    placing = np.reshape(tuple(transform), (3, 3)) @ _placing(0.5, 0.5, 1, 1)
    name = DEGREES if crs == DEGREES else crs.to_wkt()
    return Tile(path, name, placing, size, samples, crs.is_geographic)


def _grid(path: Path) -> Tile:
    try:
        text = decode(read_bytes(path, MAX_GRID_BYTES))
    except InputError as error:
        raise InputError(f"not a GeoTIFF, a .hgt tile or a YAML grid: {error}") from error
    grid = mapping(parse_document(text), "a terrain grid", needed=(*GRID_LIMITS, "elevations_m"))
    lat, lon, step_lat, step_lon = (
        number(grid[key], key, *GRID_LIMITS[key]) for key in GRID_LIMITS
    )
    rows = [
        [
            math.nan if _is_void(height) else number(height, f"row {index} of elevations_m")
            for height in sequence(row, f"row {index} of elevations_m")
        ]
        for index, row in enumerate(sequence(grid["elevations_m"], "elevations_m"), 1)
    ]
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise InputError("elevations_m needs rows of one length; write null for a void")
    heights = np.array(rows).clip(-1e6, 1e6)

    def samples(window: Window) -> NDArray[Any]:
        return heights[window.top : window.bottom, window.left : window.right]

    size = Window(0, 0, len(rows[0]), len(rows))
    return Tile(path, DEGREES, _placing(lon, lat, step_lon, step_lat), size, samples, stepped=False)


def _is_void(height: object) -> bool:
    return height is None or (isinstance(height, float) and math.isnan(height))
