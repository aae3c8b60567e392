"""The fence_checker node."""

from geofence_guard.guard.deputy import FenceCheckerWithDeputy
from geofence_guard.nodes.shell import run


def main() -> None:
    run(FenceCheckerWithDeputy)


if __name__ == "__main__":
    main()
