"""The five rules for a run in the user's own folder. docs/your-work.md states them."""
