plan: smoke-order
description: After each deed, save or douse. The plan names what may matter, and gives no numbers.
events: [done]
facts: [count, distance, step]
actions: [prefer]
initial: choose
states:
  choose:
    thresholds: [count(flame), count(victim), step, distance(flame) - distance(victim)]
    transitions: [{to: save}, {to: douse}]
  save:
    transitions: &again [{event: done, to: choose}]
  douse:
    actions: [prefer(flames.DOUSE)]
    transitions: *again
