"""The fence model against an independent oracle, on seeded random fences."""

import math

import numpy as np
import pytest
import shapely

from geofence_guard.errors import InputError
from geofence_guard.world.region import Region
from test.world import fence_oracle as oracle
from test.world.fences import Slope, box, fence_of


def star(random, corners, radius=100.0, squash=1.0):
    angles = (np.arange(corners) + random.uniform(0, 0.9, corners)) * 2 * math.pi / corners
    radii = random.uniform(0.5, 1, corners) * radius
    x, y, turn = radii * np.cos(angles), radii * np.sin(angles) * squash, random.uniform(0, 6)
    turned = (x + 1j * y) * np.exp(1j * turn)
    return np.column_stack([turned.real, turned.imag]).tolist()


def random_boxes(random):
    """On a coarse grid, so that faces often coincide."""
    boxes = []
    for number in range(random.integers(1, 5)):
        keep_in = bool(random.random() < (0.8 if number == 0 else 0.4))
        low = random.integers(0, 4, 3) * 10.0
        high = low + random.integers(1, 6, 3) * 10.0
        low[2] = low[2] if random.random() < 0.6 else -math.inf
        high[2] = high[2] if random.random() < 0.6 else math.inf
        boxes.append((keep_in, low.tolist(), high.tolist()))
    return boxes


def zone_of(number, keep_in, low, high):
    heights = {k: up for k, up in (("floor", low[2]), ("ceiling", high[2])) if math.isfinite(up)}
    kind = "inclusion" if keep_in else "exclusion"
    return box(f"z{number}", kind, *low[:2], *high[:2], **heights)


@pytest.mark.parametrize("seed", range(24))
def test_distance_is_right_on_vertices_edges_and_slivers(seed):
    random = np.random.default_rng(seed)
    squash = (1.0, 1e-3, 1e-6)[seed % 3]
    rings = [star(random, (8, 11, 40, 90)[seed % 4], squash=squash)]
    if squash == 1:
        rings.append(star(random, 5, radius=20))
    fence = fence_of({"kind": "inclusion", "polygon": rings[0], "holes": rings[1:]})
    corners = np.array(rings[0][:8])
    on_edges = (corners[:-1] + corners[1:]) / 2
    grazing = on_edges + random.normal(0, 1e-7, on_edges.shape)
    level_with_corners = corners * (0.5, 1)
    scattered = random.uniform(-120, 120, (25, 2))
    points = np.concatenate([corners, on_edges, grazing, level_with_corners, scattered])
    expected = [oracle.signed(rings, *point) for point in points.tolist()]
    positions = np.column_stack([points, np.zeros(len(points))])
    singly = [fence.clearance(tuple(row)).distance for row in positions.tolist()]
    assert singly == pytest.approx(expected, abs=2e-9)
    assert fence.distances(positions) == pytest.approx(expected, abs=2e-9)


@pytest.mark.parametrize("seed", range(60))
def test_zones_with_heights_combine_as_the_oracle_says(seed):
    random = np.random.default_rng(seed)
    boxes, union = random_boxes(random), seed % 2 == 1
    points = np.vstack([random.uniform(-10, 80, (6, 3)), random.integers(0, 12, (6, 3)) * 5.0])
    expected = [oracle.boxes_distance(boxes, union, point) for point in points.tolist()]
    try:
        fence = fence_of(*(zone_of(n, *each) for n, each in enumerate(boxes)), union=union)
    except InputError:
        assert set(expected) == {-math.inf}
        return
    singly = [fence.clearance(tuple(row)).distance for row in points.tolist()]
    assert fence.distances(points) == pytest.approx(singly, abs=1e-9)
    if -math.inf in expected:
        assert max(singly) <= 0
    else:
        assert singly == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_segments_agree_with_dense_sampling(seed):
    random = np.random.default_rng(seed)
    datum, margin = ("home", "home", "agl")[seed % 3], (0.0, 2.0, 7.0, 2.0)[seed % 4]
    zones = [{"name": "a", "kind": "exclusion", "polygon": star(random, 9, 40), "floor": 10}]
    if seed % 5 < 2:
        zones[0] |= {"kind": "inclusion", "polygon": star(random, 9, 140)}
    if seed % 5 == 0:
        zones.append(box("b", "inclusion", -90, -20, 90, 40, ceiling="60 m home"))
    zones = [{"ceiling": 40, "datum": datum} | zone for zone in zones]
    fence = fence_of(*zones, ground=Slope(0.2), union=True)
    starts, ends = random.uniform((-60, -60, 0), (60, 60, 55), (2, 14, 3))
    ends[0], ends[1, :2], ends[2, 2] = starts[0], starts[1, :2], starts[2, 2]
    clear = fence.clear(starts, ends, margin)
    for start, end, is_clear in zip(starts, ends, clear, strict=True):
        sampled = fence.distances(np.linspace(start, end, 2000)).min()
        found = [each.distance for each in fence.conflicts(tuple(start), tuple(end), margin)]
        if sampled < margin:
            assert not is_clear
            assert sampled - 0.06 <= min(found) <= sampled + (0.02 if sampled < 0 else 0.005)
        elif sampled > margin + 0.06:
            assert not found
            assert is_clear or sampled < margin * math.sqrt(2)


def test_many_legs_at_once_get_the_answers_they_get_one_by_one():
    mast = {"kind": "exclusion", "circle": {"center": [60, 50], "radius": 15}}
    fence = fence_of(box("field", "inclusion", 0, 0, 100, 100), mast)
    starts, ends = np.random.default_rng(0).uniform(-3, 103, (2, 200, 3))
    singly = [not fence.conflicts(tuple(a), tuple(b), 2) for a, b in zip(starts, ends, strict=True)]
    assert fence.clear(starts, ends, 2.0).tolist() == singly


@pytest.mark.parametrize("seed", range(6))
def test_heights_above_ground_mix_with_fixed_ones_alike_singly_and_in_batch(seed):
    random = np.random.default_rng(seed)
    fence = fence_of(
        box("field", "inclusion", 0, 0, 100, 100, floor=5, ceiling="40 m agl"),
        box("low", "exclusion", 20, 20, 80, 50, ceiling=30),
        box("high", "exclusion", 10, 40, 95, 70, floor="15 m agl", ceiling=45),
        ground=Slope(0.3, ends=90),
    )
    points = random.uniform((-5, -5, 0), (105, 105, 70), (80, 3))
    singly = [fence.clearance(tuple(row)).distance for row in points.tolist()]
    assert fence.distances(points) == pytest.approx(singly, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("shape", ["jagged", "round"])
def test_the_index_loses_no_edge_of_a_large_fence(shape):
    random = np.random.default_rng(0)
    jagged = shapely.Polygon(star(random, 5000, 1000))
    area = jagged if shape == "jagged" else shapely.Point(0, 0).buffer(1000, 1250)
    track = np.cumsum(random.normal(0, 3, (1500, 2)), axis=0) + np.array([700, 0])
    points = np.vstack([random.uniform(-1500, 1500, (1500, 2)), track, np.zeros((30, 2))])
    gaps = shapely.distance(area.boundary, shapely.points(points))
    expected = np.where(shapely.contains_xy(area, points), gaps, -gaps)
    region = Region(area)
    assert region.distances(points) == pytest.approx(expected, abs=1e-8)
    singly = [region.distance(*row) for row in points[::5].tolist()]
    assert singly == pytest.approx(expected[::5], abs=1e-8)


@pytest.mark.parametrize("corners", [60, 3000])
def test_edges_along_holds_every_edge_in_reach_with_the_allowed_side_on_its_left(corners):
    random = np.random.default_rng(0)
    region = Region(shapely.Polygon(star(random, corners), [star(random, 6, 20)]))
    lines = shapely.linestrings(region.edges.reshape(-1, 2, 2))
    for number, (start, end) in enumerate(random.uniform(-100, 100, (60, 2, 2)).tolist()):
        ends, margin = [start, end] if number % 5 else [start, start], number % 3 * 8
        wanted = region.edges[shapely.distance(lines, shapely.LineString(ends)) <= margin]
        found = region.edges_along(*ends, margin)
        assert set(map(tuple, wanted.tolist())) <= set(map(tuple, found.tolist()))
    for x0, y0, x1, y1 in region.edges.tolist():
        assert region.contains((x0 + x1) / 2 - (y1 - y0) * 1e-5, (y0 + y1) / 2 + (x1 - x0) * 1e-5)


@pytest.mark.parametrize("seed", range(30))
def test_time_to_breach_is_when_the_distance_first_turns_negative(seed):
    random = np.random.default_rng(seed)
    zones = [zone_of(number, *each) for number, each in enumerate(random_boxes(random))]
    ring = {"kind": "inclusion", "polygon": star(random, (9, 2000)[seed % 2], radius=200)}
    fence = fence_of(ring, *zones, union=True)
    times = np.linspace(0, 30, 1501)
    for start in random.uniform(-10, 70, (6, 3)):
        velocity = random.uniform(-8, 8, 3) * (random.random(3) < 0.8)
        breaches = times[fence.distances(start + times[:, None] * velocity) < 0]
        left = fence.time_to_breach(tuple(start), tuple(velocity), 30)
        assert left <= breaches.min(initial=math.inf)
        if left < math.inf:
            assert fence.clearance(tuple(start + (left + 1e-6) * velocity)).distance < 0
