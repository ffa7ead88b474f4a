# The words of rescue-gridworld 2.0.1: a heading, doors to feel and open, and fire.
world: gridworld-2

tiles:
  floor: {code: 0, cost: 1, roam: true, symbol: ".", colour: "#f0f0f0"}
  wall: {code: 5, symbol: "#", colour: "#3c3c3c"}
  locked_door: {code: 10, uses: keycard, hides: 300, symbol: D, colour: "#c83c3c"}
  hot_locked_door: {code: 15, reading_of: locked_door}
  cold_locked_door: {code: 17, reading_of: locked_door}
  # A door takes three steps: feel it, open it, and walk in.
  door: {code: 20, cost: 3, opened_by: feel, symbol: "+", colour: "#3cc83c"}
  cold_door: {code: 27, cost: 2, opened_by: open, reading_of: door, symbol: "+", colour: "#3cc8c8"}
  open_door: {code: 22, cost: 1, symbol: "/", colour: "#64ff64"}
  # With no cost it blocks every path, and is opened only as a target.
  hot_door: {code: 25, opened_by: open, reading_of: door, hides: 300, symbol: "!", colour: "#ff7800"}
  locked_cupboard: {code: 30, uses: key, symbol: C, colour: "#8b5a2b"}
  cupboard: {code: 40, symbol: c, colour: "#c9b79c"}
  keycard: {code: 50, carried: true, symbol: "$", colour: "#f08c00"}
  key: {code: 60, cost: 1, carried: true, symbol: k, colour: "#ffd700"}
  person: {code: 70, cost: 1, moves_every: 4, symbol: P, colour: "#4287f5"}
  exit: {code: 80, cost: 1, ends: true, symbol: E, colour: "#a855f7"}
  fire: {code: 90, symbol: "^", colour: "#ff3c00"}
  unknown: {code: 255, hides: 6, symbol: " ", colour: "#9a9a9a"}

actions:
  forward: {code: 0, motion: forward}
  left: {code: 1, motion: turn_left}
  right: {code: 2, motion: turn_right}
  collect_key: {code: 3}
  unlock_cupboard: {code: 4}
  collect_keycard: {code: 5}
  unlock_door: {code: 6}
  talk: {code: 7}
  feel: {code: 8}
  open: {code: 9}

hazard:
  tile: fire
  spreads_every: 60
  stopped_by: [wall]
  probe: {action: feel, alarm: hot_door, all_clear: cold_door, ahead: 7, side: 2, flare: 3}

# What a state of each name means here, unless its machine says otherwise.
states:
  UNKNOWN: &walk
    target: unknown
    primitive: explore
    actions: [feel, open, forward, left, right]
    entry: true
  SCOUT: {<<: *walk, target: room_frontier}
  ENTER: {<<: *walk, target: next_room}
  COMB: {<<: *walk, target: room_unseen}
  SWEEP: {<<: *walk, target: unseen}
  RECOVER: {<<: *walk, target: detour}
  EXIT: {<<: *walk, target: exit}
  RETREAT: {<<: *walk, target: exit}
  FIND: {<<: *walk, target: person}
  PERSON: {target: person, primitive: talk, actions: [forward, left, right, talk]}
  KEY: {target: key, primitive: collect_key, actions: [forward, left, right, collect_key]}
  CUPBOARD:
    target: locked_cupboard
    primitive: unlock_cupboard
    actions: [forward, left, right, unlock_cupboard]
  KEYCARD:
    target: keycard
    primitive: collect_keycard
    actions: [forward, left, right, collect_keycard]
  DOOR: {target: locked_door, primitive: unlock_door, actions: [forward, left, right, unlock_door]}
  BREACH: {<<: *walk, target: hot_door}
