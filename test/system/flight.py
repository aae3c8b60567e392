"""One flight of ArduPilot SITL, guarded through a real MAVROS by a real `ros2 launch`."""

import math
import os
import signal
import socket
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import yaml
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from geofence_guard.autopilot.mavros_topics import READINESS
from geofence_guard.autopilot.modes import COPTER, SUB
from geofence_guard.nodes.client import Client
from geofence_guard.nodes.processes import Processes
from geofence_guard.wiring import topics
from geofence_guard.world.setpoints import Setpoint
from test.system.ground_station import HOME, HOME_AMSL, GroundStation
from test.system.stack import Program, install

FAST = 10
VEHICLES = {
    "copter": (COPTER, "+", HOME_AMSL, {"TERRAIN_ENABLE": 0}),
    # SITL's water surface is at sea level. Left to itself, a sub disarms when the joystick stops.
    "sub": (SUB, "vectored", 0.0, {"FS_PILOT_INPUT": 0, "FS_GCS_ENABLE": 0}),
}
STARTING = (
    *("no_mavros", "no_autopilot", "connecting", "link_lost"),
    *("no_parameters", "no_frames", "node_silent", "no_plugin"),
)
"""Kinds of readiness problem that only mean that the stack is not up yet."""


def _free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Flight(ExitStack):
    """Positions are metres east, north and up from home. Time passes only in `wait` and `until`."""

    def __init__(self, sitl, folder):
        super().__init__()
        self.folder, self._sitl = folder, sitl
        self.programs = {}
        self._streaming = None
        self._processes = self.enter_context(Processes())
        self.ros = self.enter_context(Client(self._processes.domain))
        self.events = self.ros.collect(topics.EVENTS)
        self.states = self.ros.collect(topics.VEHICLE)
        self.readiness = self.ros.collect(READINESS)
        self.actions = []
        """(time.monotonic(), action, cause) of each order, as in ("return", "gcs_loss")."""
        self._order = None
        self.ros.subscribe(topics.ORDER, self._on_order)
        for topic in (*topics.COMMANDS, topics.GOAL, topics.WAYPOINTS):
            self.ros.advertise(topic)

    def start(
        self,
        vehicle="copter",
        zones=None,
        *,
        at=None,
        parameters=None,
        autopilot=None,
        ground_station=True,
        located=True,
        **arguments,
    ):
        """Boot, and launch the guard. `arguments` are those of full.launch.py.

        `zones` are as in a fence file, in metres from home. With `at`, the vehicle is first flown
        there at speed, and is left in GUIDED. `parameters` are the guard's, and `autopilot` SITL's.
        `located=False` does not wait for a position.
        """
        self.vehicle, self._mavros_port = vehicle, _free_port()
        if zones:
            fence = {"origin": HOME._asdict(), "zones": zones}
            arguments["fence"] = self._write("fence.yaml", fence)
        if parameters:
            arguments["params"] = self._write(
                "guard.yaml", {"/**": {"ros__parameters": parameters}}
            )
        self._boot(autopilot or {}, ground_station)
        with self._fast():
            if located:
                self.until(self._navigating, 120, "the estimator")
            if at:
                self.take_off(at[2])
                self.gcs.go_to(*at)
                self.until(lambda: self.near(at, 1.0) and self.truth.speed < 0.2, 120, f"{at}")
        self._launch(arguments)
        self.until(lambda: self._started(located, bool(zones)), 120, "the guard to be ready")
        self.gcs.track[:-1] = []
        return self

    @property
    def truth(self):
        return self.gcs.track[-1]

    @property
    def track(self):
        """The true positions since the guard was ready."""
        return list(self.gcs.track)

    @property
    def problems(self):
        """The kinds of problem in the latest readiness status."""
        return [each.kind for each in self.readiness[-1].problems]

    def near(self, point, within):
        return math.dist(self.truth[1:4], point) < within

    def said(self, kind):
        """The messages of the events of a kind."""
        return [each.message for each in self.events if each.kind == kind]

    def take_off(self, up):
        """Arm in GUIDED, and climb or dive to a height."""
        self.gcs.set_mode("GUIDED")
        self.gcs.arm()
        if self.vehicle == "sub":
            self.gcs.go_to(self.truth.east, self.truth.north, up)
        else:
            assert self.gcs.command(mavlink.MAV_CMD_NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, up)
        self.until(lambda: abs(self.truth.up - up) < 0.5, 120, f"a height of {up} m")
        self.gcs.sticks()

    def stream(self, topic=None, value=None):
        """Publish twenty times a second from now on. With no arguments, stop."""
        self._streaming = topic and partial(self.ros.publish, topic, value)

    def stream_message(self, name, message):
        """As `stream`, for a ROS message on a topic in the guard's namespace."""
        publisher = self.ros.node.create_publisher(type(message), name, 10)
        self._streaming = partial(publisher.publish, message)

    def push(self, east=0.0, north=0.0, up=0.0):
        """Stream a velocity to the guard."""
        self.stream(topics.CMD_VEL, Setpoint(velocity=(east, north, up), yaw_rate=0.0))

    def goal(self, east, north, up):
        self.ros.publish(topics.GOAL, (east, north, up))

    def signal(self, program, number=signal.SIGKILL):
        """Signal a node, or `mavros_node`. The launch restarts one that dies."""
        os.kill(self.programs["launch"].child(program), number)

    def wait(self, seconds):
        self.ros.wait_for(lambda: False, seconds, self._meanwhile)

    def until(self, condition, timeout, what="the condition"):
        assert self.ros.wait_for(condition, timeout, self._meanwhile), (
            f"gave up after {timeout} s waiting for {what}"
        )

    def story(self):
        """What happened, for a failed test."""
        launch = self.programs.get("launch")
        output = launch.log.read_text(errors="replace").splitlines() if launch else []
        return "\n".join(
            [
                *[line for line in output if "[mavros_node" not in line][-60:],
                f"readiness: {self.readiness[-1:]}",
                f"actions: {self.actions}",
                f"modes: {self.gcs.modes}",
                f"texts: {self.gcs.texts[-12:]}",
                f"truth: {self.gcs.track[-1:]}",
                f"logs: {self.folder}",
            ]
        )

    def _boot(self, autopilot, ground_station):
        table, model, ground, defaults = VEHICLES[self.vehicle]
        rc_port = _free_port()
        self.gcs = GroundStation(table, ground, rc_port, self.until)
        self.gcs.beating = ground_station
        self.callback(self.gcs.close)
        overrides = self.folder / "sitl.parm"
        overrides.write_text("".join(f"{k} {v}\n" for k, v in (defaults | autopilot).items()))
        self._run(
            "sitl",
            *(self._sitl / f"ardu{self.vehicle}", "--wipe", "--model", model),
            *("--instance", self._processes.domain, "--rc-in-port", rc_port),
            *("--home", f"{HOME.lat},{HOME.lon},{ground},0"),
            *("--defaults", f"{self._sitl / self.vehicle}.parm,{overrides}"),
            *("--serial0", f"udpclient:127.0.0.1:{self._mavros_port}"),
            *("--serial1", f"udpclient:127.0.0.1:{self.gcs.port}", "--serial2", "none"),
        )
        self.gcs.start_streams()

    @contextmanager
    def _fast(self):
        self.gcs.beat_period = 1 / FAST
        self.gcs.set(SIM_SPEEDUP=FAST)
        yield
        self.gcs.set(SIM_SPEEDUP=1)
        self.gcs.beat_period = 1.0

    def _navigating(self):
        report = self.gcs.latest.get("EKF_STATUS_REPORT")
        return self.gcs.track and report and report.flags & mavlink.EKF_POS_HORIZ_ABS

    def _launch(self, arguments):
        install(self.folder / "install")
        arguments = {"fcu_url": f"udp://127.0.0.1:{self._mavros_port}@"} | arguments
        words = (f"{name}:={value}" for name, value in arguments.items())
        self._run("launch", "ros2", "launch", "geofence_guard", "full.launch.py", *words)

    def _started(self, located, fenced):
        waiting = {*STARTING, *["no_position"] * located, *["no_fence", "fence_broken"] * fenced}
        return self.readiness and not waiting.intersection(self.problems)

    def _run(self, name, *command):
        environment = self._processes.environment.copy()
        prefixes = (str(self.folder / "install"), environment["AMENT_PREFIX_PATH"])
        environment["AMENT_PREFIX_PATH"] = os.pathsep.join(prefixes)
        self.programs[name] = Program(command, self.folder / f"{name}.log", environment)
        self.callback(self.programs[name].stop)

    def _write(self, name, document):
        (self.folder / name).write_text(yaml.safe_dump(document))
        return self.folder / name

    def _meanwhile(self):
        for name, program in self.programs.items():
            assert program.running, f"{name} ended: {program.log.read_text()[-2000:]}"
        if self._streaming:
            self._streaming()

    def _on_order(self, _now, order):
        if order.action and order[:2] != self._order:
            self.actions.append((time.monotonic(), order.action.value, order.cause))
        self._order = order[:2]
