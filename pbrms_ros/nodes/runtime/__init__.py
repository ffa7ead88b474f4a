"""What the nodes share: life cycle, parameters, lock-step and journal. Start at base.py."""
