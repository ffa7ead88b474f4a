# See the whole building once, since casualties lie still. Leave when nobody waits for a check.
nodes:
  - {name: SCOUT}
  - {name: UNKNOWN}
  - {name: STAND_BY, when: known(aided)}
  - {name: EXIT, when: not known(aided)}
  - {name: RETREAT, when: aborted or spare_steps(exit) < 3}
  - {name: RECOVER, when: stalled}
  - {name: GOAL}

edges:
  - {source: SCOUT, target: UNKNOWN}
  - {source: UNKNOWN, target: STAND_BY}
  - {source: STAND_BY, target: EXIT}
  - {source: EXIT, target: GOAL}
  - {source: RETREAT, target: GOAL}
  - {source: RECOVER, target: SCOUT}
