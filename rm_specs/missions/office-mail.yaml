# Office World: bring the mail to the office.
mission: office
world: worlds/office.yaml
machines: [machines/office-mail.yaml]
policies: office
surface: {kind: guided, crop: 3}

priorities:
  - {state: office-mail, priority: 1}
