# The words of Office World. A tile's label is the letter that text files call it by.
world: office
fully_visible: true
walls: {up: 16, right: 32, down: 64, left: 128}

tiles:
  floor: {code: 0, cost: 1, roam: true, symbol: ".", colour: "#f0f0f0"}
  wall: {code: 1, symbol: "#", colour: "#3c3c3c"}
  a: {code: 2, cost: 1, symbol: A, colour: "#4287f5"}
  b: {code: 3, cost: 1, symbol: B, colour: "#06b6d4"}
  c: {code: 4, cost: 1, symbol: C, colour: "#1e3a8a"}
  d: {code: 5, cost: 1, symbol: D, colour: "#93c5fd"}
  mail: {code: 6, cost: 1, labels: [e], symbol: m, colour: "#f08c00"}
  coffee: {code: 7, cost: 1, labels: [f], symbol: c, colour: "#8b5a2b"}
  office: {code: 8, cost: 1, labels: [g], symbol: o, colour: "#a855f7"}
  h: {code: 9, cost: 1, symbol: H, colour: "#ffd700"}
  plant: {code: 10, cost: 1, labels: [n], symbol: "*", colour: "#16a34a"}
  unknown: {code: 255, symbol: " ", colour: "#9a9a9a"}

actions:
  up: {code: 0, motion: up}
  right: {code: 1, motion: right}
  down: {code: 2, motion: down}
  left: {code: 3, motion: left}

states:
  COFFEE: &walk {target: coffee, primitive: walk, actions: [up, right, down, left]}
  MAIL: {<<: *walk, target: mail}
  EITHER: {<<: *walk, target: [coffee, mail]}
  OFFICE: {<<: *walk, target: office}
  A: {<<: *walk, target: a}
  B: {<<: *walk, target: b}
  C: {<<: *walk, target: c}
  D: {<<: *walk, target: d}
