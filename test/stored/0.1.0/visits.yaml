mission: visits
world: worlds/gridworld.yaml
machines: [look.yaml, visit.yaml]
priorities:
  - {state: visit.PERSON, priority: 3}
  - {state: look.UNKNOWN, priority: 2}
