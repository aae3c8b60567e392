"""Writes docs/reference.md from the code: `make docs`."""

from enum import Enum
from pathlib import Path

from geofence_guard.autopilot.mavros_topics import FORMS, READINESS
from geofence_guard.failsafe.settings import FailsafeSettings
from geofence_guard.guard.bendy_ruler import BendyRuler
from geofence_guard.guard.bounding_monitor import BoundingMonitor
from geofence_guard.guard.failsafe_supervisor import FailsafeSupervisor
from geofence_guard.guard.fence_checker import FenceChecker
from geofence_guard.guard.leak_debounce import LeakDebounce
from geofence_guard.guard.parameters import GROUPS, parameters
from geofence_guard.sim.cues import SIM_EVENT
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.world.settings import declarations

PAGE = Path(__file__).with_name("reference.md")
COMPONENTS = (FenceChecker, BoundingMonitor, BendyRuler, LeakDebounce, FailsafeSupervisor)
INTRODUCTION = """# Nodes, topics and parameters

`make docs` writes this page from the code. Names are relative to the guard's namespace.

## Nodes

Each runs with `ros2 run geofence_guard NAME` or `python -m geofence_guard.nodes.NAME`. All of them
also publish `events`, `health` and `/diagnostics`. `mavros_bridge` ([MAVROS](mavros.md)) or
`sim_vehicle` ([simulation](simulation.md)) supplies the vehicle's topics and takes `safe/*` and
`action`; `recorder` writes [bags](replay.md).
"""
TOPICS = """## Topics

A *stream* is published reliably and heard best-effort, so any publisher and any subscriber will do.
A *queue* is reliable. A *latched* topic is reliable and transient local. A `String` holds JSON,
except on a probe's `state`.
"""
PARAMETERS = """## Parameters

Every node takes every parameter, so one file serves them all, and an unknown name stops the node.
Your value wins over the autopilot's, which wins over the default. `ros2 param set` on any node is
checked, and then reaches all of them; `set_parameters_atomically` changes several or none.
Those marked * are read only at the start. The rows under `failsafe.` are in
[failsafes](failsafes.md).
"""


class Listing(Bus):
    def __init__(self):
        super().__init__()
        self.taken = {}

    def subscribe(self, topic, receive):
        self.taken[topic.name] = topic


def table(*rows):
    lines = [" | ".join(map(str, row)) for row in rows]
    return "".join(
        f"| {line} |\n" for line in [lines[0], " | ".join(["---"] * len(rows[0])), *lines[1:]]
    )


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def shown(value):
    if isinstance(value, tuple):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, Enum):
        return value.value
    return f"{value:g}" if isinstance(value, float) else str(value).lower() or '""'


def page():
    rows, known = [], {}
    for kind in COMPONENTS:
        bus = Listing()
        kind(bus, parameters())
        outputs = [topic.name for topic in kind.outputs]
        rows.append((f"`{kind.name}`", code(bus.taken), code(outputs), code(bus.services)))
        known |= bus.taken | {topic.name: topic for topic in kind.outputs}
    probe = (topics.leak_raw("<probe>"), topics.leak_state("<probe>"))
    known |= {each.name: each for each in (*FORMS, READINESS, SIM_EVENT, topics.EVENTS, *probe)}
    text = [INTRODUCTION, table(("node", "takes", "gives", "services"), *rows), TOPICS]
    rows = [
        (
            f"`{name}`",
            each.codec.message_type.replace("/msg", ""),
            each.delivery.name.lower(),
            each.doc,
        )
        for name, each in sorted(known.items())
    ]
    text += [table(("topic", "type", "delivery", "holds"), *rows), PARAMETERS]
    for group in GROUPS:
        rows = [
            (f"`{each.name}`{'*' * each.fixed}", f"`{shown(each.default)}`", each.doc)
            for each in declarations(group)
            if not (group is FailsafeSettings and each.name.startswith("failsafe."))
        ]
        title = group.__name__.removesuffix("Settings").replace("WayHome", "Way home")
        text += [f"### {title}\n", table(("name", "default", "meaning"), *rows)]
    return "\n".join(text)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
