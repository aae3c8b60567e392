import math
import re
from html.parser import HTMLParser

import numpy as np
import pytest
import shapely

from geofence_guard.report.model import Mark, Plot, Report, Table, Track
from geofence_guard.report.page import render
from geofence_guard.world.events import Event, Level
from geofence_guard.world.fence import Fence
from geofence_guard.world.zones import Kind, Zone, ZoneSet

LINE = np.array([[10.0, 10], [50, 20], [120, 20]])


class Page(HTMLParser):
    def __init__(self, **parts):
        super().__init__()
        self.elements, self.text = [], ""
        self.html = render(Report(**{"title": "T", "verdict": "Verdict", "passed": True} | parts))
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def points(self, style):
        """Of every path with this class."""
        data = "".join(each["d"] for _, each in self.elements if each.get("class") == style)
        return np.array(re.findall(r"[ML](\S+) ([-\d.]+)", data), float).reshape(-1, 2)


def fence(*shapes, name="zone"):
    zones = [Zone(name, Kind.INCLUSION, shapes[0])]
    return Fence(ZoneSet((*zones, *(Zone("out", Kind.EXCLUSION, each) for each in shapes[1:]))))


def everything(text):
    return Page(
        title=text,
        verdict=text,
        notes=[text],
        fence=fence(shapely.box(0, 0, 100, 100), name=text),
        tracks=[Track(text, LINE, ["ok", "ok", "breach"])],
        marks=[Mark(text, 10, 10)],
        plots=[Plot(text, text, text, {text: LINE.T, "other": LINE.T}, {text: 2})],
        tables=[Table(text, [text], [[text]])],
        timeline=[Event(1, text, text, text)],
    )


def test_a_users_text_stays_text():
    text = '"><script>{{7*7}}</svg>&'
    page = everything(text)
    assert [tag for tag, _ in page.elements] == [tag for tag, _ in everything("plain").elements]
    assert page.text.count(text) >= 15


def test_the_page_loads_nothing():
    page = everything("plain")
    assert not any(each.keys() & {"src", "href"} for _, each in page.elements)
    assert not re.search(r"url\(|@import|<script", page.html)


def test_the_verdict_comes_first_then_the_map_the_plots_and_the_timeline():
    html = everything("plain").html
    places = [html.index(part) for part in ("<h1", 'class="map"', 'class="plots"', "Timeline")]
    assert places == sorted(places)


def test_parts_left_empty_are_not_drawn():
    nothing = np.array([math.nan])
    page = Page(
        tracks=[Track("none", np.empty((0, 2)))],
        plots=[Plot("", "", "", {"unknown": (nothing, nothing)}, {})],
        tables=[Table("", [""], [])],
    )
    assert not {"svg", "table"} & {tag for tag, _ in page.elements}


def test_the_map_is_to_scale_with_north_up():
    first, second = Page(tracks=[Track("", np.array([[0, 0], [100, 50]]))]).points("track ok")
    right, down = second - first
    assert right == pytest.approx(-2 * down, abs=0.3)
    assert right > 300


def test_a_gap_in_the_data_is_a_gap_in_the_line():
    plot = Plot("", "", "", {"a": (np.arange(5), np.array([1, 2, math.nan, 2, 1]))}, {})
    (path,) = (
        each["d"] for _, each in Page(plots=[plot]).elements if "line" in each.get("class", "")
    )
    assert re.findall("[ML]", path) == list("MLML")


def test_a_huge_flight_makes_a_small_page_that_keeps_its_one_bad_moment():
    count = 500_000
    points, heights = np.random.default_rng(0).uniform(0, 900, (count, 2)), np.zeros(count)
    states, heights[123_457] = ["ok"] * count, 70
    states[123_457] = "breach"
    posts = [shapely.Point(point).buffer(0.5, 2) for point in points[:3000]]
    events = [Event(t, "", "intervention", "") for t in range(9000)]
    page = Page(
        fence=fence(shapely.Point(450, 450).buffer(700, 25_000), *posts),
        tracks=[Track("", points, states)],
        plots=[Plot("", "", "", {"up": (np.arange(count), heights)}, {})],
        timeline=[*events, Event(8000, "", "breach", "the one", Level.ERROR)],
    )
    assert len(page.html) < 1_200_000
    assert len(page.points("track breach"))
    assert np.ptp(page.points("line series0")[:, 1]) > 90
    assert len(page.points("area exclusion")) > 3 * 1999
    assert "the one" in page.text
    assert "1001 more shapes" in page.text


def test_a_country_wide_fence_does_not_shrink_the_flight_to_a_dot():
    page = Page(fence=fence(shapely.box(0, 0, 4e5, 4e5)), tracks=[Track("", LINE)])
    assert np.ptp(page.points("track ok")[:, 0]) > 300
    assert len(page.points("area inclusion"))
