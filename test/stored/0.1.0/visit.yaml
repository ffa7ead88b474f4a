instances: per_thing
nodes:
  - {name: PERSON}
  - {name: GOAL}
  - {name: TOO_LATE, terminal: true}
edges:
  - {source: PERSON, target: GOAL}
  - {source: PERSON, target: TOO_LATE, when: elapsed >= 2}
