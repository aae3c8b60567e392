"""ArduPilot and PX4 facts: MAVROS messages in, commands out."""
