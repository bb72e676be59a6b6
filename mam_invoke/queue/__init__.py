"""`mam.queue`: one loop for each open item of a checklist."""
