"""Many loops under random kills. Outside CI: `python -m tests.soak --help`."""
