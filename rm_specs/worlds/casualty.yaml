# The words of the casualty world. A casualty's tile shows how far their treatment has come.
world: casualty

tiles:
  floor: {code: 0, cost: 1, roam: true, symbol: ".", colour: "#f0f0f0"}
  wall: {code: 5, symbol: "#", colour: "#3c3c3c"}
  hurt: {code: 71, cost: 1, symbol: H, colour: "#dc2626"}
  triaged: {code: 72, cost: 1, symbol: T, colour: "#f08c00"}
  aided: {code: 73, cost: 1, symbol: A, colour: "#16a34a"}
  exit: {code: 80, cost: 1, ends: true, symbol: E, colour: "#a855f7"}
  unknown: {code: 255, symbol: " ", colour: "#9a9a9a"}

actions:
  up: {code: 0, motion: up}
  down: {code: 1, motion: down}
  left: {code: 2, motion: left}
  right: {code: 3, motion: right}
  triage: {code: 9}
  aid: {code: 10}
  check: {code: 11}

states:
  UNKNOWN: &walk {target: unknown, primitive: explore, actions: [up, down, left, right], entry: true}
  SCOUT: {<<: *walk, target: room_frontier}
  STAND_BY: {<<: *walk, target: detour}
  RECOVER: {<<: *walk, target: detour}
  EXIT: {<<: *walk, target: exit}
  RETREAT: {<<: *walk, target: exit}
  TRIAGE: {target: hurt, primitive: triage, actions: [up, down, left, right, triage]}
  AID: {target: triaged, primitive: aid, actions: [up, down, left, right, aid]}
  CHECK: {target: aided, primitive: check, actions: [up, down, left, right, check]}
