# Put out the nearest flame, and start again.
nodes:
  - {name: DOUSE, target: flame, primitive: douse, actions: [up, right, down, left, douse]}
  - {name: GOAL}

edges:
  - {source: DOUSE, target: GOAL}
