ice: 0
