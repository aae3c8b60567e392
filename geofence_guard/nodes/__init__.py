"""One thin rclpy shell per node."""
