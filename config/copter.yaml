# A multicopter. These are the defaults; docs/reference.md lists every parameter.
# Acceleration, jerk, tilt and return altitude are read from the autopilot.
/**:
  ros__parameters:
    vehicle: copter
    margin: 2.0
    cruise_speed: 5.0
    clearance: 5.0
    link_timeout: 5.0
    failsafe:
      gcs_loss: {action: return}
      battery_low: {action: return, level: 0.25}
      battery_critical: {action: land, level: 0.1}
