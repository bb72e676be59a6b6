"""Whose changes are whose: the user's, an earlier run's, or this run's."""
