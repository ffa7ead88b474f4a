# For rescue-gridworld 2.0.1. Small buildings with every door locked give each task its practice.
dqn: {epsilon_steps: 3000}
stages:
  - name: Doors and people
    worlds: [{rooms: 2, people: 10, lock: 1, max_steps: 900}, {rooms: 4, lock: 0, max_steps: 300}]
    steps: 40000
    evaluate_every: 40000
    episodes: 2
    mix_tiles: 0.2
  - name: Fire
    worlds: [{rooms: 4, people: 10, lock: 1, fire: true, max_steps: 700}]
    steps: 40000
    evaluate_every: 40000
    episodes: 4
    stop_after: null
    anneal: true
    mix_tiles: 0.2
