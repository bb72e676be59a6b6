"""Findings that a test shows: the reviewer's copy, its tests, and holding the creator to them."""
