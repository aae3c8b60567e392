"""What the bridge needs of its driver, beyond what other components do."""

from collections.abc import Callable
from typing import Protocol

from geofence_guard.autopilot.services import Call
from geofence_guard.wiring.component import Driver
from geofence_guard.wiring.topic import Message

Answered = Callable[[float, Message | None], None]
Reply = Callable[[bool, str], None]


class MavrosPort(Driver, Protocol):
    def request(self, call: Call, answered: Answered) -> bool:
        """False if MAVROS does not offer it. Otherwise `answered` gets the response, or None."""

    def offer_slow(self, name: str, serve: Callable[[float, Reply], None]) -> None:
        """Offer a Trigger service that is answered later, by `reply(success, message)`."""

    def other_publishers(self, topic: str) -> list[str]:
        """The names of the other nodes that publish on a topic."""

    def topics_of_type(self, message_type: str) -> list[str]: ...

    def has_subscriber(self, topic: str) -> bool: ...
