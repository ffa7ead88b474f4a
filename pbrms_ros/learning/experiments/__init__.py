"""Many runs at once: the paper's comparisons, and sweeps over Ray."""
