"""What every spec file shares: the reader and the guard language."""
