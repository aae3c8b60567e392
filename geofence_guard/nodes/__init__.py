"""One thin rclpy shell per node."""

from geofence_guard.threads import keep_numpy_to_one_thread

keep_numpy_to_one_thread()
