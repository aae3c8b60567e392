"""The layout of MAVROS's messages, for bags from ROS 2 Humble, which hold no definitions."""

_HEADER = "std_msgs/Header header"
_MOTION = (
    "geometry_msgs/Vector3 velocity, geometry_msgs/Vector3 acceleration_or_force, "
    "float32 yaw, float32 yaw_rate"
)

FIELDS = {
    "geographic_msgs/msg/GeoPoint": "float64 latitude, float64 longitude, float64 altitude",
    "geographic_msgs/msg/GeoPointStamped": f"{_HEADER}, geographic_msgs/GeoPoint position",
    "geographic_msgs/msg/GeoPose": (
        "geographic_msgs/GeoPoint position, geometry_msgs/Quaternion orientation"
    ),
    "geographic_msgs/msg/GeoPoseStamped": f"{_HEADER}, geographic_msgs/GeoPose pose",
    "mavros_msgs/msg/AttitudeTarget": (
        f"{_HEADER}, uint8 type_mask, geometry_msgs/Quaternion orientation, "
        "geometry_msgs/Vector3 body_rate, float32 thrust"
    ),
    "mavros_msgs/msg/ExtendedState": f"{_HEADER}, uint8 vtol_state, uint8 landed_state",
    "mavros_msgs/msg/GlobalPositionTarget": (
        f"{_HEADER}, uint8 coordinate_frame, uint16 type_mask, "
        f"float64 latitude, float64 longitude, float32 altitude, {_MOTION}"
    ),
    "mavros_msgs/msg/HomePosition": (
        f"{_HEADER}, geographic_msgs/GeoPoint geo, geometry_msgs/Point position, "
        "geometry_msgs/Quaternion orientation, geometry_msgs/Vector3 approach"
    ),
    "mavros_msgs/msg/Mavlink": (
        f"{_HEADER}, uint8 framing_status, uint8 magic, uint8 len, uint8 incompat_flags, "
        "uint8 compat_flags, uint8 seq, uint8 sysid, uint8 compid, uint32 msgid, "
        "uint16 checksum, uint64[<=33] payload64, uint8[<=13] signature"
    ),
    "mavros_msgs/msg/ParamEvent": (
        f"{_HEADER}, string param_id, rcl_interfaces/ParameterValue value, "
        "uint16 param_index, uint16 param_count"
    ),
    "mavros_msgs/msg/PositionTarget": (
        f"{_HEADER}, uint8 coordinate_frame, uint16 type_mask, "
        f"geometry_msgs/Point position, {_MOTION}"
    ),
    "mavros_msgs/msg/RCIn": f"{_HEADER}, uint8 rssi, uint16[] channels",
    "mavros_msgs/msg/State": (
        f"{_HEADER}, bool connected, bool armed, bool guided, bool manual_input, string mode, "
        "uint8 system_status"
    ),
    "mavros_msgs/msg/StatusText": f"{_HEADER}, uint8 severity, string text",
    "mavros_msgs/msg/SysStatus": (
        f"{_HEADER}, uint32 sensors_present, uint32 sensors_enabled, uint32 sensors_health, "
        "uint16 load, uint16 voltage_battery, int16 current_battery, int8 battery_remaining, "
        "uint16 drop_rate_comm, uint16 errors_comm, uint16 errors_count1, uint16 errors_count2, "
        "uint16 errors_count3, uint16 errors_count4"
    ),
    "mavros_msgs/msg/Waypoint": (
        "uint8 frame, uint16 command, bool is_current, bool autocontinue, float32 param1, "
        "float32 param2, float32 param3, float32 param4, float64 x_lat, float64 y_long, "
        "float64 z_alt"
    ),
    "mavros_msgs/msg/WaypointList": "uint16 current_seq, mavros_msgs/Waypoint[] waypoints",
}
