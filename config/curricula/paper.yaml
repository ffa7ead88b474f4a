# The paper's nine stages with its Table 1 and its raw surface: up to 6.75 million steps.
# It does not give the layers, the batch or U, which are Stable-Baselines3's defaults here.
surface: {kind: raw, crop: 7, discount: 0.9}

dqn:
  learning_rate: 3.0e-5
  weight_decay: 0
  gamma: 0.9
  epsilon_start: 1.0
  epsilon_end: 0.01
  epsilon_steps: 100000
  buffer_size: 500000
  target_update: 100
  batch_size: 32
  update_every: 4
  gradient_steps: 1
  sight: null
  symmetries: false
  clutter: 0

stages:
  - &single
    name: Explore
    machines: [explore]
    worlds: [{rooms: 2, people: 0, lock: 0}]
    steps: 750000
    evaluate_every: 10000
    episodes: 25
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
  - {<<: *unlocked, name: Unlock doors, goal: unlock_door}
  - {<<: *single, name: Talk to people, machines: [explore, rescue], worlds: [{lock: 0}], goal: talk}

  - &group
    name: First group
    worlds: [{lock: 0}]
    steps: 750000
    evaluate_every: 10000
    episodes: 25
    epsilon: 0.2
  - {<<: *group, name: Second group, worlds: [{lock: 1, cupboard_lock: 0}]}
  - {<<: *group, name: Full task, worlds: [{}]}
