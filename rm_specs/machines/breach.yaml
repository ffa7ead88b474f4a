# Open a door that felt hot. The fire then leaps, so the mission says when that is worth it.
nodes:
  - {name: BREACH, peak: 5, sigma: 5}
  - {name: GOAL}

edges:
  - {source: BREACH, target: GOAL}
