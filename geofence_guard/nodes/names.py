"""What the launch file and the nodes must agree on. It imports nothing, to load at once."""

NAMESPACE = "geofence_guard"
GUARD = ("fence_checker", "bounding_monitor", "bendy_ruler", "leak_debounce", "failsafe_supervisor")
REFUSED = "cannot start:"
