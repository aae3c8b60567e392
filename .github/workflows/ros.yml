name: ROS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  official-image:
    name: Build and test on ${{ matrix.distro }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        distro: [jazzy, kilted]
    container: ros:${{ matrix.distro }}-ros-base
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/geofence_guard

      - name: Install the dependencies that package.xml names
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends python3-venv
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src --default-yes

      - name: Build, and load the launch file
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
          source install/setup.bash
          ros2 launch geofence_guard full.launch.py --show-args

      - name: Test against the real mavros_msgs
        run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          make -C src/geofence_guard test
