# One short stage. The curriculum `general` learns the ice too, in about five times as long.
dqn: {learning_rate: 0.006, update_every: 32, target_update: 24, epsilon_steps: 5000, epsilon_end: 0.3}

stages:
  - {name: Cross, steps: 25000, evaluate_every: 25000, episodes: 30, stop_after: null, anneal: true}
