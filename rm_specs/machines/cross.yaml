# Find the goal, and go there.
nodes:
  - {name: UNKNOWN}
  - {name: EXIT}
  # Step aside, to get a policy out of a loop.
  - {name: RECOVER, when: stalled}
  - {name: GOAL}

edges:
  - {source: UNKNOWN, target: EXIT}
  - {source: EXIT, target: GOAL}
  - {source: RECOVER, target: UNKNOWN}
