"""The services that put the guard's fence on the autopilot, as a backstop."""

from collections.abc import Callable
from functools import partial

from geofence_guard.autopilot import services
from geofence_guard.autopilot.fence_items import fence_items
from geofence_guard.autopilot.items import Item
from geofence_guard.autopilot.settings import BridgeSettings
from geofence_guard.errors import InputError
from geofence_guard.guard.mavros_listener import MavrosListener
from geofence_guard.guard.mavros_port import MavrosPort, Reply
from geofence_guard.guard.mavros_transfers import Transfers
from geofence_guard.wiring.topic import Message
from geofence_guard.world.site import Site
from geofence_guard.world.zones import ZoneSet

Fitted = tuple[list[Item], tuple[str, ...]]


def _fit(zones: ZoneSet, site: Site, vertices: int) -> Fitted | InputError:
    from geofence_guard.world.fitting import for_autopilot  # Most flights never need it.

    try:
        fitted = for_autopilot(zones, site, vertices)
    except InputError as error:
        return error
    return fence_items(fitted), fitted.warnings


class FenceUpload:
    def __init__(
        self,
        bridge: MavrosListener,
        port: MavrosPort,
        transfers: Transfers,
        active: Callable[[], ZoneSet],
    ) -> None:
        self._bridge, self._port, self._transfers, self._active = bridge, port, transfers, active
        port.offer_slow("upload_fence", partial(self._begin, False))
        port.offer_slow("replace_fence", partial(self._begin, True))

    def _begin(self, overwrite: bool, _now: float, reply: Reply) -> None:
        zones, bridge = self._active(), self._bridge
        if not bridge.state.connected:
            reply(False, "the autopilot is not connected")
        elif not zones.zones or zones.zones == bridge.setup.fence.zones:
            reply(False, "the guard has no fence of its own: give it one with fence:=FILE")
        else:
            vertices = bridge.parameters[BridgeSettings].upload_vertices
            job = partial(_fit, zones, bridge.site, vertices)
            self._port.defer(job, partial(self._on_fitted, overwrite, reply))

    def _on_fitted(
        self, overwrite: bool, reply: Reply, _now: float, fitted: Fitted | InputError
    ) -> None:
        if isinstance(fitted, InputError):
            reply(False, str(fitted))
        elif overwrite:
            self._push(reply, fitted)
        else:
            self._transfers.queue(services.pull("geofence"), partial(self._on_seen, reply, fitted))

    def _on_seen(self, reply: Reply, fitted: Fitted, _now: float, response: Message | None) -> None:
        if not (response and response.success):
            reply(False, "could not read the autopilot's fence, so it was left alone; try again")
        elif response.wp_received:
            reply(False, "the autopilot has a fence already: call replace_fence to overwrite it")
        else:
            self._push(reply, fitted)

    def _push(self, reply: Reply, fitted: Fitted) -> None:
        call = services.push_fence(fitted[0])
        self._transfers.queue(call, partial(self._on_pushed, reply, fitted))

    def _on_pushed(
        self, reply: Reply, fitted: Fitted, now: float, response: Message | None
    ) -> None:
        if not (response and response.success):
            reply(False, "the autopilot did not take the fence; check the link and upload_vertices")
            return
        items, warnings = fitted
        text = f"uploaded {len(items)} fence items"
        self._bridge.announce(now, "fence_uploaded", text)
        untouched = "the autopilot's parameters are unchanged: set its fence's switch and heights"
        reply(True, "; ".join((text, *warnings, untouched)))
