# Office World: bring coffee to the office.
mission: office
world: worlds/office.yaml
machines: [machines/office-coffee.yaml]
policies: office
surface: {kind: guided, crop: 3}

priorities:
  - {state: office-coffee, priority: 1}
