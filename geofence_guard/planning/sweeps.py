"""One reading of any range sensor, placed in the site: what it hit and what it saw past."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geofence_guard.planning.settings import Mount
from geofence_guard.world.obstacles import Cloud, Ping, Readings, Scan
from geofence_guard.world.site import Flags, Floats, Indices
from geofence_guard.world.vectors import Quaternion, Vec, from_euler, rotate

SECTORS = 36
"""How far a sensor sees is kept for this many bearings."""
BEYOND = 0.5
"""A beam has seen past a point when it went this many metres further."""
BESIDE = 0.5
"""A planar beam speaks for points this near to its plane."""
PIXELS = 360
"""A cloud is reduced to its nearest point in each of this many steps round, and half as many up."""


class Pose(NamedTuple):
    origin: Floats
    axes: Floats
    """The rows are the sensor's x, y and z in the site frame."""
    tilt: Floats
    """How far each of those points up while the vehicle is level."""

    @classmethod
    def of(cls, mount: Mount, position: Vec, attitude: Quaternion) -> "Pose":
        body, sensor = _axes(attitude), _mounted(mount)
        return cls(
            position + np.array([mount.x, mount.y, mount.z]) @ body, sensor @ body, sensor[:, 2]
        )

    def to_site(self, points: Readings) -> Floats:
        placed: Floats = points @ self.axes[: points.shape[1]] + self.origin
        return placed

    def to_sensor(self, points: Floats) -> Floats:
        return (points - self.origin) @ self.axes.T


class Sweep(NamedTuple):
    origin: Floats
    hits: Floats
    sees_past: Callable[[Floats], Flags]
    sight: Floats | None
    """How far it could have seen a thing in each sector from east; None if it looks up or down."""
    level: bool = False
    """It looks only level, so it cannot tell how tall a thing is."""


def _axes(rotation: Quaternion) -> Floats:
    return np.array([rotate(rotation, axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))])


@lru_cache(maxsize=8)
def _mounted(mount: Mount) -> Floats:
    return _axes(from_euler(*map(math.radians, (mount.roll, mount.pitch, mount.yaw))))


@lru_cache(maxsize=8)
def _beams(start: float, step: float, count: int) -> Floats:
    angles = start + step * np.arange(count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def sectors(bearings: Floats) -> Indices:
    return np.rint(bearings * (SECTORS / math.tau)).astype(np.intp) % SECTORS


def _sight(bearings: Floats, width: float, reach: float) -> Floats:
    """What beams of some width cover."""
    if width > math.tau / SECTORS:
        bearings = np.add.outer(bearings, np.linspace(-width / 2, width / 2, 2 * SECTORS))
    sight = np.zeros(SECTORS)
    sight[sectors(bearings)] = reach
    return sight


def _bearing(axis: Floats) -> Floats:
    return np.arctan2(axis[1:2], axis[:1])


def _interpret(ranges: Readings, low: float, high: float) -> tuple[Floats, Floats, Flags]:
    """REP 117: the distance of each hit or NaN, how far each beam was free, and which work."""
    measured = (ranges >= low) & (ranges <= high)
    too_close = ranges == -np.inf
    hits = np.where(measured, ranges, np.where(too_close, low, np.nan))
    free = np.where(measured, ranges, np.where(ranges == np.inf, high, 0.0))
    return hits, free, (ranges >= low) | too_close


def from_scan(scan: Scan, pose: Pose) -> Sweep | None:
    """None if no beam works."""
    hits, free, working = _interpret(scan.ranges, scan.range_min, scan.range_max)
    if not working.any():
        return None
    beams, step = _beams(scan.angle_min, scan.angle_step, len(hits)), scan.angle_step
    closed = abs(step) * (len(hits) + 0.5) >= math.tau
    # A point lies between two beams, and is gone only if both went past it.
    between = np.minimum(free, np.append(free[1:], free[0] if closed else 0.0))

    def sees_past(points: Floats) -> Flags:
        x, y, z = pose.to_sensor(points).T
        gap = ((np.arctan2(y, x) - scan.angle_min) / step % (math.tau / abs(step))).astype(int)
        distance = np.sqrt(x * x + y * y)
        seen: Flags = between.take(gap, mode="clip") > distance + BEYOND
        seen &= (np.abs(z) < BESIDE) & (distance >= scan.range_min - BESIDE)
        return seen

    struck, level = ~np.isnan(hits), abs(pose.tilt[2]) > 0.9
    east, north = (beams[working] @ pose.axes[:2, :2]).T
    upright = abs(pose.tilt[2]) < 0.5
    sight = None if upright else _sight(np.arctan2(north, east), abs(step), scan.range_max)
    placed = pose.to_site(beams[struck] * hits[struck, None])
    return Sweep(pose.origin, placed, sees_past, sight, level)


def from_ping(ping: Ping, pose: Pose) -> Sweep | None:
    """The echo may have come from anywhere across the cone, so all of that arc is marked."""
    (hit,), (free,), (works,) = _interpret(np.array([ping.range]), ping.range_min, ping.range_max)
    if not works:
        return None
    half, level = ping.field_of_view / 2, abs(pose.tilt[0]) < 0.4
    arc = _beams(-half, half / 8, 0 if math.isnan(hit) else 17)

    def sees_past(points: Floats) -> Flags:
        x, y, z = pose.to_sensor(points).T
        distance, off_axis = np.sqrt(x * x + y * y + z * z), np.hypot(y, z)
        seen: Flags = np.arctan2(np.maximum(off_axis - BESIDE, 0), x) <= half
        seen &= distance + BEYOND < free
        return seen

    sight = _sight(_bearing(pose.axes[0]), ping.field_of_view, ping.range_max) if level else None
    return Sweep(pose.origin, pose.to_site(arc * hit), sees_past, sight, level)


def from_cloud(cloud: Cloud, pose: Pose, reach: float, field_of_view: float) -> Sweep:
    """A direction with no point in it says nothing: a camera gives none for glass or sky alike."""
    # NaN, the infinities and the zeros that many drivers write for no return all fail this test.
    with np.errstate(invalid="ignore", over="ignore"):
        rows = cloud.points - pose.origin if cloud.in_site_frame else cloud.points
        columns = rows.T.astype(np.float32, copy=False)
        squares = np.einsum("ij,ij->j", columns, columns)
    offsets = columns.compress((squares > 1e-4) & (squares < 1e8), axis=1)
    if not cloud.in_site_frame:
        # Not matmul, whose threads would spin on a small computer's few cores.
        offsets = np.einsum("ik,ij->kj", pose.axes.astype(np.float32), offsets)
    pixels, distances = _project(offsets)
    nearest = np.full(PIXELS * (PIXELS // 2 + 1), np.inf, np.float32)
    np.minimum.at(nearest, pixels, distances)
    hits = offsets[:, distances == nearest[pixels]].T + pose.origin
    nearest[nearest == np.inf] = 0

    def sees_past(points: Floats) -> Flags:
        pixel, distance = _project((points - pose.origin).T)
        seen: Flags = nearest[pixel] > distance + BEYOND
        return seen

    # An optical frame looks along z, and has y pointing down.
    ahead = 2 if abs(pose.tilt[1]) > 0.7 else 0
    sight = _sight(_bearing(pose.axes[ahead]), field_of_view, reach)
    return Sweep(pose.origin, hits, sees_past, sight if abs(pose.tilt[ahead]) < 0.7 else None)


def _project(offsets: Readings) -> tuple[Indices, Readings]:
    """The pixel and the distance of each column of east, north and up."""
    east, north, up = offsets.astype(np.float32, copy=False)
    across = east * east + north * north
    scale = PIXELS / math.tau
    column = ((np.arctan2(north, east) + math.pi) * scale).astype(np.intp) % PIXELS
    row = ((np.arctan2(up, np.sqrt(across)) + math.pi / 2) * scale).astype(np.intp)
    return row * PIXELS + column, np.sqrt(across + up * up)
