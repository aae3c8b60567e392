"""The sim_vehicle node."""

from geofence_guard.nodes.shell import run
from geofence_guard.sim.vehicle import SimVehicle


def main() -> None:
    run(SimVehicle)


if __name__ == "__main__":
    main()
