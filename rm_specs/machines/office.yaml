# Fetch coffee and the mail, in either order, and bring them to the office. Touch no plant.
nodes:
  - {name: EITHER}
  - {name: MAIL}
  - {name: COFFEE}
  - {name: OFFICE}
  - {name: GOAL}
  - {name: BROKEN, failure: true}

edges:
  - {source: EITHER, target: MAIL, when: at(coffee)}
  - {source: EITHER, target: COFFEE, when: at(mail)}
  - {source: MAIL, target: OFFICE, when: at(mail)}
  - {source: COFFEE, target: OFFICE, when: at(coffee)}
  - {source: OFFICE, target: GOAL, when: at(office)}
  - {source: EITHER, target: BROKEN, when: at(plant)}
  - {source: MAIL, target: BROKEN, when: at(plant)}
  - {source: COFFEE, target: BROKEN, when: at(plant)}
  - {source: OFFICE, target: BROKEN, when: at(plant)}
