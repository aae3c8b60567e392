"""Finds the faults in what the supervisor has heard."""

import math
from collections.abc import Iterator

from geofence_guard.failsafe.ground_link import GroundLink
from geofence_guard.failsafe.position import PositionWatch
from geofence_guard.failsafe.settings import FailsafeSettings, Source
from geofence_guard.failsafe.situation import JOURNEYS, Fault, Situation, Trust, Ways
from geofence_guard.world.actions import Action
from geofence_guard.world.obstacles import SensorReport
from geofence_guard.world.reports import Commander, FenceReport, LeakReport, MonitorReport
from geofence_guard.world.state import (
    Battery,
    Control,
    Link,
    Motion,
    Phase,
    VehicleKind,
    VehicleState,
)
from geofence_guard.world.vectors import ZERO

Found = Iterator[tuple[str, Fault]]

NODES = ("fence_checker", "bounding_monitor", "bendy_ruler", "leak_debounce")
STREAMS_RESTART = 5.0
"""Seconds allowed for the position to come back after the autopilot link does."""
PATIENCE = 3.0
"""Seconds after arming until a source counts as never heard."""
LATE = 0.7
"""Seconds of silence after which a node is named, though it may only be short of CPU."""
SIGHT_LASTS = 15.0
"""Seconds for which a dead planner's last word on obstacles holds. By then a hold has landed."""
AT_REST = 0.4
AIRBORNE_ABOVE = 2.0


class Watch:
    """Whoever hears a report stores it in the attribute of that name."""

    def __init__(self, settings: FailsafeSettings) -> None:
        self.settings = settings
        self.vehicle = VehicleState(armed=False)
        self.fence = FenceReport("unknown")
        self.monitor = MonitorReport()
        self.leak = LeakReport()
        self.sensors = SensorReport()
        self.ways = Ways()
        self.home_up = 0.0
        self.ground_link = GroundLink()
        self.position = PositionWatch()
        self.heard: dict[str, float] = {}
        """When each source last spoke, since arming."""
        self.gcs_lost = False
        self._steered_by = Control.UNKNOWN
        """Who has the vehicle, or had it until the guard's own hold."""
        self._packs: dict[str, float] = {}
        self._armed_at = self._vehicle_heard = self._link_down_at = -math.inf
        self._passing_doubt = ""
        """Keeps a bad sample from going unreported because a good one came before the tick."""
        self._since: dict[str, float] = {}
        self._had_way_home = self._was_inside = self._saw_ground = False

    def hear_vehicle(self, now: float, vehicle: VehicleState) -> None:
        if not vehicle.connected:
            self._link_down_at = now
            vehicle = self.vehicle._replace(connected=False)
        if vehicle.armed and not self.vehicle.armed:
            self._armed_at = now
            if self.vehicle.connected and self._vehicle_heard > -math.inf:
                self.heard.clear()
                self.ground_link.last_beats.clear()
                self._had_way_home = self._was_inside = False
        self.vehicle, self._vehicle_heard = vehicle, now
        if vehicle.obeying is not Action.HOLD:
            self._steered_by = vehicle.control
        if vehicle.rc is Link.UP:
            self.heard["rc"] = now

    def hear_motion(self, now: float, motion: Motion) -> None:
        self.position.sample(now, motion, self.settings.failsafe.position_loss.timeout)
        self._passing_doubt = self.position.doubt or self._passing_doubt
        if self.vehicle.position_ok and not self.position.doubt:
            self.heard["position"] = now

    def hear_battery(self, now: float, battery: Battery) -> None:
        if not math.isnan(battery.level):
            self._packs[battery.pack], self.heard["battery"] = battery.level, now

    def recall(self, now: float, heard: tuple[str, ...], gcs_lost: bool) -> None:
        self.heard |= dict.fromkeys(heard, now)
        if gcs_lost:
            self.gcs_lost, self.heard["gcs"] = True, -math.inf

    @property
    def battery_level(self) -> float:
        return min(self._packs.values(), default=math.nan)

    def sees_return_blocked(self, now: float) -> bool:
        return self.sensors.block_return and now - self.heard.get("bendy_ruler", now) < SIGHT_LASTS

    def situation(self, now: float) -> Situation:
        vehicle, motion = self.vehicle, self.position.trusted
        faults = dict(self._companion_faults(now))
        silent = now - self._vehicle_heard > self.settings.failsafe.autopilot_loss.timeout
        if silent or not vehicle.connected:
            # Everything else comes through that link, so its silence tells nothing more.
            self._link_down_at = now
            faults["autopilot_loss"] = Fault("the bridge is silent" if silent else "no autopilot")
            return Situation(vehicle._replace(connected=False), faults, under_way=False)
        under_way = self._is_under_way()
        faults.update(self._link_faults(now))
        faults.update(self._battery_faults(now))
        trust = self._trust(now, faults)
        if trust is Trust.GOOD and under_way:
            faults.update(self._fence_faults(now))
            faults.update(self._way_home_faults())
        return Situation(
            vehicle,
            faults,
            under_way,
            trust,
            motion.position if motion else ZERO,
            motion is None or math.hypot(*motion.velocity) < AT_REST,
            self.ways,
            vehicle.kind is not VehicleKind.PLANE
            and all(self._node_alive(now, node) for node in ("bendy_ruler", "bounding_monitor")),
            attended=vehicle.rc is Link.UP or not self.gcs_lost,
            limited=self.monitor.limiting,
        )

    def _is_under_way(self) -> bool:
        vehicle, motion = self.vehicle, self.position.trusted
        if not vehicle.armed or vehicle.phase is Phase.GROUND:
            self._saw_ground = True
            return False
        if vehicle.phase is not Phase.UNKNOWN:
            return True
        return motion is not None and abs(motion.position[2] - self.home_up) > AIRBORNE_ABOVE

    def _never_heard(self, now: float, source: str, cause: str, hint: str = "") -> Found:
        patience = self.settings.link_timeout if source == "gcs" else PATIENCE
        if self.vehicle.armed and now - max(self._armed_at, self._link_down_at) >= patience:
            required = Source(source) in self.settings.required
            yield cause, Fault(f"{source} never heard{hint}", acts=required)

    def _lasted(self, now: float, cause: str, present: bool, timeout: float) -> bool:
        if not present:
            self._since.pop(cause, None)
            return False
        return now - self._since.setdefault(cause, now) >= timeout

    def _node_alive(self, now: float, node: str) -> bool:
        return now - self.heard.get(node, -math.inf) <= self.settings.failsafe.node_loss.timeout

    def _companion_faults(self, now: float) -> Found:
        found = [
            fault
            for node in NODES
            if node not in self.heard
            for fault in self._never_heard(now, node, "node_loss")
        ]
        if late := [node for node in NODES if now - self.heard.get(node, now) > LATE]:
            dead = not all(self._node_alive(now, node) for node in late)
            found.append(
                ("node_loss", Fault(f"{', '.join(late)} is silent", acts=dead, early=not dead))
            )
        # Of several faults with one cause the last stands, so those that act come last.
        yield from sorted(found, key=lambda each: each[1].acts)
        if leaking := self.leak.leaking:
            yield "leak", Fault(f"leak at {', '.join(leaking)}", places=leaking)
        if self.leak.silent:
            yield "probe_fault", Fault(f"no leak detection at {', '.join(self.leak.silent)}")

    def _link_faults(self, now: float) -> Found:
        settings, vehicle = self.settings, self.vehicle
        if (beat := self.ground_link.last_heard(settings)) is not None:
            self.heard["gcs"] = beat
        # A break in the autopilot link restarts the count, but does not end a loss.
        since = max(self.heard.get("gcs", now), -math.inf if self.gcs_lost else self._link_down_at)
        self.gcs_lost = now - since >= settings.link_timeout
        if "gcs" not in self.heard:
            yield from self._never_heard(now, "gcs", "gcs_loss", self.ground_link.others(now - 2))
        elif self.gcs_lost:
            piloted = self._steered_by is Control.PILOT and vehicle.rc is Link.UP
            text = f"ground link lost{self.ground_link.others(now - 2)}"
            yield "gcs_loss", Fault(text, acts=not piloted)

        rc_lost = vehicle.rc is not Link.UP
        if "rc" not in self.heard:
            if vehicle.kind is not VehicleKind.SUB or Source.RC in settings.required:
                yield from self._never_heard(now, "rc", "rc_loss")
        elif self._lasted(now, "rc_loss", rc_lost, settings.failsafe.rc_loss.timeout):
            yield "rc_loss", Fault("RC lost")

        # While the monitor holds the vehicle still, a pilot with RC needs no help.
        silent, row = self.monitor.commander_silent, settings.failsafe.commander_silent
        commanded = self._steered_by is Control.SETPOINTS
        if self._lasted(now, "commander_silent", silent and commanded, row.timeout):
            yield "commander_silent", Fault("setpoints stopped", acts=rc_lost)

    def _battery_faults(self, now: float) -> Found:
        level, policy = self.battery_level, self.settings.failsafe
        if "battery" not in self.heard:
            yield from self._never_heard(now, "battery", "battery_low")
        # BatteryState holds the level in single precision.
        if level <= policy.battery_low.level + 1e-6:
            yield "battery_low", Fault(f"battery low: {level:.0%}")
        if level <= policy.battery_critical.level + 1e-6:
            yield "battery_critical", Fault(f"battery critical: {level:.0%}")

    def _trust(self, now: float, faults: dict[str, Fault]) -> Trust:
        if "position" not in self.heard:
            faults.update(self._never_heard(now, "position", "position_loss"))
            return Trust.DOUBTFUL if now - self._armed_at < PATIENCE else Trust.NONE
        timeout, heard = self.settings.failsafe.position_loss.timeout, self.heard["position"]
        doubt, self._passing_doubt = self.position.doubt or self._passing_doubt, ""
        if not self.vehicle.position_ok:
            doubt = "the autopilot has no position"
        if now - max(heard, self._link_down_at + STREAMS_RESTART) >= timeout:
            faults["position_loss"] = Fault(doubt or "the position is silent")
            return Trust.NONE
        if doubt:
            faults["position_loss"] = Fault(doubt, acts=False, early=True)
        return Trust.DOUBTFUL if doubt or now - heard >= timeout else Trust.GOOD

    def _fence_faults(self, now: float) -> Found:
        fence, monitor = self.fence, self.monitor
        self._was_inside |= fence.status in ("ok", "margin")
        outside = fence.status == "breach" and monitor.enabled
        if self._lasted(now, "fence_breach", outside, self.settings.failsafe.fence_breach.timeout):
            # One that was never inside is on its way in, from the ground or under the planner.
            entering = self._saw_ground or monitor.commander is Commander.PLANNER
            yield "fence_breach", Fault(f"breach of {fence.zone}", self._was_inside or not entering)
        if monitor.predicted_breach and monitor.enabled and self._node_alive(now, NODES[1]):
            yield "predicted_breach", Fault(f"about to breach {monitor.predicted_breach}")

    def _way_home_faults(self) -> Found:
        ways, policy, vehicle = self.ways, self.settings.failsafe, self.vehicle
        self._had_way_home |= ways.known and ways.closing_in > 0
        if ways.closing_in <= policy.way_home.lead:
            yield "way_home", Fault(f"the way home is closing: {ways.why}", self._had_way_home)
        if policy.way_home.lead < ways.closing_in <= policy.way_home_warning.lead:
            yield "way_home_warning", Fault(f"the way home closes in {ways.closing_in:.0f} s")
        returning = vehicle.control is Control.RETURN or vehicle.obeying in JOURNEYS
        if returning and not ways.direct_open and (ways.detour or ways.divert):
            text = f"the straight return is blocked: {ways.why}"
            yield "return_blocked", Fault(text, acts=vehicle.kind is not VehicleKind.PLANE)
