# The flight in first_release/, which `geofence-guard simulate --bag` recorded in version 0.1.0.
# Never record it again: it shows that bags from that version still open.
duration: 4
fence: {zones: [{name: pen, kind: inclusion, circle: {center: [0, 0], radius: 10}, ceiling: 30}]}
parameters: {margin: 3, link_timeout: 2}
vehicle: {start: [3, 0, 10]}
events:
  - {t: 0, velocity: [5, 0, 0]}
  - {t: 1.5, gcs_link: false}
