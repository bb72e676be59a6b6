"""Committing an approved change, and moving a branch to a tree that passed the checks."""
