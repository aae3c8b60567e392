<?xml version="1.0"?>
<package format="3">
  <name>geofence_guard</name>
  <version>0.1.0</version>
  <description>Keeps drones and ROVs where they belong.</description>
  <maintainer email="maintainers@example.com">The geofence_guard maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>mavros</exec_depend>
  <exec_depend>mavros_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geographic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <exec_depend>python3-click</exec_depend>
  <exec_depend>python3-defusedxml</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pyproj</exec_depend>
  <exec_depend>python3-rasterio</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-shapely</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>
  <test_depend>python3-scipy</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
