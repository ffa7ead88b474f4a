# A key opens a cupboard, whose keycard opens a door. The four share an id.
instances: per_id

nodes:
  - {name: KEY, peak: 5, sigma: 5}
  - {name: CUPBOARD, peak: 5, sigma: 5}
  - {name: KEYCARD, peak: 5, sigma: 5}
  - {name: DOOR, peak: 5, sigma: 5}
  - {name: GOAL}

edges:
  # A cupboard that is open already needs no key.
  - {source: KEY, target: KEYCARD, when: known(keycard)}
  - {source: KEY, target: CUPBOARD, when: has(key)}
  - {source: CUPBOARD, target: KEYCARD, when: known(keycard)}
  - {source: KEYCARD, target: DOOR, when: has(keycard)}
  - {source: DOOR, target: GOAL}
