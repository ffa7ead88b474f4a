"""What a robot knows, in metres: the ground, what was searched, the people, and where it is.

Start at belief.py, which brings each reading into the other parts.
"""
