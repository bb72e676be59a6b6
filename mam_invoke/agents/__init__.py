"""One folder for each agent CLI, and the registry of sessions."""
