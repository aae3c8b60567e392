"""geofence-guard demo"""

import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import click

from geofence_guard.cli.fence_options import Fences, fence_options
from geofence_guard.cli.output import json_option, print_json, report_option, save_report
from geofence_guard.errors import InputError
from geofence_guard.formats.files import expanded
from geofence_guard.guard.parameters import parameters
from geofence_guard.nodes.names import GUARD
from geofence_guard.nodes.processes import Processes
from geofence_guard.report.flight_view import describe, event_line
from geofence_guard.sim.cues import SIM_EVENT
from geofence_guard.sim.demo import PARAMETERS, Demo
from geofence_guard.sim.scenario import Scenario, parse_scenario
from geofence_guard.sim.scene import Scene
from geofence_guard.sim.staging import Stage, set_stage
from geofence_guard.wiring import topics

NODES = (*GUARD, "sim_vehicle")
START_TIMEOUT = 60.0
BESIDE_THE_BUILDING = 330 + 160j


@click.command()
@fence_options
@json_option
@report_option
def demo(fences: Fences, as_json: bool, report: Path | None) -> None:
    """Fly the built-in vehicle under the live nodes, for about half a minute.

    The nodes run on loopback, in a ROS domain of their own. Give a fence to fly in yours.
    Exits with 0 only if the guard did all that the demo asks of it.
    """
    near = 0j
    if not fences.given:
        site = Path(str(files("geofence_guard.sim") / "demo_site.yaml"))
        fences, near = fences._replace(fence=(site,)), BESIDE_THE_BUILDING
    chosen = {
        name: [str(expanded(path).absolute()) for path in paths]
        for name in ("fence", "keep_in", "keep_out")
        if (paths := getattr(fences, name))
    } | {"margin": fences.margin, "union": fences.union, **PARAMETERS}
    fence = Scene(Scenario(parameters(chosen), fences.read(), 60.0, time.time())).fence()
    stage = set_stage(fence, fences.margin, near)
    if find_spec("rclpy") is None:
        raise InputError("the demo needs ROS 2; source its setup file, or run `make demo`")

    show = _fly(stage, chosen, fences.margin, lambda line: click.echo(line, err=as_json))
    show.flight.fence = fence
    missed = [claim for claim, shown in show.shown.items() if not shown]
    if report:
        outlines = [each.outline for each in parse_scenario(stage.scenario()).obstacles]
        drawn = describe(show.flight, "geofence-guard demo", outlines)
        outcome = f"not shown: {', '.join(missed)}" if missed else "the guard did all it was asked"
        seen = ", ".join(claim for claim, shown in show.shown.items() if shown)
        verdict, notes = f"{drawn.verdict}; {outcome}", [f"Shown: {seen}.", *drawn.notes]
        save_report(report, replace(drawn, verdict=verdict, passed=show.passed, notes=notes))
    if as_json:
        print_json({**show.flight.to_json(), "shown": show.shown})
    else:
        checks = {**show.shown, "no breach": show.flight.passed}
        lines = [f"{'ok    ' if shown else 'FAILED'}  {claim}" for claim, shown in checks.items()]
        click.echo("\n".join(["", *show.flight.notes, *lines]))
    sys.exit(0 if show.passed else 1)


def _fly(
    stage: Stage, chosen: dict[str, object], margin: float, say: Callable[[str], None]
) -> Demo:
    with Processes() as nodes:
        say(f"Starting {', '.join(NODES)} in ROS domain {nodes.domain}.")
        scenario = nodes.folder / "demo.json"
        scenario.write_text(json.dumps(stage.scenario()))
        nodes.start(NODES, chosen | {"scenario": str(scenario)})
        # These load while the nodes do.
        from geofence_guard.nodes.client import Client
        from geofence_guard.nodes.transport import transport_variables

        os.environ |= transport_variables(shared_memory=True)

        def watch() -> None:
            for name in nodes.ended():
                raise click.ClickException(f"{name} ended:\n{nodes.output(name)}")

        with Client(nodes.domain) as client:
            client.advertise(SIM_EVENT)
            show = Demo(client, stage, margin, client.now())
            health = client.collect(topics.HEALTH)

            def unready() -> list[str]:
                latest = {each.node: each for each in health}
                silent = [f"{name} is silent" for name in NODES if name not in latest]
                monitor = latest.get("bounding_monitor")
                return silent + ([monitor.message] if monitor and monitor.level else [])

            if not client.wait_for(lambda: not unready(), START_TIMEOUT, watch):
                raise click.ClickException(f"the nodes did not get ready: {'; '.join(unready())}")
            told, running = 0, True
            while running:
                running = show.tick(client.now())
                client.wait_for(bool, 0.05, watch)
                for event in show.flight.events[told:]:
                    say(event_line(event))
                    told += 1
    return show
