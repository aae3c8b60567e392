"""The topics that carry fences."""

import json
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from geofence_guard.wiring import records
from geofence_guard.wiring.codecs import scalar
from geofence_guard.wiring.topic import Codec, Delivery, Message, NewMessage, Topic
from geofence_guard.world.outlines import as_outline, from_rings, polygons_of, rings_of
from geofence_guard.world.schedule import Window
from geofence_guard.world.site import Floats, Origin
from geofence_guard.world.zones import Circle, Datum, Height, Kind, RallyPoint, Zone, ZoneSet

VERSION = 2
"""Of the JSON. Bags hold it, so a later release must go on reading every earlier version."""
_MOST_LISTED = 256
"""A longer ring goes as base64 of little-endian doubles, which is many times quicker to read."""


def fence_to_json(fence: ZoneSet) -> str:
    zones = [_plain_zone(zone) for zone in fence.zones]
    rest = records.to_plain(vars(fence) | {"zones": None})
    return json.dumps({"version": VERSION, **rest, "zones": zones}, separators=(",", ":"))


def _plain_zone(zone: Zone) -> dict[str, Any]:
    plain: dict[str, Any] = records.to_plain({k: v for k, v in vars(zone).items() if k != "shape"})
    if isinstance(zone.shape, Circle):
        return plain | {"circle": list(zone.shape)}
    parts = [list(map(_plain_ring, rings_of(part))) for part in polygons_of(zone.shape)]
    return plain | {"polygons": parts}


def _plain_ring(ring: Floats) -> object:
    if len(ring) > _MOST_LISTED:
        return b64encode(ring.astype("<f8").tobytes()).decode()
    return ring.tolist()


def fence_from_json(text: str) -> ZoneSet:
    try:
        # Calling back into Python lets the node's other thread run in between.
        plain = json.loads(text, parse_float=lambda digits: float(digits))  # noqa: PLW0108
        if plain["version"] > VERSION:
            raise ValueError(f"its fence is of version {plain['version']}; update geofence_guard")
        return ZoneSet(
            tuple(map(_zone, plain["zones"])),
            _origin(plain["origin"]),
            tuple(
                RallyPoint(point["name"], point["lat"], point["lon"], _height(point["height"]))
                for point in plain["rally_points"]
            ),
            tuple(plain["warnings"]),
            plain["union"],
            _origin(plain["return_point"]),
        )
    except (KeyError, TypeError, IndexError) as error:
        raise ValueError(f"it is not a fence ({error!r})") from error


def _zone(plain: dict[str, Any]) -> Zone:
    parts = [from_rings([_ring(ring) for ring in part]) for part in plain.get("polygons", ())]
    return Zone(
        plain["name"],
        Kind(plain["kind"]),
        as_outline(parts) if parts else Circle(*plain["circle"]),
        plain["floor"] and _height(plain["floor"]),
        plain["ceiling"] and _height(plain["ceiling"]),
        plain["geographic"],
        _origin(plain["origin"]),
        tuple(records.loads(Window, json.dumps(window)) for window in plain["windows"]),
    )


def _ring(points: list[list[float]] | str) -> Floats:
    if isinstance(points, str):
        return np.frombuffer(b64decode(points), "<f8").reshape(-1, 2)
    return np.fromiter((each for point in points for each in point), float).reshape(-1, 2)


def _origin(plain: dict[str, float] | None) -> Origin | None:
    return Origin(**plain) if plain else None


def _height(plain: dict[str, Any]) -> Height:
    return Height(float(plain["metres"]), Datum(plain["datum"]))


def _encode(fence: ZoneSet, message: Message, _new: NewMessage) -> None:
    message.data = fence_to_json(fence)


_ZONES = Codec(
    "std_msgs/msg/String", lambda message: fence_from_json(message.data), _encode, slow=True
)

FENCE = Topic("fence", _ZONES, Delivery.LATCHED, "The one active fence, as versioned JSON.")
AUTOPILOT_FENCE = Topic(
    "autopilot_fence", _ZONES, Delivery.LATCHED, "The autopilot's fence and rally points."
)
FENCE_DISTANCE = Topic(
    "fence_distance", scalar("Float32", float), Delivery.STREAM, "Metres; negative in breach."
)
TIME_TO_BREACH = Topic(
    "time_to_breach", scalar("Float32", float), Delivery.STREAM, "Seconds, at this velocity."
)
