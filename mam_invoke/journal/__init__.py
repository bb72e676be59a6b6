"""A run as it is stored: the journal, the state folded from it, and the locks."""
