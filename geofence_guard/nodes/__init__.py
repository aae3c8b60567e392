"""One thin rclpy shell per node."""

import os

# Set before numpy loads. Its idle threads spin, and the arrays here are too small to gain by them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
