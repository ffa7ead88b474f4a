# Cross the ice. It names no kind of surface, so training may learn one.
mission: ice
world: worlds/ice.yaml
machines: [machines/cross.yaml]
policies: ice

priorities:
  - {state: cross.RECOVER, priority: 30}
  - {state: cross.EXIT, priority: 20}
  - {state: cross.UNKNOWN, priority: 10}
