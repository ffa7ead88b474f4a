"""Growing grids and distances on them, shared by the belief and the surface."""
