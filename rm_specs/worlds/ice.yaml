# The words of the world `ice`. They say neither that ice slips nor that lava kills.
world: ice

tiles:
  floor: {code: 0, cost: 1, roam: true, symbol: ".", colour: "#f0f0f0"}
  wall: {code: 5, symbol: "#", colour: "#3c3c3c"}
  ice: {code: 10, cost: 1, roam: true, symbol: "~", colour: "#cdeeff"}
  goal: {code: 80, cost: 1, ends: true, symbol: G, colour: "#a855f7"}
  lava: {code: 90, symbol: "^", colour: "#ff3c00"}
  unknown: {code: 255, symbol: " ", colour: "#9a9a9a"}

actions:
  up: {code: 0, motion: up}
  right: {code: 1, motion: right}
  down: {code: 2, motion: down}
  left: {code: 3, motion: left}

states:
  UNKNOWN: &walk {target: unknown, primitive: walk, actions: [up, right, down, left], entry: true}
  EXIT: {<<: *walk, target: goal}
  RECOVER: {<<: *walk, target: detour}
