"""The bridge's parameters."""

from dataclasses import dataclass

from geofence_guard.world.settings import setting


@dataclass(frozen=True)
class BridgeSettings:
    mavros: str = setting("/mavros", "The namespace of MAVROS.", fixed=True)
    autopilot_system: int = setting(
        1, "The autopilot's MAVLink system id: MAVROS's `tgt_system`.", 1, 255, fixed=True
    )
    position_rate: float = setting(10.0, "Positions a second to ask of the autopilot.", 2, 50)
    upload_vertices: int = setting(
        70, "The most vertices in a fence uploaded to the autopilot.", 3, 10_000
    )
    fence_pull_period: float = setting(
        5.0, "Seconds between looks for a new fence on the autopilot.", 1, 3600
    )
