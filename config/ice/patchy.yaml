# Half of the ground is floor that never slips. On the rest, a move may also go two cells.
ice: 0.5
slide: 0.3
