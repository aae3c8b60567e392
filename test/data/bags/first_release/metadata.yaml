rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  duration: &id001
    nanoseconds: 4000000000
  files:
  - duration: *id001
    message_count: 497
    path: flight.mcap
    starting_time: &id002
      nanoseconds_since_epoch: 0
  message_count: 497
  relative_file_paths:
  - flight.mcap
  starting_time: *id002
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /geofence_guard/parameters
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 1
    topic_metadata:
      name: /geofence_guard/site
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 1
    topic_metadata:
      name: /geofence_guard/limits
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 1
    topic_metadata:
      name: /geofence_guard/fence
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 4
    topic_metadata:
      name: /geofence_guard/events
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
  - message_count: 21
    topic_metadata:
      name: /geofence_guard/vehicle
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 81
    topic_metadata:
      name: /geofence_guard/odom
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
  - message_count: 9
    topic_metadata:
      name: /geofence_guard/battery
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: sensor_msgs/msg/BatteryState
  - message_count: 3
    topic_metadata:
      name: /geofence_guard/heartbeat
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 81
    topic_metadata:
      name: /geofence_guard/setpoint_velocity/cmd_vel
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
  - message_count: 110
    topic_metadata:
      name: /geofence_guard/health
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 22
    topic_metadata:
      name: /geofence_guard/fence_status
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 81
    topic_metadata:
      name: /geofence_guard/safe/cmd_vel
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: geometry_msgs/msg/TwistStamped
  - message_count: 11
    topic_metadata:
      name: /geofence_guard/monitor_status
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 21
    topic_metadata:
      name: /geofence_guard/fence_distance
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/Float32
  - message_count: 21
    topic_metadata:
      name: /geofence_guard/time_to_breach
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/Float32
  - message_count: 1
    topic_metadata:
      name: /geofence_guard/fence_markers
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: visualization_msgs/msg/MarkerArray
  - message_count: 5
    topic_metadata:
      name: /geofence_guard/leak_status
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 3
    topic_metadata:
      name: /geofence_guard/failsafe_memory
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  - message_count: 19
    topic_metadata:
      name: /geofence_guard/action
      offered_qos_profiles: '[{history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 0, nsec: 0}, lifespan: {sec: 0, nsec: 0}, liveliness: 1,
        liveliness_lease_duration: {sec: 0, nsec: 0}, avoid_ros_namespace_conventions:
        false}]'
      serialization_format: cdr
      type: std_msgs/msg/String
  version: 5
