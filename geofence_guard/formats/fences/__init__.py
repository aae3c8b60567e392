"""Fence files: one module for each format."""

from geofence_guard.formats.fences.native import parse_fence
from geofence_guard.formats.fences.reading import read_fence, read_fences

__all__ = ["parse_fence", "read_fence", "read_fences"]
