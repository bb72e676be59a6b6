"""Running git, and reading and making its snapshots and trees."""
