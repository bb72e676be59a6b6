"""Files, locks, processes and text. Nothing here knows of runs or agents."""
