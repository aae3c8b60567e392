# An ROV. docs/leaks.md shows the wiring; docs/reference.md lists every parameter.
/**:
  ros__parameters:
    vehicle: sub
    margin: 1.0
    max_speed: 1.5
    cruise_speed: 0.5
    clearance: 2.0
    leak_probes: [bow, mid, stern]
    # leak_gpio: ["bow=/dev/gpiochip0:17", "mid=/dev/gpiochip0:27", "stern=/dev/gpiochip0:22"]
    failsafe:
      gcs_loss: {action: surface}
      leak: {action: surface}
