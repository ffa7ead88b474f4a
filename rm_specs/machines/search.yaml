# Search a building with a robot, and come back to the start.
nodes:
  # Drive to the next stop of a tour from which all the unsearched floor can be seen.
  # The guard allows several times what a search takes, and only makes sure that it ends.
  - {name: SEARCH, when: spent(SEARCH) < 1500 + 60 * area}
  # At a stop, turn to whatever is worth a look.
  - {name: LOOK}
  # Go over searched ground again, for people who walk. The second term ends it in any case.
  - {name: SWEEP, when: findable > risk and spent(SWEEP) < 2 * spent(SEARCH) + 1000}
  - {name: RETURN}
  # Go home now. The mission says when.
  - {name: RETREAT}
  # Turn once round after a stall, which shows whether the lidar's silent beams work.
  - {name: RECOVER, when: stalled}
  - {name: FINISH}
  - {name: GOAL}

edges:
  - {source: SEARCH, target: LOOK}
  - {source: LOOK, target: SWEEP}
  - {source: SWEEP, target: RETURN}
  - {source: RETURN, target: FINISH}
  - {source: RETREAT, target: FINISH}
  - {source: RECOVER, target: SEARCH}
  - {source: FINISH, target: GOAL}
