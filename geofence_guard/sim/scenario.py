"""The scenario file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapely

from geofence_guard.errors import InputError
from geofence_guard.formats.documents import (
    choice,
    mapping,
    number,
    numbers,
    read_document,
    sequence,
)
from geofence_guard.formats.fences import parse_fence, read_fences
from geofence_guard.formats.fences.times import parse_time
from geofence_guard.formats.fences.values import ring_of
from geofence_guard.formats.files import expanded, naming
from geofence_guard.guard.parameters import parameters
from geofence_guard.guard.sim_settings import FAR, Build
from geofence_guard.leak.settings import LeakSettings
from geofence_guard.sim.craft import MODES
from geofence_guard.sim.cues import Cue, CueReader
from geofence_guard.sim.lidar import Obstacle
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.settings import Parameters, declarations, flatten
from geofence_guard.world.state import VehicleKind
from geofence_guard.world.vehicle import VehicleSettings
from geofence_guard.world.zones import ZoneSet

KEYS = ("duration", "start_time", "fence", "parameters", "vehicle", "obstacles", "events")
PATH_PARAMETERS = (
    "fence",
    "keep_in",
    "keep_out",
    "terrain",
    "vehicle_file",
    "obstacles",
    "landing_zones",
)
SUB_PROBES = ("bow", "mid", "stern")
LONGEST = 86_400.0


@dataclass(frozen=True)
class Scenario:
    parameters: Parameters
    """The guard's, and under `sim.` the vehicle's."""
    zones: ZoneSet
    duration: float = math.inf
    epoch: float | None = None
    """The Unix time at the start. Without one, every timed zone is active."""
    obstacles: tuple[Obstacle, ...] = ()
    cues: tuple[Cue, ...] = ()


def read_scenario(path: Path, defaults: Mapping[str, object] | None = None) -> Scenario:
    document = read_document(path)
    with naming(path):
        return parse_scenario(document, path.parent, defaults)


def parse_scenario(
    document: object, folder: Path = Path(), defaults: Mapping[str, object] | None = None
) -> Scenario:
    """Paths count from `folder`. `defaults` are parameters, which the scenario's own replace."""
    keys = mapping(document, "the scenario", KEYS, needed=("duration",))
    given = {key: value for key, value in keys.items() if value is not None}
    chosen = _chosen(given, folder)
    settings = parameters({**(defaults or {}), **chosen})
    fence, start = given.get("fence"), given.get("start_time")
    reader = cue_reader(settings)
    events = enumerate(sequence(given.get("events"), "events"), 1)
    cues = [cue for count, event in events for cue in reader.read(event, f"event {count}")]
    obstacles = enumerate(sequence(given.get("obstacles"), "obstacles"), 1)
    return Scenario(
        settings,
        parse_fence(fence) if isinstance(fence, Mapping) else fence_files(settings),
        number(given["duration"], "duration", 0, LONGEST),
        None if start is None else parse_time(start, "start_time"),
        tuple(_obstacle(each, f"obstacle {count}") for count, each in obstacles),
        tuple(sorted(cues, key=lambda cue: cue.t)),
    )


def fence_files(settings: Parameters) -> ZoneSet:
    files = settings[FenceSettings]
    return read_fences(files.fence, files.keep_in, files.keep_out)


def cue_reader(settings: Parameters) -> CueReader:
    kind = settings[VehicleSettings].vehicle
    if kind not in MODES:
        raise InputError(f"the built-in vehicle cannot be a {kind.value}; choose copter or sub")
    return CueReader(MODES[kind], settings[LeakSettings].leak_probes)


def _chosen(given: dict[str, Any], folder: Path) -> dict[str, object]:
    """Every parameter that the scenario sets or implies."""
    known = {"type", *(each.name.partition(".")[0] for each in declarations(Build))}
    vehicle = mapping(given.get("vehicle", {}), "vehicle", known)
    kind = choice(vehicle.pop("type", "copter"), "vehicle: type", {k.value: k for k in MODES})
    try:
        truth = Parameters([Build], vehicle)
    except InputError as error:
        raise InputError(f"vehicle: {error}") from error
    chosen = {"vehicle": kind.value, "delay": truth[Build].delay, **flatten(truth.chosen, "sim.")}
    events = sequence(given.get("events"), "events")
    wetted = any("leak" in mapping(each, f"event {count}") for count, each in enumerate(events, 1))
    if kind is VehicleKind.SUB or wetted:
        chosen["leak_probes"] = SUB_PROBES
    chosen |= flatten(mapping(given.get("parameters", {}), "parameters"))

    fence = given.get("fence")
    inline = isinstance(fence, Mapping)
    if fence and chosen.keys() & ({"fence", "keep_in", "keep_out"} if inline else {"fence"}):
        raise InputError("both fence and parameters give a fence; keep one of them")
    if fence is not None and not inline:
        chosen["fence"] = fence
    return chosen | {
        name: _placed(chosen[name], folder) for name in PATH_PARAMETERS if name in chosen
    }


def _placed(path: object, folder: Path) -> object:
    if isinstance(path, list):
        return [_placed(each, folder) if isinstance(each, str) else each for each in path]
    return str(folder / expanded(path)) if isinstance(path, str) and path else path


def _obstacle(entry: object, where: str) -> Obstacle:
    keys = mapping(entry, where, ("name", "circle", "polygon", "height"))
    top = number(keys["height"], f"{where}: height") if "height" in keys else math.inf
    if ("circle" in keys) == ("polygon" in keys):
        raise InputError(f"{where} needs either a polygon or a circle; give it one")
    if "circle" in keys:
        parts = ("center", "radius")
        circle = mapping(keys["circle"], f"{where}: circle", parts, needed=parts)
        center = shapely.Point(numbers(circle["center"], f"{where}: center", 2))
        outline = center.buffer(number(circle["radius"], f"{where}: radius", 0.01, FAR), 16)
    else:
        ring = ring_of(keys["polygon"], f"{where}: polygon")
        outline = shapely.Polygon(ring if len(ring) > 2 and abs(ring).max() <= FAR else None)
    if outline.is_empty or not outline.is_valid:
        cure = "give three or more corners in metres, in order round it"
        raise InputError(f"{where} has no area, or its edges cross; {cure}")
    return Obstacle(outline, top)
