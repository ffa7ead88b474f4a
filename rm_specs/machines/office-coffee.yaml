# Bring coffee to the office. Touch no plant.
nodes:
  - {name: COFFEE}
  - {name: OFFICE}
  - {name: GOAL}
  - {name: BROKEN, failure: true}

edges:
  - {source: COFFEE, target: OFFICE, when: at(coffee)}
  - {source: OFFICE, target: GOAL, when: at(office)}
  - {source: COFFEE, target: BROKEN, when: at(plant)}
  - {source: OFFICE, target: BROKEN, when: at(plant)}
