plan: fire-order
description: >-
  Hurry on or finish the room, open a hot door or go round, search on or leave; early, midway and
  late. The first option at each choice is the mission's fixed order.
events: [done]
facts: [step]
actions: [prefer]
initial: choose
states:
  choose:
    transitions:
      - {when: step < 200, to: as_ranked}
      - {when: step < 200, to: room_first}
      - {when: step < 200, to: through_hot_doors}
      - {when: 200 <= step < 500, to: as_ranked}
      - {when: 200 <= step < 500, to: room_first}
      - {when: 200 <= step < 500, to: through_hot_doors}
      - {when: step >= 500, to: as_ranked}
      - {when: step >= 500, to: room_first}
      - {when: step >= 500, to: leave}
  as_ranked:
    transitions: &again [{event: done, to: choose}]
  room_first:
    actions: [prefer(explore.SCOUT)]
    transitions: *again
  through_hot_doors:
    actions: [prefer(doorways.BREACH)]
    transitions: *again
  leave:
    actions: [prefer(explore.EXIT)]
    transitions: *again
