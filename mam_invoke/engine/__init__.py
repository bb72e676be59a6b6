"""The loop itself. Each step reads the journal first, so carrying on is running it again."""
