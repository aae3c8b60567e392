"""The bendy_ruler node."""

from geofence_guard.guard.bendy_ruler import BendyRuler
from geofence_guard.nodes.shell import run


def main() -> None:
    run(BendyRuler)


if __name__ == "__main__":
    main()
