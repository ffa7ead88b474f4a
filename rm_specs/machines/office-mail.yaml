# Bring the mail to the office. Touch no plant.
nodes:
  - {name: MAIL}
  - {name: OFFICE}
  - {name: GOAL}
  - {name: BROKEN, failure: true}

edges:
  - {source: MAIL, target: OFFICE, when: at(mail)}
  - {source: OFFICE, target: GOAL, when: at(office)}
  - {source: MAIL, target: BROKEN, when: at(plant)}
  - {source: OFFICE, target: BROKEN, when: at(plant)}
