# Victims come first in the mission's fixed order, so dousing needs a stage of its own.
dqn: {learning_rate: 0.006, target_update: 24, epsilon_steps: 2500, epsilon_end: 0.3}

stages:
  - {name: Douse, machines: [flames], goal: douse, steps: 6000, evaluate_every: 6000}
  - {name: Save, steps: 10000, evaluate_every: 10000, stop_after: null, anneal: true}
