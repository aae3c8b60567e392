"""fence_checker as a process, over real topics."""

import json

from geofence_guard.nodes.client import Client
from geofence_guard.nodes.processes import Processes
from geofence_guard.wiring import topics
from geofence_guard.wiring.fence_topics import FENCE, FENCE_DISTANCE
from geofence_guard.wiring.markers import FENCE_MARKERS
from geofence_guard.world.state import Motion
from test.world.fences import building, field


def test_it_draws_the_fence_and_keeps_the_old_one_through_a_bad_reload(tmp_path):
    path = tmp_path / "fence.yaml"
    path.write_text(json.dumps({"zones": [field(ceiling=100)]}))
    with Processes() as nodes, Client(nodes.domain) as client:
        nodes.start(["fence_checker"], {"fence": str(path)})
        fences, drawings, distances = map(client.collect, (FENCE, FENCE_MARKERS, FENCE_DISTANCE))

        def reports(distance):
            distances.clear()
            return client.wait_for(
                lambda: distance in distances,
                30,
                lambda: client.publish(topics.ODOM, Motion(client.now(), (300.0, 150.0, 5.0))),
            )

        assert reports(95)
        path.write_text(json.dumps({"zones": [field(polygon=[[0, 0], [9, 9], [9, 0], [0, 9]])]}))
        refusal = client.request("reload_fence")
        assert (refusal.success, "crosses edge 3" in refusal.message) == (False, True)
        assert reports(95)
        path.write_text(json.dumps({"zones": [field(), building()]}))
        assert client.request("reload_fence").success
        assert reports(-20)
        assert client.wait_for(
            lambda: drawings and len(drawings[-1]) == len(fences[-1].zones) == 2, 10
        )
