# A rover or a boat. docs/reference.md lists every parameter.
/**:
  ros__parameters:
    vehicle: rover
    margin: 2.0
    max_speed: 3.0
    cruise_speed: 1.5
    clearance: 3.0
