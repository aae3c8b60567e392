"""Notices when home or the origin moves, since the fence's heights and metres move with them."""

import math

from geofence_guard.world.site import Site

# An autopilot nudges home all the time while it is disarmed.
SMALLEST_RISE = 1.0
SMALLEST_MOVE = 5.0
SMALLEST_SHIFT = 1.0
"""Of the origin."""


class DatumWatch:
    def __init__(self) -> None:
        self._reported = Site()

    def observe(self, site: Site) -> str:
        """What has changed since the last report, if that is worth one."""
        before = self._reported
        change = _origin_change(before, site) or _home_change(before, site)
        if (
            change
            or before.home is None
            or [x is None for x in before] != [x is None for x in site]
        ):
            self._reported = site
        return change


def _origin_change(before: Site, site: Site) -> str:
    if before.origin is None or site.origin is None:
        return ""
    moved = math.hypot(*before.origin.to_site(*site.origin))
    return f"the site's origin, a datum, moved {moved:.1f} m" if moved > SMALLEST_SHIFT else ""


def _home_change(before: Site, site: Site) -> str:
    if before.home is None or site.home is None:
        return ""
    rise = site.home[2] - before.home[2]
    if before.amsl is not None and site.amsl is not None:
        rise += site.amsl - before.amsl
    if abs(rise) > SMALLEST_RISE:
        way = "up" if rise > 0 else "down"
        return f"home moved {abs(rise):.1f} m {way}, and with it the datum of heights above home"
    across = math.dist(site.home[:2], before.home[:2])
    return f"home moved {across:.1f} m" if across > SMALLEST_MOVE else ""
