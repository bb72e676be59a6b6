"""The checkouts that we make, and what lets their programs use their own code."""
