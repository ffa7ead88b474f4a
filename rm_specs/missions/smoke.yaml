# Save the victims before the smoke gets them. `pbrms tune` learns when a flame comes first.
mission: smoke
world: worlds/smoke.yaml
machines: [machines/victim.yaml, machines/flames.yaml]
policies: smoke
open: {plan: plans/smoke-order.yaml}

priorities:
  - {state: victim.SAVE, priority: 20, open: true}
  - {state: flames.DOUSE, priority: 10, open: true}
