# Lead everyone out of a rescue-gridworld 2.0.1 building, which may be on fire.
mission: fire
world: worlds/gridworld-2.yaml
machines:
  [machines/explore.yaml, machines/chain.yaml, machines/rescue.yaml, machines/doorways.yaml]
policies: fire
open: {plan: plans/fire-order.yaml}
surface: {crop: 3}

# A building has two exits. If all the safe ground is searched and only one was seen, the other
# lies beyond the fire, and the agent goes on without a way back. That pays in a few rooms only:
# in more, the fire wins the race to the other exit too often.
keep_way_out: count(exit) > 1 or area > 1500 or spent(COMB) + spent(SWEEP) + spent(EXIT) == 0

priorities:
  - {state: explore.RECOVER, priority: 100}
  - {state: explore.RETREAT, priority: 95}
  # A flare is three cells, so it cannot reach an agent that has more clear ground around it.
  - {state: doorways.BREACH, priority: 92, within: 1, when: clearance > 3}
  - {state: rescue.PERSON, priority: 90}
  - {state: rescue.FIND, priority: 85}

  # A burning room can be entered only early, and any room may be the one. So errands and doors
  # come first, and a room is scouted only as far as it takes to open the next.
  - {state: chain.KEYCARD, priority: 72, within: 5, open: true}
  - {state: chain.CUPBOARD, priority: 71, within: 5, open: true}
  - {state: chain.KEY, priority: 70, open: true}
  - {state: chain.KEYCARD, priority: 69, open: true}
  - {state: chain.CUPBOARD, priority: 68, open: true}
  - {state: doorways.ENTER, priority: 63, within: 12, open: true}
  - {state: chain.DOOR, priority: 62, within: 12, open: true}
  - {state: doorways.ENTER, priority: 61, within: 30, open: true}
  - {state: chain.DOOR, priority: 60, within: 30, open: true}
  - {state: explore.SCOUT, priority: 50, open: true}

  # Whichever is nearer: new ground, or a door to it.
  - {state: explore.UNKNOWN, priority: 34, within: 40, open: true}
  - {state: chain.DOOR, priority: 33, within: 90, open: true}
  - {state: explore.UNKNOWN, priority: 32, within: 120, open: true}
  - {state: chain.DOOR, priority: 31, open: true}
  - {state: explore.UNKNOWN, priority: 30, open: true}

  # Second looks come last, and end well inside the simulator's time limit.
  - {state: explore.COMB, priority: 25, when: step < area, open: true}
  - {state: explore.SWEEP, priority: 20, when: step < area, open: true}
  - {state: explore.EXIT, priority: 10, open: true}
  # Cut off from every exit: a hot door is the last hope.
  - {state: doorways.BREACH, priority: 5, open: true}
