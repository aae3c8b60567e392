# Careless commands of every form, into a corner and the ceiling, with a tail wind and a slow link.
duration: 110
fence: ../demo_site.yaml
vehicle: {start: [300, 60, 80], delay: 0.3, wind: [8, 0], noise: 0.1}
events:
  - {t: 0, velocity: [15, -5, 2]}
  - {t: 25, acceleration: [1, 2, 0]}
  - {t: 50, position: [450, 350, 120]}
  - {t: 75, attitude: [0, -25, 0], thrust: 0.5}
  - {t: 100, setpoints: false}
