"""The fault table: each fault on the live nodes, at full speed toward the fence."""

import click

from test.nodes.faults import catalogue, inflict


@click.command()
@click.argument("words", default="")
def main(words):
    """Inflict each fault whose name holds WORDS."""
    print(f"{'fault':<28}{'closest, m':>11}{'named after, s':>16}")
    for name, fault in catalogue().items():
        if words in name:
            closest, named_after, died = inflict(name)
            named = f"{named_after:.2f}" if named_after else "NEVER" if fault.named else "harmless"
            print(f"{name:<28}{closest:>11.2f}{named:>16}", *died, flush=True)


if __name__ == "__main__":
    main()
