"""The priority controller (Algorithm 1), and how it finds each state a target."""
