# Reach a person and talk to them, so that they follow.
instances: per_thing

nodes:
  - {name: PERSON, peak: 5, sigma: 5, when: visible}
  # Out of view: go to where they most probably are.
  - {name: FIND, peak: 5, sigma: 5, entry: false}
  - {name: GOAL}

edges:
  - {source: PERSON, target: GOAL}
  - {source: PERSON, target: FIND, when: not visible}
  - {source: FIND, target: GOAL}
  - {source: FIND, target: PERSON, when: visible}
