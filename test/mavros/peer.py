"""A scripted MAVROS with an ArduCopter behind it, with the habits of the real ones.

It deals in field values, so that the same script runs on a bus and over real topics.
"""

import struct
from collections import defaultdict

from geofence_guard.autopilot.modes import COPTER
from geofence_guard.world.site import Origin
from geofence_guard.world.vectors import from_euler, inverse, rotate

ORIGIN = Origin(-35.363261, 149.16523)
AMSL, GEOID = 584.0, 19.45
SPHERE = 1.0033
"""ArduPilot's local metres to a true metre of north, at this latitude."""
PARAMETERS = {
    "WPNAV_ACCEL": 250.0, "WPNAV_ACCEL_Z": 100.0, "PSC_JERK_XY": 5.0, "PSC_JERK_Z": 5.0,
    "ANGLE_MAX": 3000, "WPNAV_SPEED": 1000.0, "WPNAV_SPEED_UP": 250.0, "WPNAV_SPEED_DN": 150.0,
    "RTL_ALT": 1500, "MOT_THST_HOVER": 0.39, "MAV_GCS_SYSID": 255, "FS_THR_ENABLE": 1,
    "FS_GCS_ENABLE": 1, "BATT_FS_LOW_ACT": 2, "BATT_FS_CRT_ACT": 1, "FENCE_ENABLE": 1,
    "FENCE_TYPE": 4, "FENCE_ALT_MAX": 100.0, "FENCE_RADIUS": 300.0,
}  # fmt: skip
SENSOR, LATCHED, RELIABLE = "sensor", "latched", "reliable"
TOPICS = {
    "state": ("mavros_msgs/msg/State", LATCHED),
    "extended_state": ("mavros_msgs/msg/ExtendedState", LATCHED),
    "sys_status": ("mavros_msgs/msg/SysStatus", LATCHED),
    "battery": ("sensor_msgs/msg/BatteryState", SENSOR),
    "local_position/odom": ("nav_msgs/msg/Odometry", SENSOR),
    "global_position/global": ("sensor_msgs/msg/NavSatFix", SENSOR),
    "global_position/rel_alt": ("std_msgs/msg/Float64", SENSOR),
    "global_position/local": ("nav_msgs/msg/Odometry", SENSOR),
    "global_position/gp_origin": ("geographic_msgs/msg/GeoPointStamped", LATCHED),
    "home_position/home": ("mavros_msgs/msg/HomePosition", LATCHED),
    "rc/in": ("mavros_msgs/msg/RCIn", RELIABLE),
    "statustext/recv": ("mavros_msgs/msg/StatusText", SENSOR),
    "param/event": ("mavros_msgs/msg/ParamEvent", RELIABLE),
    "geofence/fences": ("mavros_msgs/msg/WaypointList", LATCHED),
    "mission/waypoints": ("mavros_msgs/msg/WaypointList", LATCHED),
    "rallypoint/rallypoints": ("mavros_msgs/msg/WaypointList", LATCHED),
    "/uas1/mavlink_source": ("mavros_msgs/msg/Mavlink", SENSOR),
}
LISTS = {"geofence": "fences", "mission": "waypoints", "rallypoint": "rallypoints"}
SERVICES = {
    "cmd/command": "mavros_msgs/srv/CommandLong",
    "set_mode": "mavros_msgs/srv/SetMode",
    "param/pull": "mavros_msgs/srv/ParamPull",
    "param/list_parameters": "rcl_interfaces/srv/ListParameters",
    "param/get_parameters": "rcl_interfaces/srv/GetParameters",
    "mavros/get_parameters": "rcl_interfaces/srv/GetParameters",
    "setpoint_velocity/get_parameters": "rcl_interfaces/srv/GetParameters",
    "setpoint_raw/get_parameters": "rcl_interfaces/srv/GetParameters",
    "geofence/push": "mavros_msgs/srv/WaypointPush",
    **{f"{each}/pull": "mavros_msgs/srv/WaypointPull" for each in LISTS},
}
ELEMENTS = {"waypoints": "mavros_msgs/msg/Waypoint", "values": "rcl_interfaces/msg/ParameterValue"}


def fill(message, fields, new):
    """Set the fields of a message from nested dicts."""
    for name, value in fields.items():
        if isinstance(value, dict):
            fill(getattr(message, name), value, new)
        elif name in ELEMENTS:
            setattr(message, name, [fill(new(ELEMENTS[name]), each, new) for each in value])
        else:
            setattr(message, name, value)
    return message


def xyz(vector):
    return dict(zip("xyzw", map(float, vector), strict=False))


def geo(east, north, up):
    lat, lon = ORIGIN.to_globe(east, north)
    return {"latitude": lat, "longitude": lon, "altitude": AMSL + GEOID + up}


def item(command, east, north, up=0.0, param1=0.0, frame=3):
    lat, lon = ORIGIN.to_globe(east, north)
    fields = {"x_lat": lat, "y_long": lon, "z_alt": float(up), "param1": float(param1)}
    return {"command": command, "frame": frame, **fields}


def square(half):
    corners = ((-half, -half), (half, -half), (half, half), (-half, half))
    return [item(5001, *corner, param1=4) for corner in corners]


def frame(message_id, payload=b"", system=1, component=1):
    """With trailing zeros dropped, and junk beyond the length."""
    payload = payload.rstrip(b"\0")
    words = struct.unpack("<4Q", payload.ljust(32, b"\xee"))
    header = {"framing_status": 1, "sysid": system, "compid": component, "msgid": message_id}
    return header | {"len": len(payload), "payload64": list(words)}


def heartbeat(system, component, kind, autopilot=8):
    return frame(0, struct.pack("<4xBB", kind, autopilot), system, component)


def parameter(value):
    kind, field = {int: (2, "integer"), float: (3, "double"), str: (4, "string")}[type(value)]
    return {"type": kind, f"{field}_value": value}


class Peer:
    def __init__(self, table=COPTER, vehicle_type=2):
        self.table, self.vehicle_type = table, vehicle_type
        self.mode, self.armed, self.landed_state, self.system_status = (
            table.setpoint_mode,
            True,
            2,
            4,
        )
        self.position, self.velocity, self.home = (0, 0, 20), (0, 0, 0), (0, 0, 0)
        self.attitude = from_euler(0.0, 0.2, 1.5707963)
        self.silent = False
        self.located = self.gps = self.rc = self.names_origin = self.knows_modes = True
        self.other_sensors = 0
        self.refuses, self.ignores = [], []
        """Names of modes. A request for one that it ignores is never answered."""
        self.senders = [(255, 190, 6)]
        self.parameters, self.cached = dict(PARAMETERS), False
        self.own = {"system_id": 1, "mav_frame": "LOCAL_NED", "thrust_scaling": 1.0}
        self.lists = {"geofence": [], "mission": [], "rallypoint": []}
        self.rates = {0: 1.0}
        """ArduCopter sends nothing else unasked."""
        self.calls = []
        self._outbox = []
        self._due = defaultdict(float)

    def send(self, topic, **fields):
        self._outbox.append((topic, fields))

    def set_mode(self, name):
        self.mode = name
        self._due[0] = 0.0

    def set_parameter(self, name, value):
        self.parameters[name] = value
        self.send("param/event", param_id=name, value=parameter(value))

    def messages(self, now):
        """(topic, fields) of all that is due."""
        for message_id, rate in self.rates.items():
            if now >= self._due[message_id] - 1e-6 and not self.silent:
                self._due[message_id] = now + 1 / rate
                self._stream(message_id)
        due, self._outbox = self._outbox, []
        return due

    def _stream(self, message_id):
        payload = {
            0: struct.pack("<4xBB", self.vehicle_type, self.table.firmware.value),
            49: struct.pack("<8xi", round(AMSL * 1000)),
        }
        streams = {
            0: self._heartbeat, 1: self._status, 32: self._odometry, 33: self._global,
            49: self._origin, 242: self._home,
            65: lambda: self.send("rc/in", channels=[1500] * 8),
            147: lambda: self.send("battery", percentage=0.8, voltage=12.0, location="id0"),
            245: lambda: self.send("extended_state", landed_state=self.landed_state),
        }  # fmt: skip
        unknown = {32: not self.located, 49: not self.names_origin, 242: not self.names_origin}
        if not unknown.get(message_id):
            self.send("/uas1/mavlink_source", **frame(message_id, payload.get(message_id, b"")))
            streams.get(message_id, lambda: None)()

    def _heartbeat(self):
        mode = self.mode if self.knows_modes else f"CMODE({self.table.find(self.mode).number})"
        self.send(
            "state", connected=True, armed=self.armed, mode=mode, system_status=self.system_status
        )
        for sender in self.senders:
            self.send("/uas1/mavlink_source", **heartbeat(*sender))

    def _status(self):
        present = 1 << 16 | self.other_sensors
        health = self.rc << 16 | self.other_sensors
        self.send("sys_status", sensors_present=present, sensors_health=health)

    def _odometry(self):
        east, north, up = self.position
        pose = {"position": xyz((east, north * SPHERE, up)), "orientation": xyz(self.attitude)}
        twist = {"linear": xyz(rotate(inverse(self.attitude), self.velocity))}
        self.send("local_position/odom", pose={"pose": pose}, twist={"twist": twist})

    def _global(self):
        place = geo(*self.position) if self.located else {"latitude": 0.0, "longitude": 0.0}
        status = {"status": 0 if self.gps and self.located else -1}
        covariance = [0.25, *[0.0] * 8]
        self.send("global_position/global", status=status, position_covariance=covariance, **place)
        downward = {"twist": {"linear": xyz((0, 0, -self.velocity[2]))}}
        pose = {"pose": {"orientation": xyz(self.attitude)}}
        self.send("global_position/local", twist=downward, pose=pose)
        self.send("global_position/rel_alt", data=float(self.position[2] - self.home[2]))

    def _origin(self):
        self.send("global_position/gp_origin", position=geo(0, 0, 0))

    def _home(self):
        nan = xyz([float("nan")] * 4)
        self.send(
            "home_position/home", geo=geo(*self.home), position=xyz(self.home), orientation=nan
        )

    def serve(self, name, request):
        """The fields of the response, or None for a command that the autopilot never answers."""
        plugin, _, verb = name.rpartition("/")
        if name == "cmd/command":
            return self._command(request)
        if name == "set_mode":
            mode = request.custom_mode
            self._change_mode(name, int(mode) if mode.isdecimal() else mode)
            return {"mode_sent": True}
        self.calls.append((name,))
        if plugin in LISTS:
            return self._transfer(plugin, verb, request)
        known = self.own if plugin != "param" else self.parameters if self.cached else {}
        if verb == "pull":
            self.cached |= request.force_pull
            return {"success": True, "param_received": 1300 if self.cached else 1}
        if verb == "list_parameters":
            return {"result": {"names": list(known)}}
        return {
            "values": [parameter(known[each]) if each in known else {} for each in request.names]
        }

    def _transfer(self, plugin, verb, request):
        if verb == "push":
            names = ("command", "frame", "param1", "x_lat", "y_long")
            self.lists[plugin] = [
                {k: getattr(each, k) for k in names} for each in request.waypoints
            ]
        self.send(f"{plugin}/{LISTS[plugin]}", waypoints=self.lists[plugin])
        count = "wp_transfered" if verb == "push" else "wp_received"
        return {"success": True, count: len(self.lists[plugin])}

    def _command(self, request):
        accepted = True
        if request.command == 511:
            self.rates[int(request.param1)] = 1e6 / request.param2
            self.calls.append(("stream", int(request.param1)))
        elif request.command == 400:
            self.calls.append(("disarm", request.param2))
            accepted = self.table.kind.value == "sub"
            self.armed &= not accepted
        else:
            main, sub = int(request.param2), int(request.param3)
            number = main << 16 | sub << 24 if self.table.firmware.name == "PX4" else main
            accepted = self._change_mode("command", number)
        return None if accepted is None else {"success": accepted, "result": 0 if accepted else 4}

    def _change_mode(self, how, mode):
        name = self.table.find(mode).name
        self.calls.append((how, name))
        if name in self.ignores:
            return None
        if name not in self.refuses:
            self.set_mode(name)
        return name not in self.refuses
