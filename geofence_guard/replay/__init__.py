"""The guard's decisions over a recorded bag."""

from geofence_guard.replay.replayer import replay

__all__ = ["replay"]
