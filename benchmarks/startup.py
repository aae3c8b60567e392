"""From the start of the five nodes until a stack has heard them all, and had a safe setpoint."""

import os
import time
from multiprocessing import get_context

import click
import numpy as np

from benchmarks.nodes import Stack, write_fence
from geofence_guard.nodes.client import Client
from geofence_guard.nodes.names import GUARD
from geofence_guard.nodes.processes import Processes
from geofence_guard.nodes.transport import transport_variables
from geofence_guard.wiring import topics


def seconds_to_ready(announcing):
    if announcing:
        os.environ |= transport_variables(shared_memory=True)
    with Processes() as nodes, Client(nodes.domain) as client:
        fence = nodes.folder / "fence.json"
        write_fence(fence, 200)
        stack, heard, began = Stack(client), client.collect(topics.HEALTH), time.monotonic()
        nodes.start(GUARD, {"fence": str(fence)})
        while len({each.node for each in heard}) < len(GUARD) or not stack.delays:
            stack.step()
        return time.monotonic() - began


@click.command()
@click.option("--starts", default=10, show_default=True)
def main(starts):
    print(f"{'seconds to ready (target 3)':<40}{'least':>8}{'median':>8}{'most':>8}{'met':>8}")
    for label, announcing in (("with announcing.xml", True), ("with Fast DDS's defaults", False)):
        # A process reads its profile only once.
        with get_context("spawn").Pool(1) as pool:
            times = np.array(pool.map(seconds_to_ready, [announcing] * starts))
        figures = "".join(f"{each:>8.2f}" for each in np.percentile(times, [0, 50, 100]))
        print(f"{'a stack ' + label:<40}{figures}{(times <= 3).mean():>8.0%}")


if __name__ == "__main__":
    main()
