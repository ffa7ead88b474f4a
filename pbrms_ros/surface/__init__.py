"""The reward surface: the potential, the reward and the policy input."""
