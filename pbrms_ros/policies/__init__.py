"""The last stage: the scripted climber, and trained networks in NumPy with their files."""
