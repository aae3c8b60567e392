"""The peer of each node: plain rclpy that takes the same messages, and relays any setpoint."""

import sys

import rclpy
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

TYPES = {"odom": Odometry, "scan": LaserScan, "vehicle": String}

if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node(f"bare_{sys.argv[1]}", namespace="bare")
    for topic in sys.argv[2:]:
        if topic in TYPES:
            node.create_subscription(TYPES[topic], topic, id, qos_profile_sensor_data)
        else:
            relay = node.create_publisher(TwistStamped, "safe/cmd_vel", 10)
            node.create_subscription(TwistStamped, topic, relay.publish, qos_profile_sensor_data)
    rclpy.spin(node)
