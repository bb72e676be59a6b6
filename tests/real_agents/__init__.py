"""The real agent CLIs, run offline against a scripted model: `python -m tests.real_agents`."""
