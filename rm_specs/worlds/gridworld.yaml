# The words of rescue-gridworld 1.1.0.
world: gridworld

tiles:
  floor: {code: 0, cost: 1, roam: true, symbol: ".", colour: "#f0f0f0"}
  wall: {code: 5, symbol: "#", colour: "#3c3c3c"}
  locked_door: {code: 10, uses: keycard, hides: 300, symbol: D, colour: "#c83c3c"}
  door: {code: 20, cost: 1, symbol: "/", colour: "#3cc83c"}
  locked_cupboard: {code: 30, uses: key, symbol: C, colour: "#8b5a2b"}
  cupboard: {code: 40, symbol: c, colour: "#c9b79c"}
  keycard: {code: 50, carried: true, symbol: "$", colour: "#f08c00"}
  key: {code: 60, cost: 1, carried: true, symbol: k, colour: "#ffd700"}
  person: {code: 70, cost: 1, moves_every: 3, symbol: P, colour: "#4287f5"}
  exit: {code: 80, cost: 1, ends: true, symbol: E, colour: "#a855f7"}
  unknown: {code: 255, hides: 6, symbol: " ", colour: "#9a9a9a"}

actions:
  up: {code: 0, motion: up}
  down: {code: 1, motion: down}
  left: {code: 2, motion: left}
  right: {code: 3, motion: right}
  collect_key: {code: 4}
  unlock_cupboard: {code: 5}
  collect_keycard: {code: 6}
  unlock_door: {code: 7}
  talk: {code: 8}

# What a state of each name means here, unless its machine says otherwise.
states:
  UNKNOWN: &walk {target: unknown, primitive: explore, actions: [up, down, left, right], entry: true}
  SCOUT: {<<: *walk, target: room_frontier}
  COMB: {<<: *walk, target: room_unseen}
  SWEEP: {<<: *walk, target: unseen}
  RECOVER: {<<: *walk, target: detour}
  EXIT: {<<: *walk, target: exit}
  RETREAT: {<<: *walk, target: exit}
  FIND: {<<: *walk, target: person}
  PERSON: {target: person, primitive: talk, actions: [up, down, left, right, talk]}
  KEY: {target: key, primitive: collect_key, actions: [up, down, left, right, collect_key]}
  CUPBOARD:
    target: locked_cupboard
    primitive: unlock_cupboard
    actions: [up, down, left, right, unlock_cupboard]
  KEYCARD:
    target: keycard
    primitive: collect_keycard
    actions: [up, down, left, right, collect_keycard]
  DOOR: {target: locked_door, primitive: unlock_door, actions: [up, down, left, right, unlock_door]}
