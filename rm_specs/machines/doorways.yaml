# Get into the next room.
nodes:
  # Look behind a door that is not locked.
  - {name: ENTER, peak: 5, sigma: 5}
  # Open a door that felt hot. The fire then leaps, so the mission says when that is worth it.
  - {name: BREACH, peak: 5, sigma: 5}
  - {name: GOAL}

edges:
  - {source: ENTER, target: GOAL}
  - {source: BREACH, target: GOAL}
