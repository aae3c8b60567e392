"""Records everything that is published on a Bus."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from geofence_guard.errors import InputError
from geofence_guard.formats.bags.mcap_writer import BagWriter
from geofence_guard.formats.bags.message_types import define, new_message, pack
from geofence_guard.formats.files import draft_beside, naming
from geofence_guard.wiring.bag_topics import NAMESPACE, PARAMETERS
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.codecs import encoded, restamped
from geofence_guard.wiring.topic import Topic
from geofence_guard.world.settings import Parameters

FLUSH_BYTES = 2**20


@contextmanager
def recording(folder: Path, bus: Bus, parameters: Parameters) -> Iterator[None]:
    """Enter before anything is published. The bag appears whole, or not at all."""
    draft = draft_beside(folder)
    with naming(folder):
        if folder.exists() and any(folder.iterdir()):
            raise InputError("the folder is not empty; name a new one for the bag")
        bag = BagWriter(draft, NAMESPACE, define)
    epoch = (bus.utc() or bus.now) - bus.now

    def write(now: float, topic: Topic[Any], value: Any) -> None:
        message = encoded(topic.codec, restamped(value, epoch), epoch + now, new_message)
        bag.write(topic, epoch + now, pack(message))
        if bag.backlog > FLUSH_BYTES:
            with naming(folder):
                bag.flush()

    try:
        write(bus.now, PARAMETERS, parameters.chosen)
        bus.tap(write)
        yield
        with naming(folder):
            bag.close()
            draft.replace(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
