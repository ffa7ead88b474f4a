# Search the building, then leave. Targets and primitives come from the world's vocabulary.
nodes:
  # See all of this room.
  - {name: SCOUT, peak: 5, sigma: 5}
  # Look again where someone may have slipped past, before leaving the room.
  - {name: COMB, peak: 5, sigma: 5, when: findable > 0.2 * risk and spent(COMB) < 6 * area}
  # Go to the nearest ground that was never seen.
  - {name: UNKNOWN, peak: 5, sigma: 5}
  # Go back over the building. The second term ends a search that cannot reach the risk.
  - {name: SWEEP, peak: 5, sigma: 5, when: findable > risk and spent(SWEEP) < 2 * area}
  - {name: EXIT, peak: 5, sigma: 5}
  # Leave now: the operator says so, or the battery does.
  - {name: RETREAT, peak: 5, sigma: 5, when: aborted or spare_steps(exit) < 3}
  # Step aside, to get a policy out of a loop.
  - {name: RECOVER, peak: 5, sigma: 5, when: stalled}
  - {name: GOAL}

edges:
  - {source: SCOUT, target: COMB}
  - {source: COMB, target: UNKNOWN}
  - {source: UNKNOWN, target: SWEEP}
  - {source: SWEEP, target: EXIT}
  - {source: EXIT, target: GOAL}
  - {source: RETREAT, target: GOAL}
  - {source: RECOVER, target: SCOUT}
