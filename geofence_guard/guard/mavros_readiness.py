"""Gathers what the readiness status is judged on, publishes it, and announces what is new."""

import math
from functools import partial

from geofence_guard.autopilot.mavros_topics import BYPASSES, READINESS
from geofence_guard.autopilot.readiness import Problem, Readiness, Setup, find_problems, judge
from geofence_guard.failsafe.settings import FailsafeSettings
from geofence_guard.guard.mavros_listener import MavrosListener
from geofence_guard.guard.mavros_port import MavrosPort
from geofence_guard.guard.mavros_transfers import Transfers
from geofence_guard.wiring import topics
from geofence_guard.world.events import Level
from geofence_guard.world.reports import FenceReport, LeakReport
from geofence_guard.world.state import Heartbeat

PERIOD = 0.5
MEMORY = 3.0
"""Seconds for which a node, a sender or the raw frames count as present after being heard."""
PERSISTENCE = 5.0
"""Seconds that a problem must last to be announced. Most of those at start-up soon pass."""
ANNOUNCED_ELSEWHERE = (
    *("action_failed", "fence_broken", "link_lost", "no_position"),
    *("leak", "probe_fault", "probe_noisy"),
)
NEEDED_NODES = ("fence_checker", "bounding_monitor", "failsafe_supervisor")


class ReadinessWatch:
    def __init__(self, bridge: MavrosListener, port: MavrosPort, transfers: Transfers) -> None:
        self._bridge, self._port, self._transfers = bridge, port, transfers
        self.readiness = judge([self._waiting(-math.inf)])
        self.frame_at = -math.inf
        self._due = -math.inf
        self._nodes = dict.fromkeys(NEEDED_NODES, -math.inf)
        self._senders: dict[Heartbeat, float] = {}
        self._fenced = False
        self._probes = LeakReport()
        self._since: dict[Problem, float] = {}
        port.subscribe(topics.HEARTBEAT, lambda now, sender: self._senders.update({sender: now}))
        port.subscribe(topics.FENCE_STATUS, self._on_fence_status)
        port.subscribe(topics.LEAK_STATUS, self._on_leak_status)
        port.subscribe(topics.MONITOR_STATUS, partial(self._on_sign_of, "bounding_monitor"))
        port.subscribe(topics.ORDER, partial(self._on_sign_of, "failsafe_supervisor"))

    def step(self, now: float, fenced: bool, order_failure: str) -> None:
        if now < self._due:
            return
        self._due = now + PERIOD
        if self._bridge.state.connected:
            problems = find_problems(self._setup(now, fenced, order_failure))
        else:
            problems = [self._waiting(now)]
        self.readiness = judge(problems)
        self._bridge.latch(READINESS, self.readiness)
        self._announce(now, self.readiness)

    def _waiting(self, now: float) -> Problem:
        mavros = self._bridge.mavros
        if self._bridge.status.link.alive(now):
            return Problem(Level.ERROR, "connecting", "waiting for the autopilot's streams")
        if self._bridge.status.heard:
            return Problem(Level.ERROR, "link_lost", "MAVROS or the autopilot has gone silent")
        if self._port.other_publishers(mavros.state.name):
            text = "MAVROS is running, but hears no autopilot: check its fcu_url"
            return Problem(Level.ERROR, "no_autopilot", text)
        # Another MAVROS may be another vehicle's, so it is only pointed out.
        elsewhere = set(self._port.topics_of_type(mavros.state.codec.message_type))
        cures = [
            f"mavros:={name.rpartition('/')[0]}" for name in sorted(elsewhere - {mavros.state.name})
        ]
        text = (
            f"waiting for MAVROS on {mavros.state.name}: start it, or launch with"
            f" {' or '.join([*cures, 'fcu_url:=URL'])};"
            " sim:=true flies the built-in vehicle instead"
        )
        return Problem(Level.ERROR, "no_mavros", text)

    def _setup(self, now: float, fenced: bool, order_failure: str) -> Setup:
        bridge, port, transfers = self._bridge, self._port, self._transfers
        self._senders = {each: at for each, at in self._senders.items() if now - at < MEMORY}
        setpoint_topics = (bridge.mavros.prefix + name for name in BYPASSES)
        bypassers = {node for name in setpoint_topics for node in port.other_publishers(name)}
        return Setup(
            table=bridge.status.table,
            identified=bridge.status.identified,
            values=bridge.setup.values if transfers.parameters_read else None,
            mavros=transfers.mavros_parameters,
            gcs_system=bridge.parameters[FailsafeSettings].gcs_system,
            senders=tuple(self._senders) if now - self.frame_at < MEMORY else None,
            position_ok=bridge.state.position_ok,
            fence_known=fenced,
            fence_problem=bridge.setup.problem or self._unplaced(now, fenced),
            silent_nodes=tuple(node for node, at in self._nodes.items() if now - at > MEMORY),
            bypassers=tuple(sorted(bypassers)),
            setpoints_heard=port.has_subscriber(bridge.mavros.send_target.name),
            order_failure=order_failure,
            probes=self._probes,
        )

    def _unplaced(self, now: float, fenced: bool) -> str:
        checked = now - self._nodes["fence_checker"] < MEMORY
        if fenced and checked and self._bridge.state.position_ok and not self._fenced:
            return "the fence cannot be checked: see fence_checker's diagnostics"
        return ""

    def _on_sign_of(self, node: str, now: float, _value: object) -> None:
        self._nodes[node] = now

    def _on_fence_status(self, now: float, report: FenceReport) -> None:
        self._nodes["fence_checker"], self._fenced = now, report.status != "unknown"

    def _on_leak_status(self, _now: float, report: LeakReport) -> None:
        self._probes = report

    def _announce(self, now: float, readiness: Readiness) -> None:
        self._since = {each: self._since.get(each, now) for each in readiness.problems}
        for problem, since in self._since.items():
            if now - since >= PERSISTENCE and problem.kind not in ANNOUNCED_ELSEWHERE:
                self._since[problem] = math.inf
                self._bridge.announce(now, problem.kind, problem.message, Level.WARN)
