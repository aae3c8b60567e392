import yaml

from geofence_guard.sim.simulation import Simulation
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.topic import Delivery
from test.conftest import ROOT


def test_each_display_listens_to_a_topic_of_its_type_and_durability():
    bus, published = Bus(), {}
    bus.tap(lambda _now, topic, _value: published.update({f"/geofence_guard/{topic.name}": topic}))
    scenario = {
        "duration": 2,
        "fence": str(ROOT / "config/demo_site.yaml"),
        "obstacles": [{"circle": {"center": [50, 30], "radius": 3}}],
        "events": [{"goal": [80, 30, 20]}],
    }
    Simulation(scenario, bus).finish()
    view = yaml.safe_load((ROOT / "config/geofence_guard.rviz").read_text(encoding="utf-8"))
    _grid, *displays = view["Visualization Manager"]["Displays"]
    assert len(displays) == 5
    for display in displays:
        topic = published[display["Topic"]["Value"]]
        assert topic.codec.message_type.endswith("/" + display["Class"].split("/")[1])
        assert ("Durability Policy" in display["Topic"]) == (topic.delivery is Delivery.LATCHED)
