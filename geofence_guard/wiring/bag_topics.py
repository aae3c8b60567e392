"""What the guard's own bags hold besides the nodes' topics."""

from typing import Any

from geofence_guard.wiring.topic import Delivery, Topic, record

NAMESPACE = "/geofence_guard"

PARAMETERS: Topic[dict[str, Any]] = Topic(
    "parameters", record(dict), Delivery.LATCHED, "In bags only: the parameters that were set."
)
