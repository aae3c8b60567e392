"""Which fence is in force, and how far to keep from it."""

from dataclasses import dataclass

from geofence_guard.world.settings import setting


@dataclass(frozen=True)
class FenceSettings:
    fence: tuple[str, ...] = setting((), "Fence files. With none, the autopilot's fence is used.")
    keep_in: tuple[str, ...] = setting((), "Files whose zones are all inclusions.")
    keep_out: tuple[str, ...] = setting((), "Files whose zones are all exclusions.")
    union: bool = setting(False, "Being inside any one inclusion zone is enough.")
    margin: float = setting(2.0, "Metres to keep from any fence.", 0, 1000)
    terrain: str = setting("", "A terrain file or a folder of tiles.", fixed=True)
