# An ROV ignores a pulse of noise on one probe, and surfaces for a real leak at another.
duration: 60
fence:
  zones:
    - {name: harbour, kind: inclusion, circle: {center: [0, 0], radius: 30}, floor: -15}
vehicle: {type: sub, start: [0, 0, -8], wind: [0.2, 0]}
events:
  - {t: 0, velocity: [1, 0, -0.5]}
  - {t: 10, leak: {stern: true}}
  - {t: 10.9, leak: {stern: false}}
  - {t: 30, leak: {bow: true}}
