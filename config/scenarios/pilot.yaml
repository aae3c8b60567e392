# A pilot flies at the fence on the sticks, which the monitor never sees, so the supervisor brakes.
duration: 50
fence: ../demo_site.yaml
vehicle: {start: [200, 60, 20]}
events:
  - {t: 0, pilot_mode: LOITER, sticks: [1, 0, 0]}
  - {t: 26, sticks: [-0.5, 0.2, 0]}
  - {t: 40, sticks: [0, 0, 0]}
