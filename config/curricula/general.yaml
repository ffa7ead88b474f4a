# For a mission with no curriculum of its own: the whole task, in the world as it is given.
stages:
  - name: Learn
    steps: 100000
    evaluate_every: 20000
    episodes: 5
    mix_tiles: 0.2
  - name: Settle
    steps: 60000
    evaluate_every: 20000
    episodes: 15
    stop_after: null
    anneal: true
    mix_tiles: 0.2
