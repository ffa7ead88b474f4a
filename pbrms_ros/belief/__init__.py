"""What the agent believes, from its observations and its own pose alone."""
