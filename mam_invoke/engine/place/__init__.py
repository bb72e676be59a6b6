"""Where a run works: in the user's folder, or in a checkout of its own."""
