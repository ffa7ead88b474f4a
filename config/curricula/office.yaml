# For Office World. Its steps are few and all alike, so each is learned from many times.
dqn:
  learning_starts: 8
  update_every: 1
  gradient_steps: 4
  batch_size: 64
  epsilon_steps: 200
  gamma: 0.5
stages:
  - name: Walk
    worlds: [{max_steps: 60}]
    steps: 600
    evaluate_every: 300
    episodes: 94
    stop_after: null
    anneal: true
    mix_tiles: 0.5
