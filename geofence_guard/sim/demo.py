"""The demo's script. It knows the guard only by its topics."""

from collections.abc import Callable, Iterator

from geofence_guard.report.flight import Flight
from geofence_guard.sim.cues import SIM_EVENT
from geofence_guard.sim.guidance import level
from geofence_guard.sim.staging import CLEARANCE, OBSTACLE_RADIUS, Stage
from geofence_guard.wiring import topics
from geofence_guard.wiring.component import Driver
from geofence_guard.world.events import Event
from geofence_guard.world.state import Motion

PROBE = "hull"
CARELESS_SPEED, PULSE, NEARLY_THERE = 15.0, 0.5, 6.0
PARAMETERS = {
    "clearance": CLEARANCE,
    "leak_probes": [PROBE],
    # A busy laptop may starve a node for longer than a companion computer ever should.
    "leak_silence": 5.0,
    "failsafe.node_loss.timeout": 5.0,
    "failsafe.position_loss.timeout": 5.0,
    "failsafe.commander_silent.timeout": 5.0,
}

HELD = "careless commands held at the fence"
REACHED = "a goal reached round an obstacle"
IGNORED = "a leak pulse ignored"
ANSWERED = "a lost link answered"
CAUGHT = "a real leak caught"


class Demo:
    """Call `tick` about twenty times a second, until it gives False."""

    def __init__(self, driver: Driver, stage: Stage, margin: float, now: float) -> None:
        self.flight = Flight(driver, now)
        self.flight.margin = margin
        self.shown = dict.fromkeys((HELD, REACHED, IGNORED, ANSWERED, CAUGHT), False)
        if stage.goal is None:
            del self.shown[REACHED]
            self.flight.notes.append("The fence is too small to fly round an obstacle in.")
        self._driver, self._stage, self._now = driver, stage, now
        self._place, self._pulsed = stage.start, False
        self._script = self._play()
        driver.subscribe(topics.ODOM, self._on_odom)
        driver.subscribe(topics.leak_raw(PROBE), self._on_probe)

    @property
    def passed(self) -> bool:
        return all(self.shown.values()) and self.flight.passed

    def tick(self, now: float) -> bool:
        self._now = now
        return next(self._script, False)

    def _on_odom(self, _now: float, motion: Motion) -> None:
        self._place = level(motion.position)
        self.flight.add(motion.stamp, motion.position, motion.velocity)

    def _on_probe(self, _now: float, wet: float) -> None:
        self._pulsed |= bool(wet)

    def _play(self) -> Iterator[bool]:
        yield from self._push_at_the_fence()
        if (goal := self._stage.goal) is not None:
            narration = "a goal behind an obstacle that only the lidar sees"
            self._cue(narration, goal=self._stage.point(goal))
            # The link takes longer to time out than the last few metres take to fly.
            yield from self._wait(18.0, lambda: abs(self._place - goal) < NEARLY_THERE)
        self._cue("the ground station goes silent", gcs_link=False, setpoints=False)
        yield from self._wait(2.0)
        self.shown[IGNORED] = self._pulsed and not self.flight.events_of("leak")
        self._cue(f"water reaches the {PROBE} probe, and stays", leak={PROBE: True})
        yield from self._wait(10.0, lambda: self._acted("leak"))
        self.shown[ANSWERED] = self._acted("gcs_loss")
        self.shown[CAUGHT] = self._acted("leak") and bool(self.flight.events_of("leak"))
        if self._stage.obstacle is not None:
            self.shown[REACHED] = self._went_round(self._stage.obstacle)
        yield from self._wait(0.3)

    def _push_at_the_fence(self) -> Iterator[bool]:
        stage, flight = self._stage, self.flight
        self._cue(f"commanding {CARELESS_SPEED:g} m/s straight at the fence")
        yield from self._push(5.0, lambda: abs(self._place - stage.start) > 0.3)
        self._cue(f"{PULSE:g} s of electrical noise on the {PROBE} probe", leak={PROBE: True})
        yield from self._push(PULSE)
        self._cue("", leak={PROBE: False})
        yield from self._push(10.0, lambda: abs(self._place - stage.edge) < flight.margin + 1.0)
        yield from self._push(1.0)
        gap = abs(self._place - stage.edge)
        self.shown[HELD] = bool(flight.events_of("intervention")) and gap < flight.margin + 3.0
        self._cue(f"still commanded outward, {gap:.1f} m from the fence")

    def _push(self, seconds: float, done: Callable[[], object] = bool) -> Iterator[bool]:
        """Aiming at one point of the edge keeps the vehicle from sliding off round a corner."""
        for busy in self._wait(seconds, done):
            ahead = self._stage.edge - self._place
            ahead *= CARELESS_SPEED / max(abs(ahead), 1e-9)
            self._cue("", velocity=[ahead.real, ahead.imag, 0.0])
            yield busy

    def _went_round(self, obstacle: complex) -> bool:
        closest = min(abs(complex(each.east, each.north) - obstacle) for each in self.flight.track)
        return bool(self.flight.events_of("goal_reached")) and closest > OBSTACLE_RADIUS

    def _acted(self, cause: str) -> bool:
        return any(taken.cause == cause for taken in self.flight.actions)

    def _wait(self, seconds: float, done: Callable[[], object] = bool) -> Iterator[bool]:
        deadline = self._now + seconds
        while self._now < deadline and not done():
            yield True

    def _cue(self, narration: str, **event: object) -> None:
        if narration:
            t = round(self._now - self.flight.start, 3)
            self.flight.events.append(Event(t, "demo", "demo", narration))
        if event:
            self._driver.publish(SIM_EVENT, event)
