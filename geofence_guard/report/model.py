"""What a command hands over to be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

from geofence_guard.world.events import Event
from geofence_guard.world.fence import Clearance, Fence
from geofence_guard.world.site import Floats


class Track(NamedTuple):
    label: str
    points: Floats
    """Rows of east and north."""
    states: Sequence[str] = ()
    """One per point, for its colour: ok, margin, detour, breach, blocked or unknown."""


def fence_states(distances: Floats, margin: float) -> list[str]:
    """The states of a track whose points lie at these distances from the fence."""
    return [Clearance(each, "").status(margin).value for each in distances.tolist()]


class Mark(NamedTuple):
    label: str
    east: float
    north: float
    state: str = "ok"


class Plot(NamedTuple):
    title: str
    x_label: str
    y_label: str
    lines: dict[str, tuple[Floats, Floats]]
    limits: dict[str, float]
    """Level lines to draw, by label."""


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Report:
    """Parts left empty are not drawn."""

    title: str
    verdict: str
    passed: bool
    notes: Sequence[str] = ()
    fence: Fence | None = None
    obstacles: Sequence[BaseGeometry] = ()
    tracks: Sequence[Track] = ()
    marks: Sequence[Mark] = ()
    plots: Sequence[Plot] = ()
    tables: Sequence[Table] = ()
    timeline: Sequence[Event] = ()
    high_ground: Sequence[BaseGeometry] = ()
