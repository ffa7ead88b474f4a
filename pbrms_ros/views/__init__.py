"""The terminal view, pictures and plots."""
