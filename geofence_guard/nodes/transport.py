"""Sets Fast DDS up so that no other process can hold a node up, and a restart is heard soon.

Its shared memory has a lock for each reader. If a reader dies or freezes while it holds that lock,
every `publish` to it blocks for one or two seconds. UDP has no such lock.
"""

import os
import re
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

PROFILES = Path(__file__).with_name("profiles")
RANGE, TRANSPORTS = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTDDS_BUILTIN_TRANSPORTS"


def transport_variables(*, shared_memory: bool = False) -> dict[str, str]:
    """What to add to the environment of a process before it makes its first node."""
    given = os.environ
    if not (library := _fast_dds()) or _has_own_profile(library):
        return {}
    profile = f"{library}_DEFAULT_PROFILES_FILE"
    announcing = {profile: str(PROFILES / "announcing.xml")}
    if shared_memory or given.get(TRANSPORTS) or given.get("ROS_LOCALHOST_ONLY") == "1":
        return announcing
    if given.get(RANGE) == "LOCALHOST" and not given.get("ROS_STATIC_PEERS"):
        # NONE keeps the node off the network, should the profile ever fail to load.
        localhost = str(PROFILES / "localhost_udp.xml")
        return {profile: localhost, RANGE: "SYSTEM_DEFAULT", TRANSPORTS: "NONE"}
    # A send that can block would let a listener on a failing radio link hold the node up.
    return announcing | {TRANSPORTS: "UDPv4?non_blocking=true&sockets_size=8MB"}


def _fast_dds() -> str:
    """FASTRTPS for version 2, FASTDDS for later ones, and nothing for another middleware."""
    get_rmw_implementation_identifier()  # Loads it.
    library = re.search(rb"/lib(fastrtps|fastdds)[.-]", Path("/proc/self/maps").read_bytes())
    return library[1].decode().upper() if library else ""


def _has_own_profile(library: str) -> bool:
    named = (os.environ.get(f"{each}_DEFAULT_PROFILES_FILE") for each in (library, "FASTRTPS"))
    in_folder = Path(f"DEFAULT_{library}_PROFILES.xml").exists()
    return in_folder or any(Path(name).parent != PROFILES for name in named if name)
