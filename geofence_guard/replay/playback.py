"""Publishes a bag's messages on a Bus, at the times at which they were recorded."""

import heapq
from collections import defaultdict
from typing import Any

from geofence_guard.autopilot.stamps import Stamps
from geofence_guard.errors import InputError
from geofence_guard.formats.bags.message_types import UNREADABLE
from geofence_guard.formats.bags.reader import Bag
from geofence_guard.formats.files import expanded
from geofence_guard.formats.mapped import Progress
from geofence_guard.guard.mavros_listener import MavrosListener
from geofence_guard.guard.parameters import parameters
from geofence_guard.replay.routes import Routes
from geofence_guard.wiring.bag_topics import PARAMETERS
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.topic import Topic
from geofence_guard.world.settings import Parameters

LONGEST_SILENCE = 120.0
"""Seconds. A clock that is first set in flight leaves a gap of years, which is not played out."""
SAME_CLOCK = 1.0
FIRST_DATE = 1e9
"""A bag that starts before this Unix time is on a simulated clock, which tells no date."""
NOT_REPLAYED = ("fence", "keep_in", "keep_out", "leak_gpio", "bag")
"""The fence is in the bag itself, and the rest were for the recording computer."""
FILES = ("terrain", "vehicle_file", "obstacles", "landing_zones")


def sentences(notes: list[str]) -> list[str]:
    return [f"{note[0].upper()}{note[1:]}." for note in notes]


class Playback(Bus):
    """Times count from the bag's start."""

    def __init__(self, bag: Bag, routes: Routes) -> None:
        super().__init__(epoch=bag.start if bag.start > FIRST_DATE else None)
        self.bag, self.routes = bag, routes
        self.notes: list[str] = []
        self._stamps: dict[Topic[Any], Stamps] = defaultdict(Stamps)

    def recorded_parameters(self) -> dict[str, object]:
        """Those that the guard started with."""
        names = [name for name, topic in self.routes.topics.items() if topic is PARAMETERS]
        for t, name, message in self.bag.messages(names):
            if (values := self._decode(t, name, message)) is not None:
                return self.usable(values)
        return self.usable({})

    def usable(self, recorded: dict[str, Any]) -> dict[str, object]:
        """Without what this release or this computer cannot use, so that any bag still opens."""
        values, declared = {}, parameters().declared
        for name, value in recorded.items():
            if name in NOT_REPLAYED:
                continue
            try:
                declared[name].parse(value)
                if name in FILES and value and not expanded(value).exists():
                    raise InputError(f"{value} is not here")
            except (KeyError, InputError, OSError):
                self.note(f"the recorded parameter {name} = {value} cannot be used here")
            else:
                values[name] = value
        return values | self.routes.settings

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def listen(self, chosen: Parameters) -> MavrosListener | None:
        """For a bag of MAVROS's topics, add what turns them into the guard's."""
        if self.routes.mavros is None:
            return None
        listener = self.add(MavrosListener(self, chosen))
        if not self.routes.has(self.routes.mavros.odom):
            listener.listen_to_pose()
        return listener

    def play(self, progress: Progress) -> None:
        try:
            self._play(progress)
        except InputError:
            raise
        except (AttributeError, ArithmeticError, *UNREADABLE) as error:
            # Bags have no checksums, so a damaged message may unpack and still be nonsense.
            raise InputError(
                f"what it holds at {self.now:.1f} s is damaged, or of an unknown layout: {error!r}"
            ) from error
        self.notes[:0] = self.bag.warnings

    def _play(self, progress: Progress) -> None:
        routed = self.routes.topics
        wanted = [name for name, topic in routed.items() if self._receivers[topic.name]]
        for t, name, message in self.bag.messages(wanted, progress):
            if (value := self._decode(t, name, message)) is None:
                continue
            self._run_until(t)
            self.publish(routed[name], value)
            self._deliver()
        self._run_until(self.bag.duration)

    def _run_until(self, t: float) -> None:
        if t - self.now > LONGEST_SILENCE:
            self.note(f"nothing was recorded from {self.now:.1f} to {t:.1f} s")
            self.advance(self.now + LONGEST_SILENCE)
            self._ticks = [(t, order, component) for _, order, component in self._ticks]
            heapq.heapify(self._ticks)
        # What came at the instant of a tick came before it, as it does in a simulation.
        self.advance(t - 1e-7)
        self.now = t

    def _decode(self, t: float, name: str, message: Any) -> Any:
        topic = self.routes.topics[name]
        try:
            value = topic.codec.decode(message)
        except (*UNREADABLE, AttributeError, OverflowError, RecursionError):
            self.bag.skipped[name] += 1
            return None
        if "stamp" not in getattr(value, "_fields", ()):
            return value
        stamp = round(value.stamp - self.bag.start, 6)
        if abs(stamp - t) > SAME_CLOCK:
            stamp = self._stamps[topic].date(t, stamp)
        return value._replace(stamp=stamp)
