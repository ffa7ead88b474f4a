# The paper's nine stages, at the budget that the guided surface needs.
# World options that a stage leaves out come from the command line: 3 rooms by default.
stages:
  - &single
    name: Explore
    machines: [explore]
    worlds: [{rooms: 2, people: 0, lock: 0}]
    steps: 20000
    evaluate_every: 5000
    episodes: 5
    mix_tiles: 0.2
  - &chain
    <<: *single
    name: Collect keys
    machines: [explore, chain]
    worlds: [{rooms: 2, people: 0, lock: 1}]
    goal: collect_key
    steps: 12000
    evaluate_every: 3000
  - {<<: *chain, name: Unlock cupboards, goal: unlock_cupboard}
  - <<: *chain
    name: Collect keycards
    worlds: [{rooms: 2, people: 0, lock: 1, cupboard_lock: 0}]
    goal: collect_keycard
  - <<: *chain
    name: Unlock doors
    worlds: [{rooms: 2, people: 0, lock: 1, cupboard_lock: 0}]
    goal: unlock_door
  - <<: *chain
    name: Talk to people
    machines: [explore, rescue]
    worlds: [{people: 12, lock: 0}]
    goal: talk

  - &group
    name: First group
    worlds: [{lock: 0}]
    steps: 10000
    episodes: 5
    stop_after: 1
    mix_tiles: 0.2
  - {<<: *group, name: Second group, worlds: [{lock: 1, cupboard_lock: 0}]}
  - name: Full task
    steps: 60000
    evaluate_every: 20000
    episodes: 20
    stop_after: null
    anneal: true
    mix_tiles: 0.2
