"""Frames, datums and time, as MAVROS really gives them."""

import math

import pytest

from geofence_guard.autopilot.modes import SUB
from geofence_guard.guard.mavros_listener import MavrosListener
from geofence_guard.wiring import topics
from test.mavros.peer import AMSL, GEOID, ORIGIN, Peer, geo, item, xyz
from test.mavros.rig import Rig, connected


def flying(position, **attributes):
    peer = Peer()
    vars(peer).update(position=position, **attributes)
    return connected(peer)


def test_a_twist_in_the_body_frame_becomes_a_velocity_in_the_site_frame():
    rig = flying((0, 0, 20), velocity=(5.1, 0, 0))
    assert rig.last(topics.ODOM).velocity == pytest.approx((5.1, 0, 0), abs=1e-9)


def test_the_position_is_the_global_one_from_the_first_sample_on():
    rig = flying((30, 1000, 20))
    assert rig.heard[topics.ODOM]
    for motion in rig.heard[topics.ODOM]:
        assert motion.position == pytest.approx((30, 1000, 20), abs=0.01)
    assert rig.state.local_offset == pytest.approx((0, -3.3, 0), abs=0.01)
    assert motion.uncertainty == 0.5


def test_the_offset_keeps_up_with_a_fast_flight():
    rig = flying((0, 0, 20), velocity=(0, 30, 0))

    def move():
        rig.peer.position = (0, rig.peer.position[1] + 1.5, 20)

    motion = rig.run(20, move).last(topics.ODOM)
    assert motion.position[1] == pytest.approx(600 - 30 * (rig.now - motion.stamp), abs=0.1)


def test_one_wild_fix_does_not_move_the_position():
    rig = flying((10, 0, 20))
    rig.deliver("global_position/global", status={"status": 0}, **geo(90, 0, 20))
    assert max(each.position[0] for each in rig.run(1).heard[topics.ODOM]) < 10.01


def test_odometry_that_is_not_a_number_is_passed_on_as_such_and_spoils_nothing_later():
    rig = flying((10, 0, 20))
    rig.deliver("local_position/odom", pose={"pose": {"position": xyz([math.nan] * 3)}})
    rig.deliver("global_position/global", status={"status": 0}, **geo(10, 0, 20))
    rig.advance(rig.now)
    assert not rig.last(topics.ODOM).valid
    assert rig.run(0.2).last(topics.ODOM).position == pytest.approx((10, 0, 20), abs=0.01)


def test_moving_home_moves_neither_the_origin_nor_the_vehicle():
    rig = flying((10, 0, 20))
    rig.peer.home = (50, 30, 6)
    site = rig.run(1.1).last(topics.SITE)
    assert site.origin == pytest.approx(ORIGIN)
    assert site.home == pytest.approx((50, 30, 6), abs=1e-6)
    assert rig.last(topics.ODOM).position == pytest.approx((10, 0, 20), abs=0.01)


def test_sea_level_is_the_autopilots_own_and_not_the_ellipsoid():
    site = connected().last(topics.SITE)
    assert (site.amsl, site.geoid) == pytest.approx((AMSL, GEOID))


def bag_with_home():
    rig = Rig(component=MavrosListener)
    rig.deliver("global_position/gp_origin", position=geo(0, 0, 0))
    rig.deliver("home_position/home", geo=geo(5, 5, 2), position=xyz((5, 5, 2)))
    return rig.run(0.1)


@pytest.mark.parametrize(
    ("home", "amsl"),
    [
        (item(16, 5, 5, AMSL + 2, frame=0), AMSL),
        (item(16, 5, 5, 0, frame=0), None),
        (item(16, 900, 5, AMSL + 2, frame=0), None),
    ],
    ids=["the true home", "a height that a client made up", "a home from another flight"],
)
def test_without_raw_frames_sea_level_comes_from_the_missions_home_or_is_unknown(home, amsl):
    rig = bag_with_home()
    assert rig.last(topics.SITE).amsl is None
    rig.deliver("mission/waypoints", waypoints=[home])
    assert rig.run(0.1).last(topics.SITE).amsl == amsl


def test_a_mission_leaves_out_home_and_items_with_no_position():
    rig = bag_with_home()
    rtl = {"command": 20, "x_lat": 0.0, "y_long": 0.0}
    land_here = {"command": 21, "x_lat": 0.0, "y_long": 0.0}
    items = [item(16, 5, 5, AMSL + 2, frame=0), item(16, 100, 0, 30), item(16, 0, 9, 600, frame=0)]
    rig.deliver("mission/waypoints", waypoints=[*items, item(201, 7, 7), rtl, land_here])
    first, second = rig.run(0.1).last(topics.MISSION)
    assert (*first, *second) == pytest.approx((100, 0, 32, 0, 9, 16), abs=1e-3)


def test_a_mission_is_never_given_a_height_that_it_does_not_mean():
    rig = bag_with_home()
    items = [item(16, 5, 5, AMSL + 2, frame=0), item(16, 100, 0, 30), item(16, 90, 0, 0)]
    landing, over_terrain = item(21, 80, 0, 1), item(16, 70, 0, 30, frame=10)
    rig.deliver("mission/waypoints", waypoints=[*items, landing, over_terrain])
    heights = [up for _, _, up in rig.run(0.1).last(topics.MISSION)]
    assert heights == pytest.approx([32, 32, 32, math.nan], nan_ok=True)


def test_latitude_0_longitude_0_is_no_position():
    rig = flying((0, 0, 0), located=False, names_origin=False, armed=False).run(5)
    assert not rig.heard[topics.ODOM]
    assert not rig.heard[topics.SITE]
    assert rig.state.connected
    assert not rig.state.position_ok


def test_an_origin_that_is_never_named_is_worked_out():
    rig = flying((100, 0, 20), names_origin=False).run(10)
    origin, motion = rig.last(topics.SITE).origin, rig.last(topics.ODOM)
    assert origin.to_globe(*motion.position[:2]) == pytest.approx(ORIGIN.to_globe(100, 0), abs=1e-7)


def test_indoors_local_odometry_is_the_position_and_home_is_where_it_stood():
    rig = flying((2, 0, 0), gps=False, names_origin=False, armed=False)
    assert rig.state.position_ok
    assert rig.last(topics.ODOM).position == (2, 0, 0)
    assert rig.last(topics.SITE) == (None, None, None, (2, 0, 0))
    rig.peer.position = (5, 0, 1)
    rig.run(0.5).peer.armed = True
    rig.run(0.5).peer.position = (9, 0, 3)
    assert rig.run(1).last(topics.SITE).home == (5, 0, 1)


def test_lost_gps_is_a_lost_position_although_odometry_runs_on():
    rig = connected()
    rig.peer.gps = False
    assert not rig.run(0.2).state.position_ok
    assert rig.state.connected
    rig.peer.gps = True
    assert rig.run(0.2).state.position_ok


def test_lost_gps_is_no_loss_while_vision_or_a_dvl_is_healthy():
    rig = flying((0, 0, 20), other_sensors=1 << 7)
    rig.peer.gps = False
    assert rig.run(2).state.position_ok


def test_odometry_that_stops_by_itself_is_a_lost_position_and_not_a_lost_link():
    rig = connected()
    rig.heard.clear()
    rig.peer.located = False
    assert not rig.run(3).state.position_ok
    assert all(each.connected for each in rig.heard[topics.VEHICLE])


@pytest.mark.parametrize("error", [0.011, -30.0, 3600.0])
def test_a_stamp_from_the_future_or_from_another_clock_counts_as_now(error):
    rig = Rig()
    rig.stamp_error = error
    assert 0 <= rig.run(2).now - rig.last(topics.ODOM).stamp <= 0.1001


def test_a_sample_that_was_held_up_keeps_its_age():
    rig = connected()
    rig.peer.located = False
    rig.run(0.5).deliver("local_position/odom", 0.3, pose={"pose": {"orientation": {"w": 1.0}}})
    rig.advance(rig.now)
    assert rig.now - rig.last(topics.ODOM).stamp == pytest.approx(0.3, abs=0.07)


def test_a_sub_with_no_position_still_has_its_depth_and_its_rate_of_climb():
    peer = Peer(SUB, 12)
    vars(peer).update(position=(0, 0, -7), velocity=(0, 0, 2), located=False, names_origin=False)
    rig = connected(peer).run(1)
    motion = rig.last(topics.ODOM)
    assert (motion.position[2], motion.velocity[2], motion.uncertainty) == (-7, 2, math.inf)
    assert motion.valid
    assert rig.last(topics.SITE).home == (0, 0, 0)


def test_a_sub_that_dives_out_of_gps_keeps_one_stream_of_depth():
    peer = Peer(SUB, 12)
    peer.position, peer.home = (40, 0, -7), (0, 0, 0.5)
    rig = connected(peer)
    peer.gps = False
    rig.run(0.2).heard.clear()
    samples = rig.run(1).heard[topics.ODOM]
    assert len(samples) == 10
    assert not any(each.located for each in samples)
    assert samples[-1].position == pytest.approx((40, 0, -7), abs=0.01)


@pytest.mark.parametrize("with_velocity", [True, False])
def test_a_bag_with_only_poses_gives_a_velocity_too(with_velocity):
    rig = Rig(component=MavrosListener)
    rig.bridge.listen_to_pose()
    rig.peer.silent = True
    for east in (0.0, 0.5):
        if with_velocity:
            rig.deliver("local_position/velocity_local", twist={"linear": xyz((5, 0, 0))})
        pose = {"position": xyz((east, 0, 3)), "orientation": xyz(rig.peer.attitude)}
        rig.deliver("local_position/pose", pose=pose)
        rig.run(0.1)
    assert rig.last(topics.ODOM).velocity == pytest.approx((5, 0, 0))
    assert not rig.heard[topics.VEHICLE]
