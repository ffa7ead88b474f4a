# The words of a robot that drives. Its map is in metres, and its moves are velocities.
world: robot

tiles:
  floor: {code: 0, cost: 1, symbol: ".", colour: "#f0f0f0"}
  wall: {code: 5, symbol: "#", colour: "#3c3c3c"}
  person: {code: 70, sought: true, symbol: P, colour: "#4287f5"}
  unknown: {code: 255, symbol: " ", colour: "#9a9a9a"}

# Speeds and turn rates are shares of the robot's own limits.
actions:
  stand: {code: 0, motion: drive, speed: 0, turn: 0}
  stand_veer_left: {code: 1, motion: drive, speed: 0, turn: 0.15}
  stand_veer_right: {code: 2, motion: drive, speed: 0, turn: -0.15}
  stand_left: {code: 3, motion: drive, speed: 0, turn: 0.45}
  stand_right: {code: 4, motion: drive, speed: 0, turn: -0.45}
  stand_hard_left: {code: 5, motion: drive, speed: 0, turn: 1}
  stand_hard_right: {code: 6, motion: drive, speed: 0, turn: -1}
  creep: {code: 7, motion: drive, speed: 0.4, turn: 0}
  creep_veer_left: {code: 8, motion: drive, speed: 0.4, turn: 0.15}
  creep_veer_right: {code: 9, motion: drive, speed: 0.4, turn: -0.15}
  creep_left: {code: 10, motion: drive, speed: 0.4, turn: 0.45}
  creep_right: {code: 11, motion: drive, speed: 0.4, turn: -0.45}
  creep_hard_left: {code: 12, motion: drive, speed: 0.4, turn: 1}
  creep_hard_right: {code: 13, motion: drive, speed: 0.4, turn: -1}
  go: {code: 14, motion: drive, speed: 1, turn: 0}
  go_veer_left: {code: 15, motion: drive, speed: 1, turn: 0.15}
  go_veer_right: {code: 16, motion: drive, speed: 1, turn: -0.15}
  go_left: {code: 17, motion: drive, speed: 1, turn: 0.45}
  go_right: {code: 18, motion: drive, speed: 1, turn: -0.45}
  go_hard_left: {code: 19, motion: drive, speed: 1, turn: 1}
  go_hard_right: {code: 20, motion: drive, speed: 1, turn: -1}
  talk: {code: 21}
  finish: {code: 22, ends: true}

# What a state of each name means here, unless its machine says otherwise.
states:
  SEARCH: &drive
    target: viewpoint
    primitive: drive
    actions: [stand, stand_veer_left, stand_veer_right, stand_left, stand_right, stand_hard_left, stand_hard_right,
      creep, creep_veer_left, creep_veer_right, creep_left, creep_right, creep_hard_left, creep_hard_right,
      go, go_veer_left, go_veer_right, go_left, go_right, go_hard_left, go_hard_right]
    entry: true
    peak: 4
  SWEEP: {<<: *drive, target: second_look}
  RETURN: {<<: *drive, target: home}
  RETREAT: {<<: *drive, target: home}
  APPROACH: {<<: *drive, target: person}
  LOOK: &look
    target: view
    primitive: look
    actions: [stand, stand_veer_left, stand_veer_right, stand_left, stand_right, stand_hard_left, stand_hard_right]
    entry: true
  RECOVER: {<<: *look, target: around}
  TALK: {target: person, primitive: talk, actions: [talk]}
  FINISH: {target: here, primitive: finish, actions: [finish], entry: true}
