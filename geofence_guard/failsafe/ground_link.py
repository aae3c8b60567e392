"""Which heartbeats are the ground station's."""

from geofence_guard.failsafe.settings import FailsafeSettings
from geofence_guard.world.state import GROUND_STATION, Heartbeat

MISSION_PLANNER = 190
"""The component id of QGroundControl and Mission Planner."""
ONBOARD_COMPUTERS = range(191, 195)


class GroundLink:
    def __init__(self) -> None:
        self.last_beats: dict[Heartbeat, float] = {}

    def last_heard(self, settings: FailsafeSettings) -> float | None:
        """When the ground station last spoke, or None if it never has.

        Where several senders could be it, the quietest counts, so that none can hide another.
        """
        beats = {
            sender.component: heard
            for sender, heard in self.last_beats.items()
            if sender.system == settings.gcs_system and sender.type == GROUND_STATION
        }
        if settings.gcs_component or MISSION_PLANNER in beats:
            return beats.get(settings.gcs_component or MISSION_PLANNER)
        return min((beats[each] for each in beats if each not in ONBOARD_COMPUTERS), default=None)

    def others(self, since: float) -> str:
        """Names who has been beating lately, as a hint at a wrong id or a masking sender."""
        senders = [
            f"{sender.system}.{sender.component}"
            for sender, heard in self.last_beats.items()
            if heard > since
        ]
        return f" (hearing only {', '.join(senders)})" if senders else ""
