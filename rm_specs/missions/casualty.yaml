# The mission of the paper's introduction: triage, aid, and a second check, for everyone found.
mission: casualty
world: worlds/casualty.yaml
machines: [machines/rounds.yaml, machines/casualty.yaml]
policies: casualty

priorities:
  - {state: rounds.RECOVER, priority: 100}
  - {state: rounds.RETREAT, priority: 95}
  # Someone who has had no help comes before someone who is due a second look.
  - {state: casualty.AID, priority: 80}
  - {state: casualty.TRIAGE, priority: 70}
  - {state: casualty.CHECK, priority: 60}
  - {state: rounds.SCOUT, priority: 40}
  - {state: rounds.UNKNOWN, priority: 30}
  - {state: rounds.STAND_BY, priority: 20}
  - {state: rounds.EXIT, priority: 10}
