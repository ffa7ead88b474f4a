# Lead everyone out of a rescue-gridworld 1.1.0 building.
mission: rescue
world: worlds/gridworld.yaml
machines: [machines/explore.yaml, machines/chain.yaml, machines/rescue.yaml]
policies: rescue
# `pbrms tune` may reorder the open ranks. Until its choices are given, the priorities hold.
open: {plan: plans/rescue-order.yaml}

priorities:
  - {state: explore.RECOVER, priority: 100}
  - {state: explore.RETREAT, priority: 95}
  - {state: rescue.PERSON, priority: 90}
  - {state: rescue.FIND, priority: 85}

  # Errands on the way, then the rest of the room, then the errands that are left.
  - {state: chain.KEYCARD, priority: 72, within: 2}
  - {state: chain.CUPBOARD, priority: 71, within: 2}
  - {state: chain.KEY, priority: 70, within: 4}
  - {state: explore.SCOUT, priority: 60, open: true}
  - {state: chain.KEY, priority: 52, open: true}
  - {state: chain.KEYCARD, priority: 51, open: true}
  - {state: chain.CUPBOARD, priority: 50, open: true}

  # On a battery, new ground finds more people per step than a second look does.
  - {state: explore.COMB, priority: 40, when: not on_battery, open: true}

  # Whichever is nearer: new ground, or a door to it.
  - {state: explore.UNKNOWN, priority: 36, within: 8, open: true}
  - {state: chain.DOOR, priority: 35, within: 30, open: true}
  - {state: explore.UNKNOWN, priority: 34, within: 40, open: true}
  - {state: chain.DOOR, priority: 33, within: 90, open: true}
  - {state: explore.UNKNOWN, priority: 32, within: 120, open: true}
  - {state: chain.DOOR, priority: 31, open: true}
  - {state: explore.UNKNOWN, priority: 30, open: true}

  - {state: explore.SWEEP, priority: 20}
  - {state: explore.EXIT, priority: 10}
