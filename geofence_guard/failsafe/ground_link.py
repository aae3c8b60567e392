"""Which heartbeats are the ground station's."""

from collections.abc import Iterable

from geofence_guard.failsafe.settings import FailsafeSettings
from geofence_guard.world.state import GROUND_STATION, Heartbeat

MISSION_PLANNER = 190
"""The component id of QGroundControl and Mission Planner."""
ONBOARD_COMPUTERS = range(191, 195)


def ground_stations(senders: Iterable[Heartbeat], settings: FailsafeSettings) -> list[Heartbeat]:
    """Those of the senders that count as the ground station."""
    posing = [s for s in senders if (s.system, s.type) == (settings.gcs_system, GROUND_STATION)]
    named = [s for s in posing if s.component == (settings.gcs_component or MISSION_PLANNER)]
    if named or settings.gcs_component:
        return named
    return [each for each in posing if each.component not in ONBOARD_COMPUTERS]


class GroundLink:
    def __init__(self) -> None:
        self.last_beats: dict[Heartbeat, float] = {}

    def last_heard(self, settings: FailsafeSettings) -> float | None:
        """When the ground station last spoke, or None if it never has.

        Where several senders could be it, the quietest counts, so that none can hide another.
        """
        stations = ground_stations(self.last_beats, settings)
        return min((self.last_beats[each] for each in stations), default=None)

    def others(self, since: float) -> str:
        """Names who has been beating lately, as a hint at a wrong id or a masking sender."""
        senders = [
            f"{sender.system}.{sender.component}"
            for sender, heard in self.last_beats.items()
            if heard > since
        ]
        return f" (hearing only {', '.join(senders)})" if senders else ""
