"""Setting a repo up, checking it, and working through its checklist."""
