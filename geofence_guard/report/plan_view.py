"""Lays out the map for the page's template, in a bounded size whatever it shows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from geofence_guard.report.axis import Axis, peaks, polyline
from geofence_guard.report.model import Mark, Report, Track
from geofence_guard.world.site import Floats
from geofence_guard.world.zones import Kind

Item = TypeVar("Item")

STATES = ("ok", "unknown", "detour", "margin", "blocked", "breach")
"""In rising severity. The worse is drawn on top, and is what survives thinning."""

WIDTH, SHORTEST, TALLEST = 720, 400, 500
LEAST_SPAN = 20.0
INCLUSION = Kind.INCLUSION.value
INCLUSION_REACH, REACH = 4.0, 0.5
"""A shape widens the view only if all of it is within this many times the size of the flight."""
MOST_VERTICES, MOST_TRACK_POINTS, MOST_SHAPES = 30_000, 12_000, 2000
MOST_NAMED, MOST_LABELS = 200, 80
LETTER_WIDTH, LINE_HEIGHT, LONGEST_LABEL = 6.6, 14, 32


class Shape(NamedTuple):
    """`style` is a kind of zone, `obstacle`, `high-ground`, or a state."""

    style: str
    label: str
    path: str


class Label(NamedTuple):
    style: str
    text: str
    x: float
    y: float


class PlanView:
    """The map of a report that has something to put on one."""

    def __init__(self, report: Report, bounds: Floats) -> None:
        centre = (bounds[:2] + bounds[2:]) / 2
        across, along = (bounds[2:] - bounds[:2]) * 1.15 + LEAST_SPAN
        self.width, self.height = WIDTH, round(np.clip(WIDTH * along / across, SHORTEST, TALLEST))
        scale = max(across / self.width, along / self.height) / 2
        self.x = Axis(centre[0] - scale * WIDTH, centre[0] + scale * WIDTH, 0, WIDTH)
        self.y = Axis(
            centre[1] - scale * self.height, centre[1] + scale * self.height, self.height, 0
        )
        self.labels: list[Label] = []
        self.omitted = 0
        """How many things in view were too many to draw."""

        self.marks = list(self._marks(report.marks))
        tracks = self._few(report.tracks)
        share = max(2, MOST_TRACK_POINTS // max(1, len(tracks)))
        runs = [run for track in tracks for run in self._runs(track, share)]
        self.tracks = sorted(runs, key=lambda run: STATES.index(run.style))
        self.states = [s for s in STATES if any(run.style == s for run in runs or self.marks)]
        areas = _areas_of(report)
        self.areas = list(self._areas(areas))
        self.enclosed = any(style == INCLUSION for style, _, _ in areas)
        self.styles = sorted({area.style for area in self.areas}, reverse=True)

    def _pixels(self, points: Floats) -> Floats:
        return np.column_stack([self.x.pixel(points[:, 0]), self.y.pixel(points[:, 1])])

    def _few(self, items: Sequence[Item]) -> Sequence[Item]:
        self.omitted += max(0, len(items) - MOST_SHAPES)
        return items[:MOST_SHAPES]

    def _marks(self, marks: Sequence[Mark]) -> Iterator[Shape]:
        for mark in self._few(sorted(marks, key=lambda mark: -STATES.index(mark.state))):
            pixel = self._pixels(np.array([[mark.east, mark.north]], dtype=float))
            if np.isfinite(pixel).all():
                beside = pixel[0, 0] + 7 + min(len(mark.label), LONGEST_LABEL) * LETTER_WIDTH / 2
                self._label("mark", mark.label, beside, pixel[0, 1], (-6, 15, -21, 30))
                yield Shape(mark.state, mark.label, polyline(pixel))

    def _runs(self, track: Track, most: int) -> Iterator[Shape]:
        """One shape for each state. A segment takes the worse state of its two ends."""
        points = np.asarray(track.points, dtype=float)
        ranks = np.zeros(len(points))
        if len(track.states):
            ranks[:] = list(map(STATES.index, track.states))
        if not len(points):
            return
        kept = peaks(ranks, most)
        pixels, ranks = self._pixels(points[kept]), ranks[kept]
        ranks = np.maximum(ranks, np.r_[ranks[1:], ranks[-1]])
        paths: dict[str, list[str]] = {}
        for first, last in pairwise([0, *np.flatnonzero(np.diff(ranks)) + 1, len(ranks)]):
            state = STATES[int(ranks[first])]
            paths.setdefault(state, []).append(polyline(pixels[first : last + 1]))
        yield from (Shape(state, track.label, "".join(each)) for state, each in paths.items())

    def _areas(self, areas: list[tuple[str, str, BaseGeometry]]) -> Iterator[Shape]:
        drawn = shapely.transform(np.array([area for _, _, area in areas], object), self._pixels)
        # The cut lies outside the picture, so that it is not taken for an edge.
        drawn = shapely.clip_by_rect(drawn, -9, -9, self.width + 9, self.height + 9)
        largest = np.argsort(-shapely.area(drawn), kind="stable")
        shown = self._few(largest[~shapely.is_empty(drawn[largest])].tolist())
        for index, outline in zip(shown, _thinned(drawn[shown]), strict=True):
            style, name, _ = areas[index]
            west, top, east, _ = outline.bounds
            if style == INCLUSION:
                # A zone with no edge in view would seem to name whatever its label lay on.
                if outline.area < self.width * self.height:
                    x, y = shapely.shortest_line(outline, shapely.Point(west, top)).coords[0]
                    self._label(style, name, max(x, 40) + 30, max(y, 0), (18,))
            elif len(shown) < MOST_NAMED:
                inside = outline.point_on_surface()
                roomy = east - west > len(name) * LETTER_WIDTH + 10
                self._label(
                    style, name, inside.x, inside.y if roomy else top, (4 if roomy else -5,)
                )
            rings = shapely.get_rings(shapely.get_parts(outline))
            yield Shape(style, name, "".join(polyline(np.array(r.coords)) + "Z" for r in rings))

    def _label(self, style: str, text: str, x: float, y: float, offsets: tuple[int, ...]) -> None:
        """Put a label at the first offset where it covers no other, if there is one."""
        text = text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…"
        half = len(text) * LETTER_WIDTH / 2
        x = min(max(x, half), self.width - half)
        for offset in offsets if text and len(self.labels) < MOST_LABELS else ():
            if all(
                abs(y + offset - other.y) >= LINE_HEIGHT
                or abs(x - other.x) > half + len(other.text) * LETTER_WIDTH / 2 + 4
                for other in self.labels
            ):
                self.labels.append(Label(style, text, round(x), round(y + offset)))
                return


def lay_out(report: Report) -> PlanView | None:
    """Centres on the tracks and marks, with as much of the fence as leaves them readable."""
    rows = [np.asarray(track.points, dtype=float).reshape(-1, 2) for track in report.tracks]
    points = np.vstack([*rows, np.reshape([mark[1:3] for mark in report.marks], (-1, 2))])
    points = points[np.isfinite(points).all(axis=1)]
    areas = _areas_of(report)
    boxes = shapely.bounds(np.array([area for _, _, area in areas], object)).reshape(-1, 4)
    near = np.abs(boxes).max(axis=1) < 1e8
    if len(points):
        low, high = points.min(axis=0), points.max(axis=0)
        shares = [INCLUSION_REACH if style == INCLUSION else REACH for style, _, _ in areas]
        reach = np.reshape(shares, (-1, 1)) * max(LEAST_SPAN, *(high - low))
        near &= np.hstack([boxes[:, :2] > low - reach, boxes[:, 2:] < high + reach]).all(axis=1)
        boxes, near = np.vstack([boxes, np.r_[low, high]]), np.r_[near, True]
    boxes = boxes[near]
    if not len(boxes):
        return None
    return PlanView(report, np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def _areas_of(report: Report) -> list[tuple[str, str, BaseGeometry]]:
    """The style, name and outline of each zone and obstacle."""
    fence = report.fence
    placed = zip(fence.source.zones, fence.areas, strict=True) if fence else ()
    zones = [(zone.kind.value, zone.name, area) for zone, area in placed]
    hills = [("high-ground", "", outline) for outline in report.high_ground]
    return zones + hills + [("obstacle", "", outline) for outline in report.obstacles]


def _thinned(areas: NDArray[np.object_]) -> list[BaseGeometry]:
    """Outlines with detail finer than a pixel left out, and more if there is still too much."""
    for tolerance in (0.2, 1, 4, 16, 64):
        thinned = shapely.simplify(areas, tolerance, preserve_topology=False)
        # A zone too small or too thin to survive still has to show.
        lost = shapely.is_empty(thinned)
        thinned[lost] = shapely.simplify(shapely.convex_hull(areas[lost]), tolerance)
        if shapely.get_num_coordinates(thinned).sum() <= MOST_VERTICES:
            break
    return list(thinned)
