# Full stick at the building, a goal behind two unmapped obstacles, then a lost ground link.
duration: 180
fence: ../demo_site.yaml
parameters: {margin: 2, max_speed: 15, cruise_speed: 5, clearance: 5}
vehicle: {start: [100, 160, 20], wind: [3, 0]}
obstacles:
  - {circle: {center: [290, 235], radius: 8}}
  - {polygon: [[340, 190], [344, 190], [344, 250], [340, 250]]}
events:
  - {t: 0, velocity: [15, 0, 0]}
  - {t: 25, goal: [380, 160, 20]}
  - {t: 85, gcs_link: false}
