"""The fault table: each fault on the live nodes, at full speed toward the fence."""

import click

from geofence_guard.nodes.names import GUARD
from test.nodes.faults import catalogue, inflict
from test.nodes.live import live


@click.command()
@click.argument("words", default="")
def main(words):
    """Inflict each fault whose name holds WORDS."""
    print(f"{'fault':<28}{'closest, m':>11}{'named after, s':>16}{'stall, s':>10}")
    for name, fault in catalogue().items():
        if words in name:
            closest, named_after, died, stall = inflict(name)
            named = f"{named_after:.2f}" if named_after else "NEVER" if fault.named else "harmless"
            print(f"{name:<28}{closest:>11.2f}{named:>16}{stall:>10.2f}", *died, flush=True)
    if words in "start order":
        names = [*GUARD, "sim_vehicle"]
        for first in range(len(names)):
            with live(names[first:] + names[:first], gap=0.7) as flight:
                flight.velocity = (8.0, 0.0, 0.0)
                flight.wait(9)
                print(f"{names[first] + ' first':<28}{flight.closest:>11.2f}{'harmless':>16}")


if __name__ == "__main__":
    main()
