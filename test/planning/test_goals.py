"""Who may give the planner a goal, and who takes it away."""

import math

import numpy as np
import pytest

from geofence_guard.errors import InputError
from geofence_guard.formats.fences import parse_fence
from geofence_guard.wiring import topics
from geofence_guard.wiring.bus import Bus
from geofence_guard.wiring.fence_topics import FENCE
from geofence_guard.wiring.probe_topic import PROBES
from geofence_guard.wiring.sensor_topics import SCAN
from geofence_guard.world.actions import Action, Order
from geofence_guard.world.reports import Commander, MonitorReport
from geofence_guard.world.setpoints import STOP
from geofence_guard.world.state import Control, Phase, VehicleKind, VehicleState
from test.planning.bench import Bench, scan

EAST, NORTH = (100.0, 0.0, 20.0), (0.0, 100.0, 20.0)
LOITER = VehicleState(mode="LOITER", control=Control.PILOT)


@pytest.fixture
def bench():
    bench = Bench()
    bench.send(topics.GOAL, EAST)
    return bench


def is_flying(bench):
    before = len(bench.heard.get(topics.PLANNED, []))
    bench.wait(0.3)
    return len(bench.heard.get(topics.PLANNED, [])) > before


def test_without_a_goal_it_sends_nothing_but_its_health():
    bench = Bench()
    bench.wait(2)
    assert set(bench.heard) == {topics.ODOM, topics.MISSION, topics.HEALTH}


def test_it_shows_its_path_and_its_probes(bench):
    assert bench.heard[topics.PATH][-1] == ((0, 0, 20), EAST)
    assert bench.heard[PROBES][-1].clear == (True,)


def test_a_new_goal_replaces_the_old(bench):
    bench.send(topics.GOAL, NORTH)
    assert bench.command.velocity == pytest.approx((0, 5, 0))


def test_cancelling_stops_the_vehicle_and_clears_the_path(bench):
    assert bench.bus.services["cancel"](bench.bus.now) == "cancelled"
    assert not is_flying(bench)
    assert (bench.command, bench.heard[topics.PATH][-1]) == (STOP, ())


def test_a_stack_s_setpoints_take_over(bench):
    bench.send(topics.MONITOR_STATUS, MonitorReport(Commander.PLANNER))
    bench.send(topics.MONITOR_STATUS, MonitorReport(Commander.STACK))
    assert not is_flying(bench)
    assert bench.said("goal_cancelled")


def test_a_stack_that_was_streaming_has_a_moment_to_fall_quiet(bench):
    bench.send(topics.MONITOR_STATUS, MonitorReport(Commander.STACK))
    assert is_flying(bench)
    bench.send(topics.MONITOR_STATUS, MonitorReport(Commander.STACK), 10)
    assert not is_flying(bench)


@pytest.mark.parametrize("state", [LOITER, VehicleState(armed=False)])
def test_a_goal_does_not_come_back_after_the_pilot_has_taken_over(bench, state):
    bench.send(topics.VEHICLE, state)
    bench.send(topics.VEHICLE, VehicleState())
    assert not is_flying(bench)


@pytest.mark.parametrize(("seconds", "flies"), [(5, True), (25, False)])
def test_a_goal_waits_only_a_while_for_a_mode_that_takes_setpoints(seconds, flies):
    bench = Bench()
    bench.send(topics.VEHICLE, LOITER)
    bench.send(topics.GOAL, EAST)
    bench.wait(seconds)
    bench.send(topics.VEHICLE, VehicleState())
    assert is_flying(bench) == flies
    assert flies or "LOITER" in bench.said("goal_unreachable")[0]


def test_a_failsafe_cancels_the_goal_and_refuses_others_while_it_stands(bench):
    bench.send(topics.ORDER, Order(1, Action.HOLD, "fence"))
    bench.send(topics.GOAL, NORTH)
    assert not is_flying(bench)
    assert "hold for fence" in bench.said("goal_refused")[0]
    bench.send(topics.ORDER, Order(2))
    bench.send(topics.GOAL, NORTH)
    assert is_flying(bench)


def test_an_ordered_route_is_flown_as_given_and_begun_only_once(bench):
    route = ((0.0, 0.0, 40.0), (0.0, 50.0, 40.0))
    bench.heard[topics.PATH].clear()
    bench.send(topics.ORDER, Order(1, Action.RETURN, "gcs_loss", route), 5)
    (path,) = filter(None, bench.heard[topics.PATH])
    assert tuple(dict.fromkeys(path))[1:] == route
    assert bench.command.velocity == pytest.approx((0, 0, 2.5))
    with pytest.raises(InputError, match="in force"):
        bench.bus.services["cancel"](bench.bus.now)
    bench.send(topics.ORDER, Order(2))
    assert not is_flying(bench)


def test_the_autopilot_s_mission_is_flown_on_request():
    bench = Bench()
    with pytest.raises(InputError, match="no mission"):
        bench.bus.services["fly_mission"](bench.bus.now)
    bench.send(topics.MISSION, (NORTH, (*EAST[:2], math.nan)))
    with pytest.raises(InputError, match="above terrain"):
        bench.bus.services["fly_mission"](bench.bus.now)
    bench.send(topics.MISSION, (NORTH, EAST))
    assert bench.bus.services["fly_mission"](bench.bus.now) == "flying 2 waypoints"
    bench.wait(0.1)
    assert bench.command.velocity == pytest.approx((0, 5, 0))


@pytest.mark.parametrize("east", [math.nan, math.inf, 1e12])
def test_a_senseless_goal_is_refused_and_the_old_one_stands(bench, east):
    bench.send(topics.GOAL, (east, 0.0, 20.0))
    assert bench.said("goal_refused")
    assert bench.command.velocity == pytest.approx((5, 0, 0))


def test_a_fixed_wing_is_refused():
    bench = Bench()
    bench.send(topics.VEHICLE, VehicleState(kind=VehicleKind.PLANE))
    bench.send(topics.GOAL, EAST)
    assert not is_flying(bench)


def test_a_goal_clicked_in_rviz_keeps_the_height(bench):
    bench.send(topics.GOAL, (30.0, 0.0, 0.0))
    assert bench.heard[topics.PATH][-1][-1] == (30, 0, 20)


def test_stale_odometry_stops_the_vehicle(bench):
    bench.bus.advance(bench.bus.now + 1)
    assert bench.command == STOP
    assert "odometry" in bench.planner.health(bench.bus.now).message


def test_on_the_ground_it_only_climbs():
    bench = Bench()
    bench.put((0, 0, 0))
    bench.send(topics.VEHICLE, VehicleState(phase=Phase.GROUND))
    bench.send(topics.GOAL, EAST)
    assert bench.command.velocity[:2] == (0, 0)
    assert bench.command.velocity[2] > 0.5


def test_a_vehicle_that_does_not_move_is_reported(bench):
    bench.wait(21)
    assert "no headway" in bench.said("goal_unreachable")[0]
    assert not is_flying(bench)


def test_a_changed_speed_applies_in_flight(bench):
    bench.planner.configure(bench.planner.parameters.changed({"max_speed": 2}))
    bench.wait(0.2)
    assert bench.command.velocity == pytest.approx((2, 0, 0))


class SlowBus(Bus):
    """No search ever ends."""

    def defer(self, job, done):
        pass


def test_while_a_search_is_slow_the_probes_find_the_way():
    bench = Bench(SlowBus(now=100.0), clearance=2)
    bench.send(topics.GOAL, EAST)
    bench.send(SCAN, scan({n: 12 / math.cos(math.radians(n)) for n in range(-40, 10)}), 10)
    east, north, _ = bench.command.velocity
    assert 15 < np.degrees(np.arctan2(north, east)) < 30
    assert not all(bench.heard[PROBES][-1].clear)


def test_an_ordered_route_may_end_nearer_to_an_obstacle_than_the_clearance():
    bench = Bench()
    bench.send(SCAN, scan({0: 23}))
    bench.send(topics.ORDER, Order(1, Action.RETURN, "gcs_loss", ((20.0, 0.0, 20.0),)))
    assert bench.heard[topics.PATH][-1][-1] == (20, 0, 20)


def test_an_ordered_route_outlasts_a_hold_that_took_effect_late():
    bench = Bench()
    bench.send(topics.ORDER, Order(2, Action.RETURN, "gcs_loss", (NORTH,)))
    bench.send(topics.VEHICLE, VehicleState(mode="BRAKE", control=Control.HOLD))
    bench.send(topics.VEHICLE, VehicleState(), 2)
    assert bench.command.velocity == pytest.approx((0, 5, 0))


def test_a_zone_that_appears_in_flight_is_routed_round(bench):
    mast = {"kind": "exclusion", "circle": {"center": [50, 0], "radius": 10}}
    bench.send(FENCE, parse_fence({"zones": [mast]}), 6)
    path = np.array(bench.heard[topics.PATH][-1])
    assert abs(path[:, 1]).max() >= 15
