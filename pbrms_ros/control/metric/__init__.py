"""A robot's targets: where to go and where to look, in metres.

Start at goals.py, which answers the controller. tour.py plans the search.
"""
