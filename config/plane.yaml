# A fixed wing cannot stop, so the guard only supervises it. See docs/mavros.md.
/**:
  ros__parameters:
    vehicle: plane
    margin: 50.0
