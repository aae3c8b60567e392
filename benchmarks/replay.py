"""How many times faster than real time `replay` runs, with the whole guard."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.simulate import fence, flights
from geofence_guard.formats.bags.reader import open_bag
from geofence_guard.formats.bags.writer import recording
from geofence_guard.replay import replay
from geofence_guard.sim.scenario import parse_scenario
from geofence_guard.sim.simulation import Simulation
from geofence_guard.wiring.bus import Bus

FLIGHTS = ("hover", "velocities", "pressed on the fence", "goals", "goals, lidar, 20 posts")


def pace(bag: Path) -> float:
    began = time.process_time()
    replay(bag)
    took = time.process_time() - began
    with open_bag(bag) as opened:
        return opened.duration / took


@click.command()
@click.option("--duration", default=120, show_default=True, help="Seconds of each flight.")
@click.option("--bag", "bags", type=Path, multiple=True, help="Time this bag instead.")
def main(duration: int, bags: tuple[Path, ...]) -> None:
    for bag in bags:
        print(f"{bag.name:<26}{100:>8}{pace(bag):>14.0f}")
    sizes = (30, 3000)
    if not bags:
        print(f"{'times real time':<26}{'target':>8}" + "".join(f"{n:>8} edges" for n in sizes))
    for name in () if bags else FLIGHTS:
        keys = flights(duration)[name] | {"duration": duration, "vehicle": {"start": [0, 0, 20]}}
        row = f"{name:<26}{25 if 'obstacles' in keys else 100:>8}"
        for edges in sizes:
            scenario, bus = parse_scenario(keys | {"fence": fence(edges)}), Bus()
            with TemporaryDirectory() as folder:
                with recording(Path(folder, "bag"), bus, scenario.parameters):
                    Simulation(scenario, bus).finish()
                row += f"{pace(Path(folder, 'bag')):>14.0f}"
        print(row)


if __name__ == "__main__":
    main()
