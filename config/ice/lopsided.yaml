# A move goes to the left or the other way, and never to the right.
left: 0.15
right: 0
back: 0.1
