# The paper's nine stages, at the budget that the guided surface needs.
# World options that a stage leaves out come from the command line: 3 rooms by default.
dqn: {learning_rate: 0.006, target_update: 24, epsilon_steps: 3000, epsilon_end: 0.3}

stages:
  - &single
    name: Explore
    machines: [explore]
    worlds: [{rooms: 2, people: 0, lock: 0}]
    steps: 8000
    evaluate_every: 2000
    episodes: 5
    mix_tiles: 0.2
  - &chain
    <<: *single
    name: Collect keys
    machines: [explore, chain]
    worlds: [{rooms: 2, people: 0, lock: 1}]
    goal: collect_key
  - {<<: *chain, name: Unlock cupboards, goal: unlock_cupboard}
  - &unlocked
    <<: *chain
    name: Collect keycards
    worlds: [{rooms: 2, people: 0, lock: 1, cupboard_lock: 0}]
    goal: collect_keycard
  - {<<: *unlocked, name: Unlock doors, goal: unlock_door, steps: 12000, evaluate_every: 4000}
  - <<: *single
    name: Talk to people
    machines: [explore, rescue]
    worlds: [{people: 6, lock: 0}]
    goal: talk

  - &group
    name: First group
    worlds: [{lock: 0}]
    steps: 6000
    evaluate_every: 2000
    episodes: 5
    stop_after: 1
    mix_tiles: 0.2
  - {<<: *group, name: Second group, worlds: [{lock: 1, cupboard_lock: 0}]}
  - <<: *group
    name: Full task
    worlds: [{}]
    steps: 12000
    evaluate_every: 6000
    episodes: 8
    stop_after: null
    anneal: true
