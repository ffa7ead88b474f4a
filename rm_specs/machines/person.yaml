# Reach a person with a robot, and talk to them once.
instances: per_thing

nodes:
  - {name: APPROACH}
  - {name: TALK}
  - {name: GOAL}
  - {name: UNHEARD, failure: true}

edges:
  - {source: APPROACH, target: UNHEARD, when: failures >= 4}
  - {source: APPROACH, target: TALK, when: near}
  - {source: TALK, target: GOAL}
  # They have moved, or the skill failed. After a failure the robot goes nearer.
  - {source: TALK, target: APPROACH, when: not near or failures >= 4}
