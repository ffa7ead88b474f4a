"""Whole graphs in one process. Start at together.py."""
