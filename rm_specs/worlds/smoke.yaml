# The words of the world `smoke`.
world: smoke
fully_visible: true

tiles:
  floor: {code: 0, cost: 1, roam: true, symbol: ".", colour: "#f0f0f0"}
  wall: {code: 5, symbol: "#", colour: "#3c3c3c"}
  victim: {code: 70, cost: 1, symbol: P, colour: "#4287f5"}
  flame: {code: 90, cost: 1, symbol: "^", colour: "#ff3c00"}
  unknown: {code: 255, symbol: " ", colour: "#9a9a9a"}

actions:
  up: {code: 0, motion: up}
  right: {code: 1, motion: right}
  down: {code: 2, motion: down}
  left: {code: 3, motion: left}
  save: {code: 4}
  douse: {code: 5}
