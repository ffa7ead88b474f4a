# Reach a victim, and save them.
instances: per_thing

nodes:
  - {name: SAVE, target: victim, primitive: save, actions: [up, right, down, left, save]}
  - {name: GOAL}

edges:
  - {source: SAVE, target: GOAL}
