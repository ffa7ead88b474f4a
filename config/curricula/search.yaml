# For a robot's search, in generated buildings. The two DQNs learn to drive and to turn.
dqn:
  learning_rate: 0.003
  weight_decay: 0.001
  gamma: 0.7
  update_every: 16
  gradient_steps: 2
  target_update: 100
  epsilon_steps: 5000
  epsilon_end: 0.15

stages:
  - name: Drive
    worlds: [{rooms: 3, max_steps: 500}]
    steps: 15000
    evaluate_every: 15000
    episodes: 1
  # The inputs are shares of a robot's limits, so one pair of DQNs can serve different robots.
  - name: Search
    worlds:
      - {rooms: 3, max_steps: 3000}
      - {rooms: 3, max_steps: 3000, world_config: ../buildings/quick-robot.yaml}
      - {rooms: 3, max_steps: 3000}
      - {rooms: 2, max_steps: 3000, world_config: ../buildings/slow-robot.yaml}
    steps: 50000
    evaluate_every: 50000
    episodes: 4
    stop_after: null
    anneal: true
