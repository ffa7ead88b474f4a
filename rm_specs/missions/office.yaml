# Office World: fetch coffee and the mail, in either order, and bring them to the office.
mission: office
world: worlds/office.yaml
machines: [machines/office.yaml]
policies: office
surface: {kind: guided, crop: 3}

priorities:
  - {state: office, priority: 1}
