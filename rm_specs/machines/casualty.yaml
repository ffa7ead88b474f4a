# One casualty. Every id that is seen gets its own copy of this machine, with its own clock.
instances: per_id

nodes:
  - {name: TRIAGE}
  - {name: AID}
  # Until the wait is over the state is not valid, so the agent does something else.
  - {name: CHECK, when: elapsed >= 40}
  - {name: GOAL}

edges:
  - {source: TRIAGE, target: AID}
  - {source: AID, target: CHECK}
  - {source: CHECK, target: GOAL}
