# A wind takes the place of one move in five.
left: 0
right: 0
wind: 0.2
