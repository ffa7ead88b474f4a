"""Reward machines, and the missions that rank their states."""
