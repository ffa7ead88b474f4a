# Office World: visit A, B, C and D in turn.
mission: office
world: worlds/office.yaml
machines: [machines/office-patrol.yaml]
policies: office
surface: {kind: guided, crop: 3}

priorities:
  - {state: office-patrol, priority: 1}
