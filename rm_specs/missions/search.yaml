# A robot finds everyone in a building that it has never seen, talks to each, and comes home.
mission: search
world: worlds/robot.yaml
machines: [machines/search.yaml, machines/person.yaml]
policies: search
# Just under one in twenty, which rescuers may take as an all-clear.
limits: {risk: 0.048}

priorities:
  - {state: search.RECOVER, priority: 100}
  # A step is 0.2 s. Once the robot has turned back, a little time gained does not turn it again.
  - state: search.FINISH
    priority: 96
    when: at_home and (aborted or lost or spare_steps(floor) < 120)
  - state: search.RETREAT
    priority: 95
    when: aborted or lost or spare_steps(floor) < 50 or (spent(RETREAT) > 0 and spare_steps(floor) < 120)

  - {state: person.TALK, priority: 90}
  - {state: person.APPROACH, priority: 85}

  - {state: search.LOOK, priority: 70}
  - {state: search.SEARCH, priority: 60}
  - {state: search.SWEEP, priority: 50}
  - {state: search.RETURN, priority: 20}
  - {state: search.FINISH, priority: 10}
