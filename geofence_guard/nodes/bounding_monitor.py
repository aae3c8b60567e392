"""The bounding_monitor node."""

from geofence_guard.guard.bounding_monitor import BoundingMonitor
from geofence_guard.nodes.shell import run


def main() -> None:
    run(BoundingMonitor)


if __name__ == "__main__":
    main()
