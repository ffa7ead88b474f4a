"""Reads bags and journals back. Start at bags.py."""
