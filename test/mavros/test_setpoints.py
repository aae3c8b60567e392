"""Setpoints on their way to the monitor, and from it to the autopilot."""

import math

import pytest

from geofence_guard.autopilot import mavros_topics as forms
from geofence_guard.autopilot.modes import PLANE, PX4
from geofence_guard.wiring import topics
from geofence_guard.world.setpoints import STOP, Frame, Setpoint
from geofence_guard.world.vectors import LEVEL
from test.mavros.peer import AMSL, GEOID, Peer, geo, xyz
from test.mavros.rig import connected, message

EAST = Setpoint(velocity=(10.0, 0.0, 0.0), yaw_rate=0.0)
VELOCITY_ONLY, POSITION_ONLY = 0b110111000111, 0b110111111000


@pytest.fixture(scope="module")
def north_of_home():
    peer = Peer()
    peer.position, peer.home = (0, 1000, 20), (0, 0, 3)
    return connected(peer)


@pytest.fixture
def read(north_of_home):
    def read(topic, **fields):
        north_of_home.heard[topics.CMD_OTHER].clear()
        north_of_home.publish(topic, message(topic.codec.message_type, **fields))
        north_of_home.advance(north_of_home.now)
        return next(iter(north_of_home.heard[topics.CMD_OTHER]), None)

    return read


def local(frame, mask, **vectors):
    fields = {name: xyz(each) for name, each in vectors.items()}
    return {"coordinate_frame": frame, "type_mask": mask, **fields}


def globally(frame, height, mask=POSITION_ONLY):
    return geo(50, 900, 0) | {"altitude": height, "coordinate_frame": frame, "type_mask": mask}


def test_a_raw_local_setpoint_is_east_north_up_whatever_its_frame_is_called(read):
    setpoint = read(forms.RAW_LOCAL, **local(1, VELOCITY_ONLY, velocity=(3, 0, 1)))
    assert setpoint == Setpoint(velocity=(3, 0, 1), frame=Frame.LOCAL)


def test_offsets_and_body_frames_keep_their_meaning(read):
    offset = read(forms.RAW_LOCAL, **local(7, POSITION_ONLY, position=(1, 2, 3)))
    assert offset.position == pytest.approx((1, 1005.3, 23))
    for frame in (8, 9):
        body = read(forms.RAW_LOCAL, **local(frame, POSITION_ONLY, position=(1, 2, 3)))
        assert body == Setpoint(position=(1, 2, 3), frame=Frame.BODY)


def test_a_setpoint_without_its_third_axis_keeps_the_height(read):
    assert read(forms.RAW_LOCAL, **local(1, 3559, velocity=(3, 1, 9))).velocity == (3, 1, 0)
    assert read(forms.RAW_LOCAL, **local(1, 3580, position=(3, 1, 9))).position == (3, 1, 20)
    assert read(forms.RAW_GLOBAL, **globally(6, 0.0, 3580)).position[2] == pytest.approx(20)


@pytest.mark.parametrize(
    ("topic", "fields"),
    [
        (forms.RAW_GLOBAL, globally(5, AMSL + 30)),
        (forms.RAW_GLOBAL, globally(6, 27.0)),
        (forms.GEO_POSE, {"pose": {"position": geo(50, 900, 30 - GEOID)}}),
        (forms.GEO_POSE_TO_LOCAL, {"pose": {"position": geo(50, 900, 30)}}),
    ],
)
def test_a_global_setpoint_is_placed_by_the_datum_that_mavros_would_use(read, topic, fields):
    setpoint = read(topic, **fields)
    assert setpoint.position == pytest.approx((50, 900, 30), abs=1e-3)
    assert setpoint.frame is Frame.SITE


@pytest.mark.parametrize(
    ("topic", "fields", "named"),
    [
        (forms.RAW_LOCAL, local(1, 0b110111100011), "some axes"),
        (forms.RAW_LOCAL, local(1, 0b111000111111), "force"),
        (forms.RAW_LOCAL, local(20, VELOCITY_ONLY), "frame 20"),
        (forms.RAW_GLOBAL, globally(11, 10.0), "terrain"),
        (forms.RAW_GLOBAL, globally(5, 10.0) | {"latitude": math.nan}, "not on the Earth"),
        (forms.RAW_ATTITUDE, {"type_mask": 128}, "body rates"),
        (forms.RAW_ATTITUDE, {"type_mask": 0, "body_rate": {"x": 1.0}}, "body rates"),
        (forms.RAW_ATTITUDE, {"type_mask": 64}, "no thrust"),
        (forms.BODY_RATES, {}, "body rates"),
    ],
)
def test_a_form_that_cannot_be_checked_is_named_and_not_guessed_at(read, topic, fields, named):
    setpoint = read(topic, **fields)
    assert named in setpoint.unchecked
    assert setpoint._replace(unchecked="") == Setpoint()


def test_a_height_above_sea_level_is_refused_while_sea_level_is_unknown():
    peer = Peer()
    peer.names_origin = False
    rig = connected(peer).run(10)
    rig.publish(forms.RAW_GLOBAL, message(forms.RAW_GLOBAL.codec.message_type, **globally(5, 600)))
    assert "sea level" in rig.run(0.1).last(topics.CMD_OTHER).unchecked


def test_an_attitude_needs_its_thrust(read):
    level = {"orientation": xyz(LEVEL)}
    expected = Setpoint(attitude=LEVEL, thrust=0.5)
    assert read(forms.RAW_ATTITUDE, type_mask=7, thrust=0.5, **level) == expected
    assert read(forms.ATTITUDE, pose=level) is None
    read(forms.THRUST, thrust=0.5)
    assert read(forms.ATTITUDE, pose=level) == expected


def forward(rig, setpoint, seconds=0.05):
    return rig.run(seconds, lambda: rig.publish(topics.safe_topic(setpoint), setpoint))


@pytest.mark.parametrize(
    "setpoint",
    [
        EAST,
        Setpoint(velocity=(1, 2, 3)),
        Setpoint(velocity=(1, 2, 3), acceleration=(0, 1, 0), yaw=1.0, frame=Frame.BODY),
        Setpoint(position=(1, 2, 3), yaw=0.5),
        Setpoint(position=(1, 2, 3), frame=Frame.BODY),
    ],
)
def test_what_is_sent_reads_back_as_it_was_with_the_same_fields_masked(read, setpoint):
    setpoint = setpoint._replace(
        frame=setpoint.frame if setpoint.frame is Frame.BODY else Frame.LOCAL
    )
    (sent,) = forward(connected(), setpoint).sent["local"]
    assert (
        read(forms.RAW_LOCAL, **{name: getattr(sent, name) for name in sent.__slots__}) == setpoint
    )


def test_a_site_position_is_sent_in_the_autopilots_own_frame(north_of_home):
    sent = forward(north_of_home, Setpoint(position=(0, 998, 20))).sent["local"][-1]
    assert sent.position.y == pytest.approx(1001.3, abs=0.01)


@pytest.mark.parametrize(("yaw_rate", "mask"), [(None, 7), (0.2, 0)])
def test_an_attitude_is_sent_with_all_body_rates_or_none(yaw_rate, mask):
    setpoint = Setpoint(attitude=LEVEL, thrust=0.5, yaw_rate=yaw_rate)
    (sent,) = forward(connected(), setpoint).sent["attitude"]
    assert (sent.type_mask, sent.thrust, sent.orientation.w) == (mask, 0.5, 1)


@pytest.mark.parametrize("setpoint", [EAST, Setpoint(position=(500, 0, 20))])
def test_a_stop_follows_within_0_3_s_of_the_last_setpoint_and_then_silence(setpoint):
    rig = forward(connected(), setpoint, 1)
    sent = rig.heard[rig.bridge.mavros.send_target]
    assert STOP not in sent
    assert rig.run(0.25).last(rig.bridge.mavros.send_target) == STOP
    rig.run(5)
    assert sent.count(STOP) == 10
    assert len(rig.said("setpoints_stopped")) == 1


def test_nothing_is_sent_when_nobody_commands():
    assert not connected().run(3).sent["local"]
    assert len(forward(connected(), STOP).run(2).sent["local"]) == 1


@pytest.mark.parametrize(
    "change", [{"landed_state": 1}, {"landed_state": 3}, {"landed_state": 4}, {"mode": "LOITER"}]
)
def test_no_stop_cuts_into_a_take_off_a_landing_or_a_pilots_mode(change):
    rig = connected()
    vars(rig.peer).update(change)
    assert STOP not in forward(rig, EAST, 0.5).run(2).heard[rig.bridge.mavros.send_target]
    assert not rig.modes_asked


def test_a_stop_that_fell_due_while_the_link_was_down_is_sent_when_it_returns():
    rig = connected()
    rig.peer.silent = True
    forward(rig, Setpoint(position=(500, 0, 20)), 1).run(3)
    rig.peer.silent = False
    assert rig.run(0.5).last(rig.bridge.mavros.send_target) == STOP


@pytest.mark.parametrize(
    ("peer", "mode", "passed"),
    [(Peer(), "LOITER", False), (Peer(PX4), "POSCTL", True), (Peer(PLANE, 1), "GUIDED", False)],
    ids=["ArduPilot under a pilot", "PX4 in every mode", "a fixed wing never"],
)
def test_setpoints_are_passed_on(peer, mode, passed):
    peer.mode = mode
    rig = forward(connected(peer), EAST, 0.5)
    assert bool(rig.sent["local"]) == passed
    assert not rig.modes_asked
