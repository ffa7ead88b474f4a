# Lead everyone out of a rescue-gridworld 2.0.1 building, which may be on fire.
mission: fire
world: worlds/gridworld-2.yaml
machines: [machines/explore.yaml, machines/chain.yaml, machines/rescue.yaml, machines/breach.yaml]
policies: fire
surface: {crop: 3}

priorities:
  - {state: explore.RECOVER, priority: 100}
  - {state: explore.RETREAT, priority: 95}
  - {state: breach.BREACH, priority: 92, within: 1, when: clearance > 3}
  - {state: rescue.PERSON, priority: 90}
  - {state: rescue.FIND, priority: 85}

  - {state: chain.KEYCARD, priority: 72, within: 5}
  - {state: chain.CUPBOARD, priority: 71, within: 5}
  - {state: chain.KEY, priority: 70, within: 6}
  - {state: explore.SCOUT, priority: 60}
  - {state: chain.KEY, priority: 52}
  - {state: chain.KEYCARD, priority: 51}
  - {state: chain.CUPBOARD, priority: 50}

  - {state: explore.UNKNOWN, priority: 36, within: 8}
  - {state: chain.DOOR, priority: 35, within: 30}
  - {state: explore.UNKNOWN, priority: 34, within: 40}
  - {state: chain.DOOR, priority: 33, within: 90}
  - {state: explore.UNKNOWN, priority: 32, within: 120}
  - {state: chain.DOOR, priority: 31}
  - {state: explore.UNKNOWN, priority: 30}

  - {state: explore.COMB, priority: 25, when: step < area}
  - {state: explore.SWEEP, priority: 20, when: step < area}
  - {state: explore.EXIT, priority: 10}
  - {state: breach.BREACH, priority: 5}
