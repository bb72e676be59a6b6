"""agy, the Antigravity CLI."""
