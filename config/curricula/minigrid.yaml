# One set of weights for all MiniGrid levels: small ones first, where every step teaches something.
dqn: {epsilon_steps: 3000}
stages:
  - name: Small levels
    worlds:
      - {level: MiniGrid-DoorKey-6x6-v0}
      - {level: MiniGrid-MultiRoom-N2-S4-v0}
      - {level: MiniGrid-LavaCrossingS9N1-v0}
    steps: 15000
    evaluate_every: 5000
    episodes: 15
  - name: Large levels
    worlds:
      - {level: MiniGrid-DoorKey-16x16-v0}
      - {level: MiniGrid-MultiRoom-N6-v0}
      - {level: MiniGrid-LavaCrossingS11N5-v0}
    steps: 25000
    evaluate_every: 12500
    episodes: 60
    stop_after: null
    anneal: true
