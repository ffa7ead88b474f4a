"""The primitive DQNs: their networks, their weights on disk, and their training."""
