# A field with a building and a mast. Metres east and north of the origin; heights above home.
origin: {lat: -35.363261, lon: 149.16523}
zones:
  - {name: field, kind: inclusion, polygon: [[0, 0], [400, 0], [400, 300], [0, 300]], ceiling: 100}
  - {name: building, kind: exclusion, polygon: [[250, 120], [320, 120], [320, 200], [250, 200]]}
  - {name: mast, kind: exclusion, circle: {center: [60, 240], radius: 10}}
