# The words of MiniGrid. A code is ten times the object's index, plus its state.
world: minigrid

tiles:
  floor: {code: 10, cost: 1, roam: true, symbol: ".", colour: "#f0f0f0"}
  wall: {code: 20, symbol: "#", colour: "#3c3c3c"}
  painted_floor: {code: 30, cost: 1, roam: true, symbol: ",", colour: "#d0d0f0"}
  open_door: {code: 40, cost: 1, symbol: "/", colour: "#64ff64"}
  door: {code: 41, cost: 2, opened_by: toggle, symbol: "+", colour: "#3cc83c"}
  locked_door: {code: 42, symbol: D, colour: "#c83c3c"}
  key: {code: 50, carried: true, symbol: k, colour: "#ffd700"}
  ball: {code: 60, symbol: o, colour: "#4287f5"}
  box: {code: 70, symbol: B, colour: "#8b5a2b"}
  goal: {code: 80, cost: 1, ends: true, symbol: G, colour: "#a855f7"}
  lava: {code: 90, symbol: "^", colour: "#ff3c00"}
  unknown: {code: 255, symbol: " ", colour: "#9a9a9a"}

actions:
  left: {code: 0, motion: turn_left}
  right: {code: 1, motion: turn_right}
  forward: {code: 2, motion: forward}
  pickup: {code: 3}
  toggle: {code: 5}

states:
  UNKNOWN: &walk
    target: unknown
    primitive: explore
    actions: [toggle, forward, left, right]
    entry: true
  SCOUT: {<<: *walk, target: room_frontier}
  RECOVER: {<<: *walk, target: detour}
  EXIT: {<<: *walk, target: goal}
  ENTER: {<<: *walk, target: door}
  KEY: {target: key, primitive: pickup, actions: [forward, left, right, pickup]}
  DOOR: {target: locked_door, primitive: unlock, actions: [forward, left, right, toggle]}
