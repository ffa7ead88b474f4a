# Reach the goal of a MiniGrid level, past doors, locks and lava.
mission: minigrid
world: worlds/minigrid.yaml
machines: [machines/reach.yaml, machines/unlock.yaml]
policies: minigrid
surface: {crop: 3}

priorities:
  - {state: reach.RECOVER, priority: 100}
  - {state: reach.EXIT, priority: 90}
  - {state: unlock.DOOR, priority: 70}
  - {state: unlock.KEY, priority: 60}
  - {state: reach.ENTER, priority: 50}
  - {state: reach.UNKNOWN, priority: 30}
