"""Vectors and rotations as plain tuples, which beat arrays at this size."""

import math

Vec = tuple[float, float, float]
"""East, north and up; or forward, left and up in the body frame."""

Quaternion = tuple[float, float, float, float]
"""x, y, z, w, as in ROS."""

ZERO: Vec = (0.0, 0.0, 0.0)
LEVEL: Quaternion = (0.0, 0.0, 0.0, 1.0)
GRAVITY = 9.80665


def add(a: Vec, b: Vec, scale: float = 1.0) -> Vec:
    """`a + scale * b`."""
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


def subtract(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def is_finite(values: tuple[float, ...]) -> bool:
    return math.isfinite(sum(values))


def rotate(rotation: Quaternion, vector: Vec) -> Vec:
    """Take a vector from the body frame to the site frame."""
    x, y, z, w = rotation
    a, b, c = vector
    tx, ty, tz = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return a + w * tx + y * tz - z * ty, b + w * ty + z * tx - x * tz, c + w * tz + x * ty - y * tx


def inverse(rotation: Quaternion) -> Quaternion:
    x, y, z, w = rotation
    return -x, -y, -z, w


def yaw_of(rotation: Quaternion) -> float:
    """Where the nose points, in radians counter-clockwise from east."""
    x, y, z, w = rotation
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def from_euler(roll: float, pitch: float, yaw: float) -> Quaternion:
    cr, sr = math.cos(roll / 2), math.sin(roll / 2)
    cp, sp = math.cos(pitch / 2), math.sin(pitch / 2)
    cy, sy = math.cos(yaw / 2), math.sin(yaw / 2)
    return (
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    )
