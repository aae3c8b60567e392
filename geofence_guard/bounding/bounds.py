"""The limits on velocity itself: per axis, and overall."""

import math

from geofence_guard.bounding.settings import BoundingSettings
from geofence_guard.world.vectors import Vec


class VelocityBounds:
    def __init__(self, settings: BoundingSettings) -> None:
        self._fastest = settings.max_speed
        self._ranges = list(zip(settings.velocity_min, settings.velocity_max, strict=True))
        self.slowest = min(self._fastest, *(min(-low, high) for low, high in self._ranges))
        """No bound touches a velocity below this speed."""

    def clipped(self, velocity: Vec) -> Vec:
        """Each axis is cut to its own range, which leaves the others as they are."""
        east, north, up = (
            min(max(each, low), high)
            for each, (low, high) in zip(velocity, self._ranges, strict=True)
        )
        return self.scaled((east, north, up))

    def scaled(self, velocity: Vec) -> Vec:
        """Slowed along its own course, so that a path that was clear stays clear."""
        speed = math.hypot(*velocity)
        if speed <= self.slowest:
            return velocity
        share = min(self._fastest / speed, 1.0)
        for each, (low, high) in zip(velocity, self._ranges, strict=True):
            if not low <= each <= high:
                share = min(share, (high if each > 0 else low) / each)
        return velocity[0] * share, velocity[1] * share, velocity[2] * share
