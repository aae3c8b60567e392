"""The scripted peer as a node in /drone/mavros, with the real one's QoS.

JSON on /script sets attributes of the peer. /heard tells of each call, setpoint and text.
"""

import json
import time

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from std_msgs.msg import String

from geofence_guard.nodes.driver import message_class, new_message
from test.mavros.peer import LATCHED, RELIABLE, SENSOR, SERVICES, TOPICS, Peer, fill

QOS = {
    SENSOR: qos_profile_sensor_data,
    LATCHED: QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL),
    RELIABLE: QoSProfile(depth=10),
}


class LivePeer:
    def __init__(self):
        self.peer = Peer()
        self.node = node = rclpy.create_node("peer", namespace="/drone/mavros")
        self.heard = node.create_publisher(String, "/heard", 200)
        self.publishers = {
            name: node.create_publisher(message_class(kind), name, QOS[qos])
            for name, (kind, qos) in TOPICS.items()
        }
        for name, kind in SERVICES.items():
            node.create_service(message_class(kind), name, self.server(name))
        self.listen("setpoint_raw/local", "PositionTarget", lambda each: each.velocity.x)
        self.listen("statustext/send", "StatusText", lambda each: each.text)
        node.create_subscription(String, "/script", self.follow, 10)
        node.create_timer(0.02, self.tick)

    def listen(self, name, kind, read):
        kind = message_class(f"mavros_msgs/msg/{kind}")
        self.node.create_subscription(kind, name, lambda it: self.tell(name, read(it)), QOS[SENSOR])

    def server(self, name):
        return lambda request, answer: fill(answer, self.peer.serve(name, request), new_message)

    def follow(self, script):
        vars(self.peer).update(json.loads(script.data))

    def tell(self, *what):
        self.heard.publish(String(data=json.dumps(what)))

    def tick(self):
        for name, fields in self.peer.messages(time.monotonic()):
            message = fill(self.publishers[name].msg_type(), fields, new_message)
            if hasattr(message, "header"):
                message.header.stamp = self.node.get_clock().now().to_msg()
            self.publishers[name].publish(message)
        while self.peer.calls:
            self.tell(*self.peer.calls.pop(0))


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(LivePeer().node)
