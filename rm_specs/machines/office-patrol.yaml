# Visit A, B, C and D in turn. Touch no plant.
nodes:
  - {name: A}
  - {name: B}
  - {name: C}
  - {name: D}
  - {name: GOAL}
  - {name: BROKEN, failure: true}

edges:
  - {source: A, target: B, when: at(a)}
  - {source: B, target: C, when: at(b)}
  - {source: C, target: D, when: at(c)}
  - {source: D, target: GOAL, when: at(d)}
  - {source: A, target: BROKEN, when: at(plant)}
  - {source: B, target: BROKEN, when: at(plant)}
  - {source: C, target: BROKEN, when: at(plant)}
  - {source: D, target: BROKEN, when: at(plant)}
