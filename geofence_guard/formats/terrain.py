"""Terrain from a file or a folder of tiles, joined on the grid of the finest."""

import math
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from geofence_guard.errors import InputError
from geofence_guard.formats.tiles import DEGREES, Tile, open_tiles
from geofence_guard.world.site import Floats, Origin
from geofence_guard.world.surface import Heights
from geofence_guard.world.terrain import Raster, Window

if TYPE_CHECKING:
    from pyproj import Transformer

TILE_SUFFIXES = (".hgt", ".zip", ".tif", ".tiff")
METRES_PER_DEGREE = 111_320


def read_terrain(path: Path) -> Raster:
    """Reads the headers only. Heights are read when they are asked for."""
    files = [path]
    if path.is_dir():
        files = [
            each
            for each in sorted(path.rglob("*"))
            if each.suffix.lower() in TILE_SUFFIXES and each.name[0] != "." and each.is_file()
        ]
    if not files:
        raise InputError(f"{path}: no terrain here; add {', '.join(TILE_SUFFIXES)} tiles")
    return Mosaic(str(path), [tile for file in files for tile in open_tiles(file)])


class Mosaic(Raster):
    """Where tiles overlap, the finer one wins."""

    def __init__(self, name: str, tiles: list[Tile]) -> None:
        self._tiles = sorted(tiles, key=_cell_area)
        self._finest = self._tiles[0]
        self._to_cells = np.linalg.inv(self._finest.placing)
        self.name, self.stepped = name, self._finest.stepped
        if self._finest.crs != DEGREES:
            self._projection  # noqa: B018  Refuse an unusable system now, and not in flight.

    def cells(self, lat: Floats, lon: Floats, near: Origin) -> Floats:
        x, y = (lon, lat) if self._finest.crs == DEGREES else self._projection.transform(lon, lat)
        if self._finest.geographic:
            x = x + 360 * np.round((near.lon - x) / 360)
        with np.errstate(invalid="ignore"):
            cells: Floats = self._to_cells[:2] @ np.vstack([x, y, np.ones(len(x))])
        return cells

    def extent(self, near: Origin) -> Window:
        places = np.array([self._place(tile, near) for tile in self._tiles])
        return Window(*places[:, :2].min(axis=0).tolist(), *places[:, 2:].max(axis=0).tolist())

    def read(self, window: Window, near: Origin) -> Heights:
        heights = np.full(window.shape, np.nan, np.float32)
        for tile in self._tiles:
            place = self._place(tile, near)
            part = window.within(place)
            if not all(part.shape):
                continue
            if self._aligned(tile):
                piece = tile.read(_from_corner(part, place))
            else:
                piece = self._resampled(tile, part, near)
            left, top, right, bottom = _from_corner(part, window)
            target = heights[top:bottom, left:right]
            np.copyto(target, piece, where=np.isnan(target))
        return heights

    @cached_property
    def _projection(self) -> "Transformer":
        from pyproj import Transformer, exceptions

        try:
            return Transformer.from_crs(DEGREES, self._finest.crs, always_xy=True)
        except exceptions.ProjError as error:
            raise InputError(
                f"{self._finest.path}: its coordinate system is not tied to the Earth; "
                "export it in WGS 84 or UTM"
            ) from error

    def _aligned(self, tile: Tile) -> bool:
        relative = self._to_cells @ tile.placing
        return (
            tile.crs == self._finest.crs
            and np.allclose(relative[:2, :2], np.eye(2), rtol=0, atol=1e-6)
            and np.allclose(relative[:2, 2], relative[:2, 2].round(), rtol=0, atol=0.01)
        )

    def _place(self, tile: Tile, near: Origin) -> Window:
        """The cells of the joint grid that a tile covers."""
        placing = _beside(tile, near)
        if tile.crs == self._finest.crs:
            return _spanned(self._to_cells @ placing @ _outline(tile.size))
        return _spanned(self._to_cells @ _moved(placing @ _outline(tile.size), tile, self._finest))

    def _resampled(self, tile: Tile, part: Window, near: Origin) -> Heights:
        from rasterio import Affine, warp

        def corner(placing: Floats, window: Window) -> Affine:
            shift = np.array([[1, 0, window.left - 0.5], [0, 1, window.top - 0.5], [0, 0, 1]])
            return Affine(*(placing @ shift)[:2].ravel())

        placing = _beside(tile, near)
        outline = _moved(self._finest.placing @ _outline(part), self._finest, tile)
        source = _spanned(np.linalg.inv(placing) @ outline).grown(2).within(tile.size)
        heights = np.full(part.shape, np.nan, np.float32)
        if all(source.shape):
            warp.reproject(
                tile.read(source),
                heights,
                src_transform=corner(placing, source),
                src_crs=tile.crs,
                src_nodata=np.nan,
                dst_transform=corner(self._finest.placing, part),
                dst_crs=self._finest.crs,
                dst_nodata=np.nan,
                resampling=warp.Resampling.max,
            )
        return heights


def _cell_area(tile: Tile) -> float:
    return abs(float(np.linalg.det(tile.placing))) * (
        METRES_PER_DEGREE**2 if tile.geographic else 1
    )


def _beside(tile: Tile, near: Origin) -> Floats:
    """The tile's placing, on the site's side of the date line."""
    placing = tile.placing.copy()
    if tile.geographic:
        middle = placing[0] @ [tile.size.right / 2, tile.size.bottom / 2, 1]
        placing[0, 2] += 360 * round((near.lon - middle) / 360)
    return placing


def _outline(window: Window) -> Floats:
    """Points all over a window, out to the rims of its cells, as columns of (column, row, 1)."""
    columns, rows = np.meshgrid(
        np.linspace(window.left, window.right, 5), np.linspace(window.top, window.bottom, 5)
    )
    return np.vstack([columns.ravel() - 0.5, rows.ravel() - 0.5, np.ones(columns.size)])


def _spanned(points: Floats) -> Window:
    """The samples that lie among the points."""
    known = points[:2, np.isfinite(points).all(axis=0)]
    if not known.size:
        return Window(0, 0, 0, 0)
    return Window(*map(math.ceil, known.min(axis=1)), *map(math.ceil, known.max(axis=1)))


def _moved(points: Floats, source: Tile, target: Tile) -> Floats:
    from pyproj import Transformer

    if source.crs == target.crs:
        return points
    x, y = Transformer.from_crs(source.crs, target.crs, always_xy=True).transform(*points[:2])
    moved = np.vstack([x, y, points[2]])
    return np.where(np.isinf(moved), np.nan, moved)


def _from_corner(window: Window, outer: Window) -> Window:
    left, top, right, bottom = window
    return Window(left - outer.left, top - outer.top, right - outer.left, bottom - outer.top)
