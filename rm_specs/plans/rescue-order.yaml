plan: rescue-order
description: >-
  What comes first: the rest of this room, the errands, a door, or a second look. The first
  option at each choice is the mission's fixed order.
events: [done]
facts: [has, known]
actions: [prefer]
initial: choose
states:
  choose:
    transitions:
      - {when: not has(keycard) and not known(locked_door), to: as_ranked}
      - {when: not has(keycard) and not known(locked_door), to: errands_first}
      - {when: not has(keycard) and not known(locked_door), to: errands_last}
      - {when: not has(keycard) and known(locked_door), to: as_ranked}
      - {when: not has(keycard) and known(locked_door), to: errands_first}
      - {when: not has(keycard) and known(locked_door), to: errands_last}
      - {when: has(keycard) and not known(exit), to: as_ranked}
      - {when: has(keycard) and not known(exit), to: door_first}
      - {when: has(keycard) and not known(exit), to: no_second_look}
      - {when: has(keycard) and known(exit), to: as_ranked}
      - {when: has(keycard) and known(exit), to: door_first}
      - {when: has(keycard) and known(exit), to: no_second_look}
  as_ranked:
    transitions: &again [{event: done, to: choose}]
  errands_first:
    actions: [prefer(chain.KEY), prefer(chain.KEYCARD), prefer(chain.CUPBOARD)]
    transitions: *again
  errands_last:
    actions: [prefer(explore.SCOUT), prefer(explore.COMB), prefer(explore.UNKNOWN)]
    transitions: *again
  door_first:
    actions: [prefer(chain.DOOR)]
    transitions: *again
  no_second_look:
    actions: [prefer(explore.SCOUT), prefer(chain.DOOR), prefer(explore.UNKNOWN)]
    transitions: *again
