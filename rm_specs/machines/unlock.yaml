# A key opens the door that shares its id.
instances: per_id

nodes:
  - {name: KEY, peak: 5, sigma: 5}
  - {name: DOOR, peak: 5, sigma: 5}
  - {name: GOAL}

edges:
  - {source: KEY, target: DOOR, when: has(key)}
  - {source: DOOR, target: GOAL}
