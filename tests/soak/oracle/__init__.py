"""Judges a day from the outside. It imports nothing of the product, and reads none of its records.

It knows git, the files, what the commands printed, and what the agents were given.
"""
