"""Runs the guard's decisions over a bag."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from geofence_guard.errors import InputError
from geofence_guard.formats.bags.reader import open_bag
from geofence_guard.formats.fences import read_fences
from geofence_guard.formats.files import naming
from geofence_guard.formats.mapped import Progress, unwatched
from geofence_guard.guard.fence_checker import FenceChecker
from geofence_guard.guard.fence_feed import FenceFeed
from geofence_guard.guard.parameters import parameters as checked
from geofence_guard.guard.suite import start_guard
from geofence_guard.replay.playback import Playback, sentences
from geofence_guard.replay.routes import Routes, find_routes
from geofence_guard.report.flight import Flight
from geofence_guard.wiring import topics
from geofence_guard.wiring.bag_topics import PARAMETERS
from geofence_guard.wiring.fence_topics import AUTOPILOT_FENCE, FENCE
from geofence_guard.world.fence_settings import FenceSettings
from geofence_guard.world.settings import flatten
from geofence_guard.world.state import Motion
from geofence_guard.world.zones import ZoneSet

Paths = Path | str | Iterable[Path | str]


def replay(
    bag: Path | str,
    fence: Paths | ZoneSet = (),
    *,
    keep_in: Paths = (),
    keep_out: Paths = (),
    parameters: Mapping[str, object] | None = None,
    namespace: str | None = None,
    progress: Progress = unwatched,
) -> Flight:
    """Say what the guard would have done in a recorded flight. The vehicle does not obey it.

    The fence and the parameters are those in the bag, except where they are given here.
    Raises InputError for a bag that cannot be read or lacks a topic that is needed.
    """
    chosen = flatten(parameters or {})
    checked(chosen)
    if not isinstance(fence, ZoneSet):
        fence = read_fences(_paths(fence), _paths(keep_in), _paths(keep_out))
    with naming(Path(bag)), open_bag(Path(bag)) as opened:
        playback = Playback(opened, find_routes(opened.types, namespace))
        return _Replay(playback, fence if fence.zones else None, chosen).run(progress)


def _paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, Path | str) else list(map(Path, given))


class _Replay:
    def __init__(self, bus: Playback, zones: ZoneSet | None, chosen: dict[str, object]) -> None:
        if zones:
            chosen = chosen | {"fence": (), "keep_in": (), "keep_out": ()}
        if bus.routes.mavros or zones or chosen:
            # The vehicle was not obeying this guard, so its motion says nothing of its brakes.
            chosen = {"watch_braking": False} | chosen
        self._bus, self._chosen = bus, chosen
        self._recorded = bus.recorded_parameters()
        self._parameters = parameters = checked(self._recorded | chosen)
        self._flight = Flight(bus)
        _refuse_without_position(bus.routes)
        self._fence_recorded = bus.routes.has(FENCE)
        if self._fence_recorded:
            # With no fence of its own the fence checker takes the autopilot's, so pose as that.
            bus.routes.topics = {
                name: AUTOPILOT_FENCE if topic is FENCE else topic
                for name, topic in bus.routes.topics.items()
                if topic is not AUTOPILOT_FENCE
            }
        listener = bus.listen(parameters)
        guard = start_guard(bus, parameters, zones)
        self._checker = cast(FenceChecker, guard[FenceChecker.name])
        self._components = [*guard.values(), *filter(None, [listener])]
        self._feed = FenceFeed(bus, parameters)
        bus.subscribe(topics.ODOM, self._on_odom)
        bus.subscribe(PARAMETERS, self._on_parameters)

    def run(self, progress: Progress) -> Flight:
        bus, flight, feed = self._bus, self._flight, self._feed
        bus.play(progress)
        flight.fence, flight.margin = feed.at(bus.now), self._parameters[FenceSettings].margin
        if feed.zones and feed.zones.zones and flight.fence is None:
            raise InputError(self._why_no_fence())
        if self._fence_recorded:
            flight.events = [
                event._replace(message=event.message.removesuffix(" from the autopilot"))
                for event in flight.events
            ]
        unfenced = [] if flight.fence else ["the bag holds no fence and none was given"]
        flight.notes += sentences([*bus.notes, *unfenced, *_unchecked(bus.routes)])
        return flight

    def _why_no_fence(self) -> str:
        if self._feed.site.origin:
            return self._feed.problem
        routes = self._bus.routes
        needed = routes.mavros.fix.name if routes.mavros else f"{routes.namespace}/site"
        return f"the fence is geographic, and the bag lacks {needed}; give a fence in metres"

    def _on_odom(self, now: float, motion: Motion) -> None:
        self._flight.add(now, motion.position, motion.velocity, self._checker.in_force(now))

    def _on_parameters(self, _now: float, recorded: dict[str, Any]) -> None:
        if (values := self._bus.usable(recorded)) != self._recorded:
            self._recorded = values
            for component in self._components:
                component.configure(component.parameters.changed(values | self._chosen))


def _refuse_without_position(routes: Routes) -> None:
    mavros = routes.mavros
    if mavros and not routes.has(mavros.odom, mavros.pose):
        raise InputError(
            f"it lacks a position: record {mavros.odom.name}, or else {mavros.pose.name}"
        )


def _unchecked(routes: Routes) -> Iterator[str]:
    mavros = routes.mavros
    state, link, battery = (
        (mavros.state, mavros.frames, mavros.battery)
        if mavros
        else (topics.VEHICLE, topics.HEARTBEAT, topics.BATTERY)
    )
    for topic, lost in ((state, "no failsafe"), (link, "no link loss"), (battery, "no battery")):
        if not routes.has(topic):
            name = topic.name if mavros else f"{routes.namespace}/{topic.name}"
            yield f"the bag lacks {name}, so {lost} was judged"
