"""A log's positions on the globe, and how they become its track."""

import math
from typing import Any

import numpy as np

from geofence_guard.formats.logs.model import FlightLog, Samples
from geofence_guard.formats.logs.timeline import Timeline
from geofence_guard.world.site import Floats, Origin, Site


class Fixes:
    def __init__(self) -> None:
        self.samples = Samples(5)
        """Latitude, longitude, height above home and height above sea level."""
        self.origin: Origin | None = None
        self._homes: list[tuple[float, Origin]] = []

    def set_origin(self, lat: float, lon: float) -> None:
        if self.origin is None and _on_globe(lat, lon):
            self.origin = Origin(lat, lon)

    def set_home(self, t: float, lat: float, lon: float) -> None:
        if _on_globe(lat, lon) and not (self._homes and self._homes[-1][1] == (lat, lon)):
            self._homes.append((t, Origin(lat, lon)))

    def place(self, log: FlightLog) -> None:
        """Give the log its site and track. Up counts from home, as the autopilot's fence does."""
        rows = self.samples.table()
        rows = rows[_on_globe(rows[:, 1], rows[:, 2]) & (np.abs(rows[:, 3]) < 1e5)]
        if not len(rows):
            return
        t, lat, lon, up, amsl = rows.T
        homes = self._homes
        if not homes:  # The autopilot takes its home where it arms.
            arming = [start for start, _, armed in log.armed.spans() if armed] or [-math.inf]
            firsts = np.searchsorted(t[:-1], arming)
            homes = [(t[row], Origin(float(lat[row]), float(lon[row]))) for row in firsts]
        origin = self.origin or homes[0][1]
        places = [(when, (*origin.to_site(*home), 0.0)) for when, home in homes]
        log.home = Timeline(places[0][1])
        for when, place in places:
            log.home.set(when, place)
        home_amsl = float(np.median(amsl - up))
        log.site = Site(
            origin, home_amsl if math.isfinite(home_amsl) else None, None, places[-1][1]
        )
        log.track = np.column_stack([t, *origin.to_site(lat, lon), up])


def _on_globe(lat: float | Floats, lon: float | Floats) -> Any:
    """An autopilot with no position yet logs latitude 0, longitude 0."""
    return (np.abs(lat) <= 90) & (np.abs(lon) <= 180) & (np.abs(lat) + np.abs(lon) > 0)
