# Find the way to the goal, from room to room.
nodes:
  # Go to the nearest ground that was never seen.
  - {name: UNKNOWN, peak: 5, sigma: 5}
  # Open a shut door.
  - {name: ENTER, peak: 5, sigma: 5}
  - {name: EXIT, peak: 5, sigma: 5}
  # Step aside, to get a policy out of a loop.
  - {name: RECOVER, peak: 5, sigma: 5, when: stalled}
  - {name: GOAL}

edges:
  - {source: UNKNOWN, target: ENTER}
  - {source: ENTER, target: EXIT}
  - {source: EXIT, target: GOAL}
  - {source: RECOVER, target: UNKNOWN}
