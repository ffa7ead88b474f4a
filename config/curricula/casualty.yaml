# For the casualty mission. Many casualties give each treatment enough practice.
stages:
  - name: Treat
    worlds: [{people: 40}, {people: 10}]
    steps: 60000
    evaluate_every: 15000
    episodes: 4
    mix_tiles: 0.2
  - name: Settle
    worlds: [{people: 40}, {people: 10, cell_size: 0.4}, {people: 3, cell_size: 0.3}]
    steps: 60000
    evaluate_every: 20000
    episodes: 12
    stop_after: null
    anneal: true
    mix_tiles: 0.2
