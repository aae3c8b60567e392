"""The failsafe_supervisor node."""

from geofence_guard.guard.failsafe_supervisor import FailsafeSupervisor
from geofence_guard.nodes.shell import run


def main() -> None:
    run(FailsafeSupervisor)


if __name__ == "__main__":
    main()
