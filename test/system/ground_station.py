"""A ground station and a pilot's radio, on a port of SITL's own that bypasses MAVROS."""

import socket
import struct
import threading
import time
from typing import NamedTuple

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from geofence_guard.autopilot.items import Item
from geofence_guard.world.site import Origin

HOME = Origin(-35.363261, 149.16523)
HOME_AMSL = 584.0
STREAMS = {
    mavlink.MAVLINK_MSG_ID_SIM_STATE: 20,
    mavlink.MAVLINK_MSG_ID_EKF_STATUS_REPORT: 2,
    mavlink.MAVLINK_MSG_ID_SYS_STATUS: 1,
}


class Truth(NamedTuple):
    """Where the simulator has the vehicle: metres from HOME, at `time.monotonic()`."""

    t: float
    east: float
    north: float
    up: float
    speed: float
    """Over the ground."""


class GroundStation:
    def __init__(self, table, ground, rc_port, until):
        self.beating = True
        self.beat_period = 1.0
        self.last_beat = 0.0
        self.impostor = None
        """(system, component, MAV_TYPE) of a second sender, which beats while this is set."""
        self.track = []
        self.modes = []
        """(t, name) at each change."""
        self.texts = []
        self.latest = {}
        self.watch = lambda _t, _message: None
        """Called with every message from the autopilot."""
        self._table, self._ground, self._until = table, ground, until
        self._rc_address = ("127.0.0.1", rc_port)
        self._sticks = (0.0, 0.0, 0.0, 0.0)
        self._throttle_low = True
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.settimeout(0.02)
        self.port = self._socket.getsockname()[1]
        self._peer = None
        self._items = []
        self._acks, self._values = {}, {}
        self.mav = mavlink.MAVLink(self, 255, 190)
        self.mav.robust_parsing = True
        self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def mode(self):
        return self.modes[-1][1] if self.modes else ""

    @property
    def armed(self):
        return bool(self.latest["HEARTBEAT"].base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)

    def sticks(self, forward=0.0, right=0.0, up=0.0, turn=0.0):
        """Each from -1 to 1. The vehicle starts with its nose to the north."""
        self._sticks, self._throttle_low = (forward, right, up, turn), False

    def command(self, number, *params):
        """Whether the autopilot accepted it."""
        self._acks.pop(number, None)
        self.mav.command_long_send(1, 1, number, 0, *params, *[0] * (7 - len(params)))
        self._until(lambda: number in self._acks, 10, f"an answer to command {number}")
        return self._acks[number] == mavlink.MAV_RESULT_ACCEPTED

    def stream(self, message_id, rate):
        assert self.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, message_id, 1e6 / rate)

    def start_streams(self):
        self._until(lambda: self.modes, 60, "SITL's first heartbeat")
        for message_id, rate in STREAMS.items():
            self.stream(message_id, rate)

    def set_mode(self, name):
        changes = len(self.modes) - 1
        number = self._table.find(name).number
        assert self.command(mavlink.MAV_CMD_DO_SET_MODE, 1, number), f"{name} was refused"
        self._until(lambda: name in [mode for _, mode in self.modes[changes:]], 10, name)

    def set(self, **parameters):
        for name, value in parameters.items():
            self._values.pop(name, None)
            self.mav.param_set_send(1, 1, name.encode(), value, mavlink.MAV_PARAM_TYPE_REAL32)
            self._until(lambda name=name: name in self._values, 10, f"parameter {name}")

    def arm(self):
        def accepted():
            time.sleep(0.2)
            return self.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)

        self._until(accepted, 60, "arming")
        self._until(lambda: self.armed, 10, "arming to show")

    def go_to(self, east, north, up):
        """In GUIDED, past the guard."""
        lat, lon = (round(each * 1e7) for each in HOME.to_globe(east, north))
        frame, only_position = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT_INT, 0b110111111000
        self.mav.set_position_target_global_int_send(
            0, 1, 1, frame, only_position, lat, lon, up, *[0] * 8
        )

    def upload(self, items, kind=mavlink.MAV_MISSION_TYPE_MISSION):
        self._items = list(items)
        self.latest.pop("MISSION_ACK", None)
        self.mav.mission_count_send(1, 1, len(self._items), kind)
        self._until(lambda: "MISSION_ACK" in self.latest, 20, "the upload")
        assert self.latest["MISSION_ACK"].type == mavlink.MAV_MISSION_ACCEPTED

    def upload_mission(self, *points):
        """Waypoints as (east, north, up), after the usual item for home."""
        self.upload(
            Item(seq, 3, mavlink.MAV_CMD_NAV_WAYPOINT, (0, 0, 0, 0), *HOME.to_globe(*at[:2]), at[2])
            for seq, at in enumerate([(0, 0, 0), *points])
        )

    def upload_fence(self, *corners):
        """One inclusion polygon, as (east, north)."""
        command = mavlink.MAV_CMD_NAV_FENCE_POLYGON_VERTEX_INCLUSION
        items = (
            Item(seq, 0, command, (len(corners), 0, 0, 0), *HOME.to_globe(*corner), 0)
            for seq, corner in enumerate(corners)
        )
        self.upload(items, mavlink.MAV_MISSION_TYPE_FENCE)

    def write(self, data):
        if self._peer:
            self._socket.sendto(data, self._peer)

    def close(self):
        self._running = False
        self._thread.join()
        self._socket.close()

    def _run(self):
        beat_due = sticks_due = 0.0
        while self._running:
            now = time.monotonic()
            if now >= beat_due:
                beat_due = now + self.beat_period
                self._beat(now)
            if now >= sticks_due:
                sticks_due = now + 0.05
                self._send_sticks()
            try:
                data, self._peer = self._socket.recvfrom(65536)
            except TimeoutError:
                continue
            for message in self.mav.parse_buffer(data) or ():
                self._receive(time.monotonic(), message)

    def _beat(self, now):
        if self.beating:
            self.mav.heartbeat_send(mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, 0)
            self.last_beat = now
        if self.impostor:
            system, component, kind = self.impostor
            sender = mavlink.MAVLink(self, system, component)
            sender.heartbeat_send(kind, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, 0)

    def _send_sticks(self):
        forward, right, up, turn = self._sticks
        if self._table.kind.value != "sub":
            axes = (right, -forward, -1 if self._throttle_low else up, turn)
            channels = (*(round(1500 + 500 * each) for each in axes), 1800, 1000, 1000, 1800)
            self._socket.sendto(struct.pack("<8H", *channels), self._rc_address)
        elif self.beating:  # A sub's joystick is on the ground station.
            axes = (1000 * forward, 1000 * right, 500 + 500 * up, 1000 * turn)
            self.mav.manual_control_send(1, *map(round, axes), 0)

    def _receive(self, now, message):
        kind = message.get_type()
        if kind == "STATUSTEXT":
            self.texts.append(message.text)
        if (message.get_srcSystem(), message.get_srcComponent()) != (1, 1):
            return
        if kind == "HEARTBEAT":
            self.latest[kind] = message
            if (name := self._table.find(message.custom_mode).name) != self.mode:
                self.modes.append((now, name))
        elif kind == "SIM_STATE":
            east, north = HOME.to_site(message.lat_int / 1e7, message.lon_int / 1e7)
            speed = abs(complex(message.ve, message.vn))
            self.track.append(Truth(now, east, north, message.alt - self._ground, speed))
        elif kind == "COMMAND_ACK":
            self._acks[message.command] = message.result
        elif kind == "PARAM_VALUE":
            self._values[message.param_id] = message.param_value
        elif kind in ("MISSION_REQUEST", "MISSION_REQUEST_INT"):
            self._send_item(self._items[message.seq], message.mission_type)
        self.latest[kind] = message
        self.watch(now, message)

    def _send_item(self, item, kind):
        lat, lon = round(item.lat * 1e7), round(item.lon * 1e7)
        self.mav.mission_item_int_send(
            1, 1, item.seq, item.frame, item.command, 0, 1, *item.params, lat, lon, item.alt, kind
        )
