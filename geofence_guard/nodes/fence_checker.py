"""The fence_checker node."""

from geofence_guard.guard.fence_checker import FenceChecker
from geofence_guard.nodes.shell import run


def main() -> None:
    run(FenceChecker)


if __name__ == "__main__":
    main()
