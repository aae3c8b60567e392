"""A long track against a fence, beside shapely's prepared contains_xy and STRtree.query_nearest."""

import time
from collections.abc import Callable
from functools import partial

import click
import numpy as np
import shapely

from geofence_guard.world.fence import Fence
from geofence_guard.world.site import Floats
from geofence_guard.world.zones import Kind, Zone, ZoneSet

RADIUS = 1000.0


def outline(shape: str, edges: int) -> shapely.Polygon:
    angles = np.linspace(0, 2 * np.pi, edges, endpoint=False)
    radii = RADIUS * (1 + 0.2 * np.sin(7 * angles) + 0.05 * np.sin(61 * angles))
    if shape == "jagged":
        radii += np.random.default_rng(0).uniform(-5, 5, edges)
    return shapely.Polygon(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))


def positions(kind: str, count: int) -> Floats:
    if kind == "scattered":
        return np.random.default_rng(1).uniform(-1.3 * RADIUS, 1.3 * RADIUS, (count, 3))
    along = np.linspace(0, 60, count)[:, None]
    track: Floats = 1.2 * RADIUS * np.sin(along * (1.0, 1.37, 0.0))
    return track


def ours(polygon: shapely.Polygon, points: Floats) -> Floats:
    """Building the index is part of our time, and not of the peer's."""
    return Fence(ZoneSet((Zone("field", Kind.INCLUSION, polygon),))).distances(points)


def peer(polygon: shapely.Polygon, tree: shapely.STRtree, points: Floats) -> Floats:
    inside = shapely.contains_xy(polygon, points[:, 0], points[:, 1])
    places = shapely.points(points[:, :2])
    _, gaps = tree.query_nearest(places, return_distance=True, all_matches=False)
    signed: Floats = np.where(inside, gaps, -gaps)
    return signed


def timed(job: Callable[[], Floats]) -> tuple[Floats, float]:
    start = time.process_time()
    result = job()
    return result, (time.process_time() - start) / len(result) * 1e6


@click.command()
@click.option("--points", default=1_000_000, help="The length of the track.")
@click.option("--peer-points", default=1_000_000, help="Time the peer on only this many of them.")
def main(points: int, peer_points: int) -> None:
    print("  edges  outline  points     ours µs  shapely µs  ratio  worst difference m")
    every = max(1, points // peer_points)
    for edges in (1_000, 100_000):
        for shape, kind in (("smooth", "track"), ("jagged", "track"), ("jagged", "scattered")):
            polygon, track = outline(shape, edges), positions(kind, points)
            found, our_time = timed(partial(ours, polygon, track))
            ring = shapely.get_coordinates(polygon)
            tree = shapely.STRtree(shapely.linestrings(np.stack([ring[:-1], ring[1:]], axis=1)))
            shapely.prepare(polygon)
            expected, peer_time = timed(partial(peer, polygon, tree, track[::every]))
            print(
                f"{edges:7}  {shape:7}  {kind:9}  {our_time:7.2f}  {peer_time:10.2f}"
                f"  {our_time / peer_time:5.2f}  {np.abs(found[::every] - expected).max():.0e}"
            )


if __name__ == "__main__":
    main()
