"""The built-in vehicle on its topics, with no guard."""

import numpy as np
import pytest

from geofence_guard.guard.parameters import parameters
from geofence_guard.sim.cues import SIM_EVENT
from geofence_guard.sim.scenario import parse_scenario
from geofence_guard.sim.vehicle import SimVehicle
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.sensor_topics import SCAN
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.setpoints import Setpoint
from geofence_guard.world.state import Control, Link
from test.conftest import ROOT


class Rig:
    def __init__(self, *events, live=None, **keys):
        self.bus, self._log = Bus(), []
        self.bus.tap(lambda *message: self._log.append(message))
        scenario = None if live else parse_scenario({"duration": 99, "events": events, **keys})
        self.vehicle = self.bus.add(SimVehicle(self.bus, parameters(live), scenario))
        self.craft = self.vehicle.craft

    def run(self, seconds, topic=None, value=None):
        for _ in range(round(seconds * 20)):
            if topic:
                self.bus.publish(topic, value)
            self.bus.advance(round(self.bus.now + 0.05, 6))
        return self

    def sent(self, topic):
        return [value for _, each, value in self._log if each is topic]

    def times(self, topic):
        return [now for now, each, _ in self._log if each is topic]

    @property
    def state(self):
        return self.sent(topics.VEHICLE)[-1]


def test_setpoints_act_after_the_delay():
    rig = Rig(vehicle={"delay": 0.5}).run(0.5, topics.SAFE_VEL, Setpoint((5, 0, 0)))
    assert rig.craft.velocity[0] == 0
    assert rig.run(0.1).craft.velocity[0] > 0


def test_it_is_stopped_soon_after_safe_setpoints_cease():
    rig = Rig().run(15, topics.SAFE_VEL, Setpoint((10, 0, 0)))
    began = rig.craft.position[0]
    assert rig.run(8).craft.position[0] - began < 28
    assert [event.kind for event in rig.sent(topics.EVENTS)] == ["setpoints_stopped"]


def test_commands_are_streamed_until_a_goal_and_never_reach_the_vehicle_unguarded():
    rig = Rig({"t": 1, "velocity": [5, 0, 0]}, {"t": 3, "goal": [9, 9, 20]}).run(5)
    times = rig.times(topics.CMD_VEL)
    assert (times[0], len(times)) == (1, 40)
    assert rig.sent(topics.GOAL) == [(9, 9, 20)]
    assert rig.craft.position == pytest.approx((0, 0, 20))


@pytest.mark.parametrize(
    ("event", "topic"),
    [
        ({"velocity": [1, 0, 0], "yaw_rate": 10}, topics.CMD_VEL),
        ({"position": [1, 0, 0]}, topics.CMD_POSITION),
        ({"acceleration": [1, 0, 0]}, topics.CMD_ACCEL),
        ({"velocity": [1, 0, 0], "frame": "body"}, topics.CMD_OTHER),
        ({"velocity": [1, 0, 0], "position": [1, 0, 0]}, topics.CMD_OTHER),
        ({"attitude": [0, 10, 0]}, topics.CMD_OTHER),
    ],
)
def test_each_form_goes_to_its_own_topic(event, topic):
    rig = Rig(event).run(0.2)
    assert [each for each in topics.COMMANDS if rig.sent(each)] == [topic]


def test_an_order_is_carried_out_once_so_a_pilot_can_take_over():
    order = Order(1, Action.RETURN, "gcs_loss")
    rig = Rig({"t": 2, "pilot_mode": "loiter"}).run(1, topics.ORDER, order)
    assert (rig.state.mode, rig.state.obeying) == ("RTL", Action.RETURN)
    rig.run(2, topics.ORDER, order)
    assert (rig.state.control, rig.state.obeying) == (Control.PILOT, None)


def test_resume_gives_back_the_mode_that_a_hold_interrupted():
    rig = Rig({"pilot_mode": "LOITER"}).run(1, topics.ORDER, Order(1, Action.HOLD))
    assert rig.state.mode == "BRAKE"
    rig.run(1, topics.ORDER, Order(2, resume=True))
    assert (rig.state.mode, rig.state.obeying) == ("LOITER", None)


def test_an_order_with_a_route_means_the_setpoint_mode():
    order = Order(1, Action.RETURN, route=((0, 0, 20),))
    rig = Rig({"pilot_mode": "AUTO"}).run(1, topics.ORDER, order)
    assert (rig.state.mode, rig.state.obeying) == ("GUIDED", Action.RETURN)


def test_a_sub_that_holds_takes_no_setpoints():
    rig = Rig(vehicle={"type": "sub"}).run(1, topics.ORDER, Order(1, Action.HOLD))
    rig.run(3, topics.SAFE_VEL, Setpoint((1, 0, 0)))
    assert rig.craft.position == pytest.approx((0, 0, -5), abs=0.05)


def test_the_last_heartbeat_is_at_the_moment_the_link_is_cut():
    rig = Rig({"t": 2.5, "gcs_link": False, "rc_link": False}).run(6)
    assert rig.times(topics.HEARTBEAT) == [0, 1, 2, 2.5]
    assert rig.state.rc is Link.LOST


def test_the_sticks_show_on_the_first_rc_channels():
    rig = Rig({"rc_channels": [1500] * 4 + [1900]}, {"t": 1, "sticks": [1, -0.5, 0]}).run(1)
    assert rig.state.rc_channels == (2000, 1250, 1500, 1500, 1900)


def test_a_sub_has_three_probes_and_each_is_its_own():
    rig = Rig({"t": 1, "leak": {"bow": True, "mid": "silent"}}, vehicle={"type": "sub"}).run(2)
    assert rig.sent(topics.leak_raw("bow"))[-1]
    assert max(rig.times(topics.leak_raw("mid"))) == 1
    assert set(rig.sent(topics.leak_raw("stern"))) == {False}


def test_the_battery_drains_from_where_it_was_set():
    rig = Rig({"battery": 0.5}, vehicle={"endurance": 100}).run(10)
    assert rig.sent(topics.BATTERY)[-1].level == pytest.approx(0.4, abs=0.011)


def test_noise_has_its_stated_size_and_follows_the_seed():
    def positions(seed):
        odom = Rig(vehicle={"noise": 0.1, "seed": seed}).run(10).sent(topics.ODOM)
        return np.array([motion.position for motion in odom])

    assert positions(1).std(axis=0) == pytest.approx(0.1, rel=0.2)
    assert (positions(1) == positions(1)).all()
    assert (positions(1) != positions(2)).all()


def test_a_glitch_moves_one_sample():
    odom = Rig({"t": 1, "glitch": [80, 0, 0]}).run(2).sent(topics.ODOM)
    assert [motion.position[0] for motion in odom if motion.position[0]] == [80]


def test_each_scan_has_an_odometry_sample_with_its_stamp():
    rig = Rig(obstacles=[{"circle": {"center": [10, 0], "radius": 2}}]).run(2)
    stamps = {scan.stamp for scan in rig.sent(SCAN)}
    assert len(stamps) == 21
    assert stamps <= {motion.stamp for motion in rig.sent(topics.ODOM)}


def test_given_only_a_fence_it_hovers_inside_and_shares_its_origin():
    rig = Rig(live={"fence": str(ROOT / "config/demo_site.yaml")}).run(1)
    assert rig.vehicle.scene.fence().clearance(rig.craft.position).distance >= 20
    (site,) = rig.sent(topics.SITE)
    assert site.origin == (-35.363261, 149.16523)
    assert site.home == (*rig.craft.position[:2], 0)


def test_a_live_event_is_played_and_a_bad_one_is_named():
    rig = Rig(live={"vehicle": "sub"}).run(0.1, SIM_EVENT, {"leak": {"bow": True}})
    assert rig.sent(topics.leak_raw("bow"))[-1]
    first, event = rig.run(0.05, SIM_EVENT, {"batery": 0.1}).sent(topics.EVENTS)
    assert "did you mean 'battery'" in event.message
    assert "no real vehicle is guarded" in first.message


def test_late_ticks_lose_no_time():
    rig = Rig({"pilot_mode": "LOITER", "sticks": [0.4, 0, 0]})
    for now in np.arange(1.8e9, 1.8e9 + 10.01, 0.25).tolist():
        rig.vehicle.tick(now)
    steady = Rig({"pilot_mode": "LOITER", "sticks": [0.4, 0, 0]}).run(10)
    assert rig.craft.position == pytest.approx(steady.craft.position, abs=0.11)


def test_a_sub_told_to_hold_stops_and_blames_no_setpoints():
    rig = Rig(vehicle={"type": "sub"}).run(1, topics.SAFE_VEL, Setpoint((1, 0, 0)))
    rig.run(4, topics.ORDER, Order(1, Action.HOLD))
    assert rig.craft.velocity == pytest.approx((0, 0, 0), abs=0.1)
    assert not rig.sent(topics.EVENTS)
