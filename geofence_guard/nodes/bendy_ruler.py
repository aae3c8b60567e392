"""The bendy_ruler node."""

from rclpy.qos import QoSProfile, ReliabilityPolicy

from geofence_guard.guard.bendy_ruler import BendyRuler
from geofence_guard.nodes.shell import Shell, run
from geofence_guard.wiring.sensor_topics import POINTS


class PlannerShell(Shell):
    """Best effort loses most clouds of megabytes, so it is used only if their publisher insists."""

    takes_clouds = True
    _reliable = False

    def each_second(self, now: float) -> None:
        super().each_second(now)
        name = self.node.resolve_topic_name(POINTS.name)
        if senders := self.node.get_publishers_info_by_topic(name):
            policies = {each.qos_profile.reliability for each in senders}
            if (reliable := policies == {ReliabilityPolicy.RELIABLE}) != self._reliable:
                self._reliable = reliable
                self.rehear(POINTS, QoSProfile(depth=2) if reliable else self.hearing(POINTS))


def main() -> None:
    run(BendyRuler, PlannerShell)


if __name__ == "__main__":
    main()
