"""What is missing or unsafe in the set-up, each with its cure."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from geofence_guard.autopilot import limits, own_fence
from geofence_guard.autopilot.limits import Values
from geofence_guard.autopilot.modes import Firmware, ModeTable
from geofence_guard.world.events import Level
from geofence_guard.world.reports import LeakReport
from geofence_guard.world.state import GROUND_STATION, Heartbeat, VehicleKind

FAILSAFES: Mapping[VehicleKind | Firmware, Mapping[str, tuple[str, ...]]] = {
    VehicleKind.COPTER: {
        "RC": ("FS_THR_ENABLE",),
        "ground link": ("FS_GCS_ENABLE",),
        "battery": limits.BATTERY_FAILSAFES,
    },
    VehicleKind.SUB: {
        "ground link": ("FS_GCS_ENABLE",),
        "battery": limits.BATTERY_FAILSAFES,
        "leak": ("FS_LEAK_ENABLE",),
    },
    VehicleKind.ROVER: {
        "RC": ("FS_THR_ENABLE",),
        "ground link": ("FS_GCS_ENABLE",),
        "battery": limits.BATTERY_FAILSAFES,
    },
    VehicleKind.PLANE: {
        "RC": ("THR_FAILSAFE",),
        "ground link": ("FS_GCS_ENABL",),
        "battery": limits.BATTERY_FAILSAFES,
    },
    Firmware.PX4: {
        "RC": ("NAV_RCL_ACT",),
        "ground link": ("NAV_DLL_ACT",),
        "battery": ("COM_LOW_BAT_ACT",),
    },
}
"""Each failsafe of the autopilot's is off when all of its parameters are 0."""
NAMES = frozenset(name for table in FAILSAFES.values() for each in table.values() for name in each)


class Problem(NamedTuple):
    level: Level
    """ERROR: the guard cannot protect the vehicle. WARN: it can, with less behind it."""
    kind: str
    message: str


class Readiness(NamedTuple):
    ready: bool = False
    """No problem is an ERROR."""
    problems: tuple[Problem, ...] = ()
    """The worst first."""


class Setup(NamedTuple):
    """All that is known about a connected autopilot and what is around it."""

    table: ModeTable
    identified: bool
    """Whether the autopilot's heartbeat says that `table` is the right one."""
    values: Values | None
    """None until the autopilot's parameters have been read."""
    mavros: Mapping[str, Any]
    """Those of MAVROS's own parameters that matter."""
    gcs_system: int
    senders: tuple[Heartbeat, ...] | None
    """Recent heartbeats, or None if no raw frame arrives at all."""
    position_ok: bool
    fence_known: bool
    fence_problem: str
    silent_nodes: tuple[str, ...]
    bypassers: tuple[str, ...]
    """Other nodes that publish setpoints straight to MAVROS."""
    setpoints_heard: bool
    order_failure: str
    probes: LeakReport


def judge(problems: list[Problem]) -> Readiness:
    worst_first = tuple(sorted(problems, key=lambda each: -each.level))
    return Readiness(all(each.level < Level.ERROR for each in problems), worst_first)


def find_problems(setup: Setup) -> list[Problem]:
    checks = (_of_the_guard, _of_the_probes, _of_the_links, _of_the_autopilot)
    return [problem for check in checks for problem in check(setup)]


def _of_the_guard(setup: Setup) -> Iterator[Problem]:
    if setup.order_failure:
        yield Problem(Level.ERROR, "action_failed", setup.order_failure)
    for node in setup.silent_nodes:
        yield Problem(Level.ERROR, "node_silent", f"{node} is not running")
    if setup.fence_problem:
        yield Problem(Level.ERROR, "fence_broken", setup.fence_problem)
    elif not setup.fence_known:
        text = "no fence: give fence:=FILE, or upload one to the autopilot"
        yield Problem(Level.ERROR, "no_fence", text)
    if not setup.position_ok and setup.table.kind is VehicleKind.SUB:
        yield Problem(Level.WARN, "no_position", "no position: only depth is fenced")
    elif not setup.position_ok:
        yield Problem(Level.ERROR, "no_position", "no position from the autopilot")
    if setup.table.kind is VehicleKind.PLANE:
        text = "a fixed wing cannot stop: supervising only, passing no setpoints"
        yield Problem(Level.WARN, "fixed_wing", text)
        return
    for node in setup.bypassers:
        text = f"{node} bypasses the monitor: it sends setpoints straight to MAVROS"
        yield Problem(Level.ERROR, "bypass", text)
    if not setup.setpoints_heard:
        yield Problem(Level.ERROR, "no_plugin", "MAVROS needs its setpoint_raw plugin")


def _of_the_probes(setup: Setup) -> Iterator[Problem]:
    for name in setup.probes.leaking:
        yield Problem(Level.ERROR, "leak", f"leak at probe {name}")
    for name in setup.probes.silent:
        yield Problem(Level.ERROR, "probe_fault", f"leak probe {name} is not working")
    for name in setup.probes.noisy:
        yield Problem(Level.WARN, "probe_noisy", f"leak probe {name} is noisy: check its wiring")


def _of_the_links(setup: Setup) -> Iterator[Problem]:
    posing = [
        f"sender {each.system}.{each.component}"
        for each in setup.senders or ()
        if each.system == setup.gcs_system and each.type != GROUND_STATION
    ]
    if setup.mavros.get("system_id") == setup.gcs_system:
        posing.append("MAVROS")
    for name in posing:
        text = f"{name} uses the ground station's id, which hides a lost link from the autopilot"
        yield Problem(Level.ERROR, "masked_link", text)
    if setup.senders is None:
        text = "no raw MAVLink, so no ground station can be heard: check autopilot_system"
        yield Problem(Level.ERROR, "no_frames", text)
    elif not setup.identified:
        text = "the guard does not know this vehicle's modes, and asks for them by name"
        yield Problem(Level.ERROR, "unknown_vehicle", text)
    if setup.mavros.get("thrust_scaling", 1.0) != 1.0:
        text = "set MAVROS's thrust_scaling to 1, or it drops or alters attitude setpoints"
        yield Problem(Level.WARN, "thrust_scaling", text)
    if setup.mavros.get("mav_frame", "LOCAL_NED") != "LOCAL_NED":
        text = "MAVROS's mav_frame is ignored: the guard takes cmd_vel as east, north, up"
        yield Problem(Level.ERROR, "body_frame", text)


def _of_the_autopilot(setup: Setup) -> Iterator[Problem]:
    table, values = setup.table, setup.values
    if values is None:
        yield Problem(Level.ERROR, "no_parameters", "the autopilot's limits have not been read")
        return
    if unread := limits.unread_limits(table, values):
        text = f"the autopilot does not give {', '.join(unread)}: set the guard's own"
        yield Problem(Level.WARN, "limits_unread", text)
    for cause, names in FAILSAFES[table.family].items():
        if all(values.get(name) == 0 for name in names):
            text = f"autopilot's {cause} failsafe is off ({names[0]})"
            yield Problem(Level.WARN, "failsafe_off", text)
    if not own_fence.is_enabled(values) and table.kind is not VehicleKind.SUB:
        yield Problem(Level.WARN, "no_backstop", "autopilot's own fence is off")
