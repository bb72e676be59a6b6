"""The options of a run: what exists, how values are read, and which layer wins."""
